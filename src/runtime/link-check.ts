import { LRUCache } from "lru-cache";
import { CLIENT_MODULES } from "../generated/browser.ts";
import type { ModuleGraph } from "../protocol/capsule.ts";
import { messageOf } from "../protocol/errors.ts";
import { withGuest } from "../sandbox/pool.ts";
import { loaderOf } from "./modules.ts";

const LINKED = "linked";
const sound = new LRUCache<string, true>({ max: 100 });

/** Throws unless the client parses and every import finds its export. None of it runs, since it expects a browser. */
export async function checkClientLinks(client: ModuleGraph): Promise<void> {
  if (sound.has(client.hash)) return;
  // A graph is linked whole before its first module runs.
  const probe = {
    first: `throw new Error("${LINKED}");`,
    probe: `import "first"; import { App } from ${JSON.stringify(client.entry)};`,
  };
  const load = loaderOf(client, { ...CLIENT_MODULES, ...probe });
  const call = {
    module: "probe",
    name: "",
    argument: null,
    load,
    host: {},
    allowedHosts: [],
    onLog() {},
    timeoutMs: 10_000,
  };
  await withGuest(undefined, (guest) => guest.call(call)).catch((error: unknown) => {
    if (messageOf(error) !== LINKED) throw error;
  });
  sound.set(client.hash, true);
}
