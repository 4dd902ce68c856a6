import { readFileSync } from "node:fs";
import { join } from "node:path";
import { convertV4MiniflareOptions, Miniflare } from "miniflare";
import { afterAll, expect, it } from "vitest";
import { writeKey } from "../../src/cli/machine.ts";
import { serve, workerOptions } from "../../src/cli/serve.ts";
import { DoctorReport } from "../../src/protocol/doctor.ts";
import { Settings } from "../../src/protocol/settings.ts";
import { startLakebed, TOKENS } from "../support/lakebed/index.ts";
import { serveLoopback } from "../support/loopback.ts";
import { OWNER_KEY } from "../support/owner-key.ts";
import { startProduct } from "../support/product.ts";
import { runProgram } from "../support/program.ts";

const product = await startProduct({ GITHUB_CLIENT_ID: "half-of-it" });
afterAll(() => product.stop());

async function doctor(args: string[], env = {}, command = [process.execPath, "bin/capsule-builder.mjs", "doctor"]) {
  const { code, output } = await runProgram([...command, "--data", product.dataDir, ...args], env);
  return {
    code,
    output,
    lines: [...output.matchAll(/^(ok|FAIL) +(\S+)/gm)].map(([, outcome, name]) => `${outcome} ${name}`),
  };
}

const HEALTHY = ["ok settings", "ok sign-in", "ok objects", "ok compiler", "ok sandbox"];

it("passes a builder on this machine's settings, and makes one anonymous round trip to Lakebed", {
  tags: ["slow"],
}, async () => {
  const lakebed = await startLakebed();
  try {
    const { code, lines, output } = await doctor(["--lakebed"], {
      ...lakebed.settings,
      LAKEBED_TOKEN: TOKENS.operator,
    });
    expect({ code, lines }, output).toEqual({
      code: 0,
      lines: [...HEALTHY, "ok github", "ok apps", "ok mail", "ok lakebed"],
    });
    expect(output).toMatch(/ok +apps +Each app is at <slug>\.localhost, for browsers on the builder's own computer/);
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
  const { code, lines, output } = await doctor(["--url", product.link], {}, ["npm", "run", "-s", "doctor", "--"]);
  expect({ code, lines }).toEqual({ code: 1, lines: [...HEALTHY, "FAIL github", "ok apps", "ok mail"] });
  expect(output).toMatch(/GITHUB_CLIENT_SECRET is missing\n +Fix: Set both/);
  expect(output).not.toContain(OWNER_KEY);
  writeKey(join(product.dataDir, "owner-key"), OWNER_KEY);
  expect((await doctor(["--url", product.origin])).lines).toEqual(lines);
  expect(await product.owner.json("GET", "/v1/projects")).toEqual({ projects: [] });
  expect((await fetch(`${product.origin}/v1/doctor`)).status).toBe(401);
});

it("names a wrong key, a wrong setting, and an address with no builder", { tags: ["slow"] }, async () => {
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
])("finds the fault of a Worker that was deployed with %o", { tags: ["slow"] }, async (settings, finding) => {
  const worker = await serve({ port: 0, dataDir: join(product.dataDir, "other"), settings });
  try {
    expect((await doctor(["--url", worker.origin], { OWNER_KEY })).output).toMatch(finding);
  } finally {
    await worker.stop();
  }
});

it("says that apps are framed when APPS_DOMAIN is none", { tags: ["slow"] }, async () => {
  expect(await doctor([], { APPS_DOMAIN: "none" })).toMatchObject({
    code: 0,
    output: expect.stringMatching(/ok +apps +Apps are framed at \/a\/<slug>\/\. APPS_DOMAIN, which is optional/),
  });
});

/** The finding for the apps' domain, from a builder that is reached at `origin`. `network` gets its every request. */
async function appsFinding(APPS_DOMAIN: string, origin: string, network: () => Response) {
  const asked: string[] = [];
  const outboundService = ({ url }) => {
    asked.push(url);
    return network();
  };
  const options = { ...workerOptions({ OWNER_KEY, APPS_DOMAIN }), cf: false, outboundService };
  const worker = new Miniflare(convertV4MiniflareOptions(options as never));
  try {
    const headers = { authorization: `Bearer ${OWNER_KEY}` };
    const report = DoctorReport.parse(await (await worker.dispatchFetch(`${origin}/v1/doctor`, { headers })).json());
    return { ...report.findings.find(({ name }) => name === "apps"), asked };
  } finally {
    await worker.dispose();
  }
}

const noApp = () => Response.json({ app: null });

it("asks a host under the apps' domain, and gives the fix when another server answers", {
  tags: ["slow"],
}, async () => {
  expect(await appsFinding("apps.test", "https://builder.test", noApp)).toMatchObject({
    ok: true,
    detail: "Each app is at <slug>.apps.test, and a host there answers",
    asked: [expect.stringMatching(/^https:\/\/check-\w+\.apps\.test\/__lakebed\/here$/)],
  });
  expect(await appsFinding("apps.test", "https://builder.test", () => new Response("", { status: 522 }))).toMatchObject(
    {
      ok: false,
      detail: expect.stringMatching(/\.apps\.test leads to another server, which answered 522$/),
      fix: expect.stringContaining("./deploy.sh --apps-domain apps.test"),
    },
  );
});

it.each([
  ["apps.test", "http://127.0.0.1:8787", /apps\.test, which was not checked\. Give the builder's public address/],
  ["localhost", "https://builder.test", /^Apps are framed at https:\/\/builder\.test/],
])("asks nothing of %s for a builder at %s", { tags: ["slow"] }, async (domain, origin, detail) => {
  expect(await appsFinding(domain, origin, noApp)).toMatchObject({
    ok: true,
    detail: expect.stringMatching(detail),
    asked: [],
  });
});

it.each(["docs/deploying.md", ".dev.vars.example"])("%s lists every setting", (file) => {
  const text = readFileSync(file, "utf8");
  expect(Object.keys(Settings.shape).filter((name) => !new RegExp(`\\b${name}\\b`).test(text))).toEqual([]);
});
