import { availableParallelism } from "node:os";
import { cloudflareTest } from "@cloudflare/vitest-plugin";
import { defineConfig } from "vitest/config";
import { OWNER_KEY } from "./test/support/owner-key.ts";

process.env.WRANGLER_SEND_METRICS = "false";
process.env.CLOUDFLARE_CF_FETCH_ENABLED = "false";

const common = {
  testTimeout: 120_000,
  hookTimeout: 120_000,
  tags: [{ name: "slow", description: "Slow, and rarely breaks. Runs with SLOW=1.", skip: !process.env.SLOW }],
};

/** These need all of the sandbox's memory, and a job that another file left running keeps its guest for minutes. */
const ALONE = ["test/worker/containment.test.ts"];

/** These run inside workerd, beside the very bundle that ships. */
const inWorkerd = (name: string, files: { include: string[]; exclude?: string[] }) => ({
  plugins: [
    cloudflareTest({
      // With this on, workerd prints a native stack for each object that a test resets.
      verbose: false,
      wrangler: { configPath: "wrangler.toml" },
      // A test that connects payments answers for that name with the stand-in.
      miniflare: { bindings: { STRIPE_API_ORIGIN: "https://stripe.test", OWNER_KEY } },
    }),
  ],
  test: {
    name,
    ...files,
    // A cold isolate takes longer than most files do, so files share one and each starts from empty storage.
    isolate: false,
    maxWorkers: Math.min(availableParallelism(), 4),
    sequence: { groupOrder: 1 },
    setupFiles: ["test/support/empty-storage.ts"],
    server: { deps: { external: [/\/dist\/worker\//] } },
    ...common,
  },
});

export default defineConfig({
  test: {
    projects: [
      inWorkerd("worker", { include: ["test/worker/**/*.test.ts"], exclude: ALONE }),
      inWorkerd("alone", { include: ALONE }),
      // These run in Node: they start and kill the product as a process, or check its scripts.
      // Files share a process, and with it the builder of `warmBuilder`.
      {
        test: {
          name: "process",
          include: ["test/process/**/*.test.ts"],
          isolate: false,
          // Two for each core, since many tests wait for a timer.
          maxWorkers: Math.min(availableParallelism() * 2, 4),
          ...common,
        },
      },
      // These install the package, which takes minutes.
      { test: { name: "install", include: ["test/install/*.test.ts"], ...common, testTimeout: 900_000 } },
    ],
  },
});
