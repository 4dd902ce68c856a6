// The product as a process with a frozen clock: `startProduct(settings, "test/support/frozen-clock/start.ts")`.
import { join } from "node:path";
import { parseArgs } from "node:util";
import { convertV4MiniflareOptions, Log, LogLevel, Miniflare } from "miniflare";
import { LOCAL_APPS_DOMAIN, settingsFromMachine, signInLink } from "../../../src/cli/machine.ts";
import { workerOptions } from "../../../src/cli/serve.ts";
import { OWNER_KEY } from "../owner-key.ts";
import { withFrozenClock } from "./options.ts";

const { port = "0", data = "" } = parseArgs({ options: { port: { type: "string" }, data: { type: "string" } } }).values;
const settings = { OWNER_KEY, APPS_DOMAIN: LOCAL_APPS_DOMAIN, ...settingsFromMachine(data) };
const miniflare = new Miniflare(
  convertV4MiniflareOptions({
    ...withFrozenClock(workerOptions(settings)),
    host: "127.0.0.1",
    port: Number(port),
    cf: false,
    log: new Log(LogLevel.WARN),
    resourcePersistencePath: join(data, "state"),
  }),
);
console.log(signInLink((await miniflare.ready).origin, settings.OWNER_KEY));
