import * as z from "zod";
import type { JobQueue } from "../database/jobs/queue.ts";
import type { AppGrants, LogEntry } from "../protocol/app.ts";
import type { ModuleGraph, ReadContent } from "../protocol/capsule.ts";
import { type Manifest, parseManifest } from "../protocol/manifest.ts";
import { BUDGETS } from "../protocol/profile.ts";
import type { Network } from "../sandbox/fetch.ts";
import type { Governor } from "../sandbox/governor.ts";
import type { Guest } from "../sandbox/guest.ts";
import { withGuest } from "../sandbox/pool.ts";
import type { HeldWritesMakers } from "../services/held-writes.ts";
import type { HandlerKind, ServedApp } from "../services/service.ts";
import type { Capsule } from "./capsule.ts";
import { loaderFor } from "./chunks.ts";
import { checkSchedules } from "./jobs/schedule.ts";
import { withPlace } from "./modules.ts";
import type { PaymentDesk } from "./payments/desk.ts";

const DISPATCH = "lakebed/internal/dispatch";
/** As on Lakebed, these keys mean nothing in its dialect. `lint` says so. */
const CAPSULE_KEYS = ["auth", "jobs", "crons", "migrations", "channels", "uploads", "payments"];

export interface CapsuleCode {
  /** Whose code this is. Guests stay warm between calls, and only for the same owner. */
  owner: string;
  server: ModuleGraph;
  readContent: ReadContent;
  grants(): AppGrants;
  onLog(entry: LogEntry): void;
  onFetch?(): void;
  /** The app's URL in a frame, ending in a slash. Handlers read URLs under it as its client does. */
  root?(): string | undefined;
  /** The root of `ctx.appUrl`, ending in a slash. */
  appUrl?(): string | undefined;
  findUpload?: ServedApp["findUpload"];
  askAi?: ServedApp["askAi"];
  /** Where its jobs wait. Without one, none can be added. */
  queue?: JobQueue;
  /** Where the other services that write keep what they are given. */
  heldWrites?: HeldWritesMakers;
  payments?: PaymentDesk;
  network?: Network;
  /** The time at which a check has stopped the app's clock, if it has. */
  now?(): number | undefined;
  signal?: AbortSignal;
  /** For code that visitors call. */
  governor?: Governor;
  /** The release that has replaced it, if their migrations differ. This code's writes would have the wrong shape. */
  successor?(): Capsule | undefined;
}

export const warmKey = ({ owner, server }: CapsuleCode) => `${owner}/${server.hash}`;

/** What every call into a server has in common. */
export const dispatch = async (guest: Guest, code: CapsuleCode, kind?: HandlerKind) => ({
  ...BUDGETS[code.server.dialect][kind === "action" || kind === "job" ? kind : "other"],
  module: DISPATCH,
  load: await loaderFor(guest, code.server, code.readContent),
  allowedHosts: code.grants().allowedHosts,
  onLog: (entry: LogEntry, stack?: string) =>
    code.onLog({ ...entry, message: withPlace(entry.message, stack, code.server) }),
  onFetch: code.onFetch,
  network: code.network,
  now: code.now?.(),
  signal: code.signal,
});

/** Asks something of a server as a whole, for which it needs no host. */
const ask = async (guest: Guest, code: CapsuleCode, name: string) =>
  guest.call({ ...(await dispatch(guest, code)), name, argument: code.server.entry, host: {} });

/** Loads a server, and checks what it declares. */
export async function describeCapsule(code: CapsuleCode): Promise<Manifest> {
  // Not a warm guest, so that what the modules print as they load is always seen.
  const described = Object(await withGuest(undefined, (guest) => ask(guest, code, "describe")));
  const { dialect } = code.server;
  if (dialect === "lakebed") for (const key of CAPSULE_KEYS) delete described[key];
  const manifest = parseManifest(described, dialect);
  checkSchedules(manifest);
  return manifest;
}

/** The code of each query's handler, by name. */
export async function readQueryCode(code: CapsuleCode): Promise<Record<string, string>> {
  return z
    .record(z.string(), z.string())
    .parse(await withGuest(warmKey(code), (guest) => ask(guest, code, "queryCode")));
}
