// A build's overruns, which outlast a restart.
import { clock } from "../lib/clock.ts";
import { expectedOf } from "../runtime/faults.ts";
import { type Conduct, Governor } from "../sandbox/governor.ts";
import type { Sql } from "../storage/sql.ts";
import { storedValue } from "../storage/values.ts";
import type { HostedApp } from "./hosted-app.ts";
import type { Build } from "./releases.ts";

/** `build` is the hash of the build that overran, since another starts afresh. */
const stored = storedValue<Conduct & { build: string }>("conduct");

export async function conductOf(sql: Sql, build: Build): Promise<Conduct | undefined> {
  const conduct = await stored.get(sql);
  return conduct?.build === build.capsule.hash ? conduct : undefined;
}

export const governorOf = (app: HostedApp, build: Build, earlier?: Conduct): Governor =>
  new Governor(
    {
      changed: (conduct) => stored.set(app.sql, { ...conduct, build: build.capsule.hash }).catch(expectedOf),
      suspended: (message) => app.log("server", { at: clock.iso(), level: "error", message }).catch(expectedOf),
      resumed: () => app.sockets.watches.retryRefused(),
    },
    earlier,
  );
