import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, it } from "vitest";
import { writeKey } from "../../src/cli/machine.ts";
import { serve } from "../../src/cli/serve.ts";
import { Settings } from "../../src/protocol/settings.ts";
import { startLakebed, TOKENS } from "../support/lakebed/index.ts";
import { serveLoopback } from "../support/loopback.ts";
import { OWNER_KEY } from "../support/owner-key.ts";
import { startProduct } from "../support/product.ts";
import { runProgram } from "../support/program.ts";

const product = await startProduct({ GITHUB_CLIENT_ID: "half-of-it" });
afterAll(() => product.stop());

async function doctor(args: string[], env = {}) {
  const { code, output } = await runProgram(
    ["npm", "run", "--silent", "doctor", "--", "--data", product.dataDir, ...args],
    env,
  );
  return {
    code,
    output,
    lines: [...output.matchAll(/^(ok|FAIL) +(\S+)/gm)].map(([, outcome, name]) => `${outcome} ${name}`),
  };
}

const HEALTHY = ["ok settings", "ok sign-in", "ok objects", "ok compiler", "ok sandbox"];

it("passes a builder on this machine's settings, and makes one anonymous round trip to Lakebed", async () => {
  const lakebed = await startLakebed();
  try {
    const { code, lines, output } = await doctor(["--lakebed"], {
      ...lakebed.settings,
      LAKEBED_TOKEN: TOKENS.operator,
    });
    expect({ code, lines }, output).toEqual({ code: 0, lines: [...HEALTHY, "ok github", "ok lakebed"] });
    expect([lakebed.uploads, lakebed.faults]).toEqual([["POST /v1/anonymous-deploys"], []]);
    const [{ app, claimToken }] = lakebed.deploys;
    expect(app.rows("notes")).toHaveLength(1);
    expect(output).toContain(app.url);
    expect(output).not.toContain(claimToken);

    lakebed.hooks.afterUpload = ({ app }) => {
      app.breakage = "The hook is gone";
    };
    const broken = await doctor(["--lakebed"], lakebed.settings);
    expect([broken.code, broken.output]).toEqual([
      1,
      expect.stringMatching(/FAIL +lakebed .*The hook is gone\n +Fix: /),
    ]);
  } finally {
    lakebed.stop();
  }
});

it("checks a running builder by its link or its kept key, names half a GitHub set-up, and adds no project", async () => {
  const { code, lines, output } = await doctor(["--url", product.link]);
  expect({ code, lines }).toEqual({ code: 1, lines: [...HEALTHY, "FAIL github"] });
  expect(output).toMatch(/GITHUB_CLIENT_SECRET is missing\n +Fix: Set both/);
  expect(output).not.toContain(OWNER_KEY);
  writeKey(join(product.dataDir, "owner-key"), OWNER_KEY);
  expect((await doctor(["--url", product.origin])).lines).toEqual(lines);
  expect(await product.owner.json("GET", "/v1/projects")).toEqual({ projects: [] });
  expect((await fetch(`${product.origin}/v1/doctor`)).status).toBe(401);
});

it("names a wrong key, a wrong setting, and an address with no builder", async () => {
  const wrongKey = await doctor(["--url", product.origin], { OWNER_KEY: "not-the-key-of-this-builder" });
  expect(wrongKey.output).toMatch(/FAIL +sign-in +That key is not right\n +Fix: /);
  const wrongSetting = await doctor([], { LAKEBED_PINS: "{" });
  expect([wrongSetting.code, wrongSetting.output]).toEqual([
    1,
    expect.stringMatching(/FAIL +settings.*LAKEBED_PINS.*Fix: /s),
  ]);
  const other = await serveLoopback(() => new Response("<html>"), []);
  expect((await doctor(["--url", other.origin])).lines).toEqual(["FAIL address"]);
  other.stop();
  expect((await doctor(["--url", "builder"])).output).toContain("--url takes an https address");
});

it.each([
  [{}, /FAIL +sign-in .*no OWNER_KEY set, so nobody can sign in/],
  [{ OWNER_KEY, MAX_PROJECTS: "many" }, /FAIL +settings.*MAX_PROJECTS.*wrangler secret put/s],
])("finds the fault of a Worker that was deployed with %o", async (settings, finding) => {
  const worker = await serve({ port: 0, dataDir: join(product.dataDir, "other"), settings });
  try {
    expect((await doctor(["--url", worker.origin], { OWNER_KEY })).output).toMatch(finding);
  } finally {
    await worker.stop();
  }
});

it.each(["docs/deploying.md", ".dev.vars.example"])("%s lists every setting", (file) => {
  const text = readFileSync(file, "utf8");
  expect(Object.keys(Settings.shape).filter((name) => !new RegExp(`\\b${name}\\b`).test(text))).toEqual([]);
});
