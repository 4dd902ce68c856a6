import { once } from "node:events";
import { copyFileSync, mkdirSync, readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { convertV4MiniflareOptions, Miniflare } from "miniflare";
import type { Diagnostic } from "../../src/protocol/diagnostics.ts";

const WASM = fileURLToPath(import.meta.resolve("@typescript/typescript-wasip1-wasm/lib/tsc.wasm"));

// Gives the Worker `gc()`.
process.env.MINIFLARE_WORKERD_V8_FLAGS = "--expose-gc";

/** Bundles `<name>-worker.ts` as the product's Worker is bundled, and gives its modules with the entry first. */
export async function bundle(name: "wasm" | "shipped") {
  const outdir = join(import.meta.dirname, "dist", name);
  rmSync(outdir, { recursive: true, force: true });
  mkdirSync(outdir, { recursive: true });
  if (name === "wasm") copyFileSync(WASM, join(outdir, "tsc.wasm"));
  await build({
    entryPoints: { index: join(import.meta.dirname, `${name}-worker.ts`) },
    outdir,
    bundle: true,
    splitting: true,
    minify: true,
    format: "esm",
    conditions: ["workerd", "worker"],
    external: ["node:*", "./tsc.wasm"],
    define: { "process.browser": "true" },
  });
  const paths = [...new Set(["index.js", ...readdirSync(outdir)])].map((file) => join(outdir, file));
  return { outdir, paths, bytes: paths.reduce((sum, path) => sum + statSync(path).size, 0) };
}

async function heapBytes(inspector: URL): Promise<number> {
  const socket = new WebSocket(new URL("/core:user:spike", inspector));
  await once(socket, "open");
  socket.send(JSON.stringify({ id: 1, method: "Runtime.getHeapUsage" }));
  const [{ data }] = await once(socket, "message");
  socket.close();
  return JSON.parse(data).result.usedSize;
}

/** A fresh workerd process that runs one bundle. */
export async function startIsolate({ outdir, paths }: Awaited<ReturnType<typeof bundle>>) {
  const miniflare = new Miniflare(
    convertV4MiniflareOptions({
      name: "spike",
      compatibilityDate: "2026-12-01",
      modulesRoot: outdir,
      modules: paths.map((path) => ({ type: path.endsWith(".wasm") ? "CompiledWasm" : "ESModule", path })),
      host: "127.0.0.1",
      inspectorPort: 0,
      cf: false,
    }),
  );
  const url = await miniflare.ready;
  return {
    async check(files: Record<string, string>): Promise<{ diagnostics: Diagnostic[]; wasmBytes: number }> {
      const response = await fetch(url, { method: "POST", body: JSON.stringify(files) });
      if (!response.ok) throw new Error(await response.text());
      return response.json();
    },
    async heapBytes(): Promise<number> {
      const collected = await fetch(url, { method: "DELETE" });
      if (!collected.ok) throw new Error(await collected.text());
      return heapBytes(await miniflare.getInspectorURL());
    },
    stop: () => miniflare.dispose(),
  };
}
