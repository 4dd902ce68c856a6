import { expect, it } from "vitest";
import { owner } from "../support/worker.ts";

const client = (sdk: string) => `import "${sdk}/client";\nexport const App = () => <p>Hello</p>;\n`;

const server = (sdk: string, body: string, top = "") => `import { action, capsule } from "${sdk}/server";
${top}
export default capsule({
  actions: {
    go: action(async (ctx, given: string) => {
      ${body}
    }),
  },
});
`;

async function appWith(body: string, { sdk = "capsule", top = "", files = {} } = {}) {
  const project = await owner.createProject({
    files: { "client/index.tsx": client(sdk), "server/index.ts": server(sdk, body, top), ...files },
  });
  const call = (method: string, route: string, sent?: object) => owner.json(method, project.path + route, sent);
  const states = async () =>
    (await call("GET", "/setup")).items.map(({ kind, name, state }) => `${kind} ${name} ${state}`);
  return { ...project, call, states };
}

it("lists the secrets that the server reads and the hosts that it calls, however they are written", async () => {
  const app = await appWith(
    `const { SMS_KEY, REGION = "eu" } = ctx.env;
      const env = ctx.env;
      // ctx.env.IN_A_COMMENT, fetch("https://comment.example")
      const row = { env: { stage: "https://text.example" } };
      const url = new URL("/v1", "https://url.example:8443");
      await fetch(url.toString(), { body: SMS_KEY + REGION + env["QUOTED"] + row.env.stage + ctx.env.OWNER_USER_ID });
      await fetch(\`\${BASE}\${given}\`, { body: ctx.env.SENDER ?? "Shop" });
      await getJson("https://helper.example/a?q=" + given);
      await fetch(ctx.env.HOOK_URL ?? "");
      await fetch(\`https://\${given}.shop.example/\`, { body: ctx.env[given] });`,
    {
      top: 'import { BASE, getJson } from "./outside";',
      files: {
        "server/outside.ts":
          'export const BASE = "https://base.example";\nexport const getJson = (url: string) => fetch(url);\n',
        "server/unused.ts": 'export const unused = () => fetch("https://unused.example");\n',
      },
    },
  );
  expect((await app.states()).sort()).toEqual([
    "host base.example missing",
    "host helper.example missing",
    "host url.example:8443 missing",
    "secret HOOK_URL missing",
    "secret QUOTED missing",
    "secret REGION optional",
    "secret SENDER optional",
    "secret SMS_KEY missing",
  ]);

  await app.call("PUT", "/secrets/HOOK_URL", { value: "https://private.example/hook" });
  await app.call("PUT", "/allowed-hosts", { hosts: ["base.example:443"] });
  const printed = await app.run("setup");
  expect(printed).toContain("missing  The secret SMS_KEY (server/index.ts:6). ctx.env.SMS_KEY is undefined");
  expect(printed).toContain("ready    The host base.example");
  expect(printed).toContain("missing  The host in HOOK_URL");
  expect(printed).toMatch(
    /secret's name is computed at server\/index.ts:15.*\nA host is computed at server\/index.ts:15,/,
  );
  expect(printed).not.toContain("private.example");
  await app.call("PUT", "/allowed-hosts", { hosts: ["private.example"] });
  expect(await app.states()).toContain("secret_host HOOK_URL ready");

  await app.write({ "server/outside.ts": "export const (" });
  expect(await app.call("GET", "/setup")).toEqual({ dialect: "capsule", builds: false, items: [], notes: [] });
});

it("follows a secret's name into a helper, and a service under another name", async () => {
  const more = Array.from({ length: 25 }, (_, page) => `await get("https://first.example/${page}");`).join("");
  const app = await appWith(
    `const { ai: model } = ctx;
      await notify(ctx.email, need(ctx, "SMS_KEY") + token(ctx) + (ctx.env.UNITS ?? UNITS) + typeof model);
      ${more} await get("https://last.example/"); await globalThis.fetch("https://global.example/" + given);`,
    {
      top: 'import { get, need, notify } from "./helpers"; import { token } from "./token"; const UNITS = "metric";',
      files: {
        "server/helpers.ts": `export const get = (url: string) => fetch(url);
export const notify = (mailer: any, text: string) => mailer.send({ to: "a@example.com", subject: "Hi", text });
export function need({ env }: any, name: string): string {
  if (!env[name]) throw new Error(name + " is not set");
  return env[name];
}`,
        "server/token.ts": 'import { need } from "./helpers";\nexport const token = (c: any) => need(c, "SMS_TOKEN");',
      },
    },
  );
  expect((await app.states()).sort()).toEqual([
    "ai ai missing",
    "host first.example missing",
    "host global.example missing",
    "host last.example missing",
    "mail mail missing",
    "secret SMS_KEY missing",
    "secret SMS_TOKEN missing",
    "secret UNITS optional",
  ]);
  expect((await app.call("GET", "/setup")).notes).toEqual([]);
});

it("deploys an app that lacks things and says so, and prints for lakebed/* only what was released", async () => {
  const body = 'await fetch("https://sms.example/send", { body: ctx.env.SMS_KEY + given });';
  for (const sdk of ["capsule", "lakebed"]) {
    const { ok, text, missing, warnings } = await (await appWith(body, { sdk })).call("POST", "/commands/deploy", {});
    expect([ok, warnings, missing.map(({ name }) => name)], text).toEqual([true, [], ["SMS_KEY", "sms.example"]]);
    expect(text.includes("Not set up: The host sms.example. Each call to it fails")).toBe(sdk === "capsule");
    expect(text.includes("SMS_KEY")).toBe(sdk === "capsule");
  }
});

it("tests a secret without sending it, and calls no host that is not allowed or not used", async () => {
  const app = await appWith('await fetch("http://127.0.0.1:1/send", { body: ctx.env.SMS_KEY + given });');
  const test = (kind: string, name: string) => app.call("POST", "/setup/test", { kind, name });
  expect(await test("secret", "constructor")).toEqual({ ok: false, text: "It is not set." });
  await app.call("PUT", "/secrets/SMS_KEY", { value: '"abc"' });
  expect(await test("secret", "SMS_KEY")).toEqual({ ok: false, text: expect.stringContaining("quotes around it") });
  await app.call("PUT", "/secrets/SMS_KEY", { value: "abc" });
  expect(await test("secret", "SMS_KEY")).toEqual({ ok: true, text: expect.stringContaining("sent nowhere") });
  expect(await test("host", "127.0.0.1:1")).toEqual({ ok: false, text: "It is not allowed, so it was not called." });
  await expect(test("host", "other.example")).rejects.toThrow("calls no such host");
});
