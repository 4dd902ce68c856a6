import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { convertV4MiniflareOptions, Log, LogLevel, Miniflare } from "miniflare";
import { ROOT } from "./machine.ts";
import { endWorkerdWithThisProcess } from "./watchdog.ts";

export interface ServeOptions {
  /** 0 takes any free port. */
  port: number;
  dataDir: string;
  settings: Record<string, string>;
}

export interface Server {
  origin: string;
  stop(): Promise<void>;
}

/** What `scripts/build/bindings.ts` writes. The rest of it goes to Miniflare unread. */
interface Bindings {
  name: string;
  compatibilityDate: string;
}

function builtModules(dir: string) {
  const chunks = readdirSync(dir).filter((name) => name !== "index.js");
  return ["index.js", ...chunks].map((name) => ({
    type: name.endsWith(".wasm") ? ("CompiledWasm" as const) : ("ESModule" as const),
    path: join(dir, name),
  }));
}

/** The built Worker, with the bindings of wrangler.toml, as Miniflare takes it. */
export function workerOptions(settings: Record<string, string>) {
  const built: Bindings = JSON.parse(readFileSync(join(ROOT, "dist/bindings.json"), "utf8"));
  const modulesRoot = join(ROOT, "dist/worker");
  return {
    ...built,
    rootPath: ROOT,
    modules: builtModules(modulesRoot),
    modulesRoot,
    bindings: settings,
  };
}

/**
 * Runs the built Worker in workerd on loopback. It drives Miniflare itself because
 * `wrangler dev` adds a proxy, a debugger port and a storage explorer, none of which asks for a sign-in.
 */
export async function serve({ port, dataDir, settings }: ServeOptions): Promise<Server> {
  endWorkerdWithThisProcess();
  const miniflare = new Miniflare(
    convertV4MiniflareOptions({
      ...workerOptions(settings),
      host: "127.0.0.1",
      port,
      cf: false,
      log: new Log(LogLevel.WARN),
      resourcePersistencePath: join(dataDir, "state"),
    }),
  );
  try {
    return { origin: (await miniflare.ready).origin, stop: () => miniflare.dispose() };
  } catch (error) {
    await miniflare.dispose().catch(() => {});
    throw error;
  }
}
