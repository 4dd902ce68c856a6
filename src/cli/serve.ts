import { readdirSync } from "node:fs";
import { join } from "node:path";
import { convertV4MiniflareOptions, Log, LogLevel, Miniflare } from "miniflare";
import { unstable_getMiniflareWorkerOptions, unstable_readConfig } from "wrangler";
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

function builtModules(dir: string) {
  const chunks = readdirSync(dir).filter((name) => name !== "index.js");
  return ["index.js", ...chunks].map((name) => ({
    type: name.endsWith(".wasm") ? ("CompiledWasm" as const) : ("ESModule" as const),
    path: join(dir, name),
  }));
}

/** The built Worker, with the bindings of wrangler.toml, as Miniflare takes it. */
export function workerOptions(settings: Record<string, string>) {
  const config = unstable_readConfig({ config: join(ROOT, "wrangler.toml") });
  const { modulesRules: _, ...bindings } = unstable_getMiniflareWorkerOptions(config).workerOptions;
  const modulesRoot = join(ROOT, "dist/worker");
  return {
    ...bindings,
    // Stored objects are filed under this name.
    name: config.name,
    compatibilityDate: config.compatibility_date,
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
