import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createClient } from "./client.ts";
import { NODE_COMPILE_CACHE } from "./compile-cache.ts";
import { serveLoopback } from "./loopback.ts";
import { OWNER_KEY } from "./owner-key.ts";

async function launch(script: string, port: number | string, dataDir: string, settings: Record<string, string>) {
  // Its own process group, so that one signal reaches workerd too.
  const child = spawn(process.execPath, [script, "--port", String(port), "--data", dataDir], {
    detached: true,
    env: {
      PATH: process.env.PATH,
      HOME: process.env.HOME,
      NODE_COMPILE_CACHE,
      OWNER_KEY,
      BROWSER_CDP_URL: "none",
      // Nothing listens there, so no test reaches a real registry unless it names one.
      NPM_REGISTRY: "http://127.0.0.1:1/",
      ...settings,
    },
  });
  // A file whose tests are all skipped runs no `afterAll`. This shell's input closes however the tests' process ends.
  const watchdog = spawn("/bin/sh", ["-c", `read _; kill -9 -${child.pid}; rm -rf "$0"`, dataDir], {
    stdio: ["pipe", "ignore", "ignore"],
    detached: true,
  });
  const exited = once(child, "exit").finally(() => watchdog.kill("SIGKILL"));
  let output = "";
  const link = await new Promise<string>((resolve, reject) => {
    for (const stream of [child.stdout, child.stderr]) {
      stream.on("data", (chunk) => {
        output += chunk;
        const printed = /(http:\S+#key=\S+)\n/.exec(output)?.[1];
        if (printed) resolve(printed);
      });
    }
    exited.then(() => reject(new Error(`The product exited:\n${output}`)));
  });
  async function kill() {
    if (child.pid && child.exitCode === null && child.signalCode === null) process.kill(-child.pid, "SIGKILL");
    await exited;
  }
  return { link, kill, output: () => output };
}

/** Starts the built product as its installed command does, on a free port. Stopping it deletes `dataDir`. */
export async function startProduct(
  settings: Record<string, string> = {},
  script = "bin/capsule-builder.mjs",
  dataDir = mkdtempSync(join(tmpdir(), "capsule-builder-")),
) {
  // So that no test reaches the real Stripe. One that connects payments names the stand-in.
  const noStripe = await serveLoopback(() => new Response(null, { status: 503 }), []);
  noStripe.server.unref();
  const first = { STRIPE_API_ORIGIN: noStripe.origin, ...settings };
  let running = await launch(script, 0, dataDir, first);
  const { origin, port } = new URL(running.link);
  return {
    origin,
    dataDir,
    /** The printed sign-in link. */
    link: running.link,
    owner: createClient(origin),
    output: () => running.output(),
    /** Kills it with SIGKILL, then starts it again on the same port and data, with any settings changed for that run. */
    async crashAndRestart(changed = {}, whileDown = async () => {}) {
      await running.kill();
      await whileDown();
      running = await launch(script, port, dataDir, { ...first, ...changed });
    },
    async stop() {
      await running.kill();
      noStripe.stop();
      rmSync(dataDir, { recursive: true, force: true });
    },
  };
}
