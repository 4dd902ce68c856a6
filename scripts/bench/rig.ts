import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Uint8ArrayReader, Uint8ArrayWriter, ZipWriter } from "@zip.js/zip.js";
import { convertV4MiniflareOptions, Log, LogLevel, Miniflare } from "miniflare";
import { workerOptions } from "../../src/cli/serve.ts";
import { createClient } from "../../test/support/client.ts";
import { withFrozenClock } from "../../test/support/frozen-clock/options.ts";
import { OWNER_KEY } from "../../test/support/owner-key.ts";
import type { Files } from "./capsules.ts";

const scratch = mkdtempSync(join(tmpdir(), "capsule-bench-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));

export function writeFiles(root: string, files: Files): void {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
}

export function folderOf(files: Files = {}): string {
  const root = mkdtempSync(join(scratch, "folder-"));
  writeFiles(root, files);
  return root;
}

export async function zipOf(files: Files): Promise<Uint8Array<ArrayBuffer>> {
  const zip = new ZipWriter(new Uint8ArrayWriter(), { useWebWorkers: false });
  for (const [path, text] of Object.entries(files))
    await zip.add(path, new Uint8ArrayReader(new TextEncoder().encode(text)));
  return zip.close();
}

/** Each answers under its name. */
const BARE_OBJECTS = [
  { name: "bare", file: "bare-object.js", className: "Bare" },
  { name: "bare-jobs", file: "bare-jobs.js", className: "BareJobs" },
  { name: "bare-bookings", file: "bare-bookings.js", className: "BareBookings" },
];

/** The built product on disk-backed storage, and the bare objects beside it in the same workerd. */
export async function startRig({
  dataDir = folderOf(),
  changes = {},
  settings = {},
  inspect = false,
  v8Flags = "",
  frozenClock = false,
} = {}) {
  process.env.MINIFLARE_WORKERD_V8_FLAGS = v8Flags;
  const product = { ...workerOptions({ OWNER_KEY, APP_REQUESTS_PER_MINUTE: "100000000", ...settings }), ...changes };
  const bare = BARE_OBJECTS.map(({ name, file, className }) => ({
    name,
    routes: [`*/${name}/*`],
    compatibilityDate: product.compatibilityDate,
    modules: [{ type: "ESModule" as const, path: join(import.meta.dirname, file) }],
    durableObjects: { BARE: { className, useSQLite: true } },
  }));
  const miniflare = new Miniflare(
    convertV4MiniflareOptions({
      workers: [frozenClock ? withFrozenClock(product) : product, ...bare],
      host: "127.0.0.1",
      port: 0,
      cf: false,
      inspectorPort: inspect ? 0 : undefined,
      log: new Log(LogLevel.WARN),
      resourcePersistencePath: dataDir,
    }),
  );
  const { origin } = await miniflare.ready;
  // Checking each reply would add to what is measured.
  const owner = createClient(origin, undefined, undefined, async (_, response) => response);
  const importZip = async (body: Uint8Array<ArrayBuffer>) =>
    owner.project(((await (await owner.request("/v1/imports", { method: "POST", body })).json()) as { id: string }).id);
  return {
    origin,
    dataDir,
    owner,
    importZip,
    projectOf: async (files: Files) => importZip(await zipOf(files)),
    inspectorUrl: async () => `${(await miniflare.getInspectorURL()).origin}/core:user:${product.name}`,
    stop: () => miniflare.dispose(),
  };
}

export type Rig = Awaited<ReturnType<typeof startRig>>;
export type Project = ReturnType<Rig["owner"]["project"]>;

export const deploy = async (project: Project): Promise<string> => JSON.parse(await project.run("deploy --json")).url;

/** Sends a message, and waits for its run to end. */
export async function chat({ owner }: Rig, project: Project, text: string, model: object): Promise<void> {
  const { runId } = await owner.json("POST", `${project.path}/messages`, { text, model });
  while (/queued|running/.test((await owner.json("GET", `${project.path}/runs/${runId}`)).status)) await sleep(10);
}
