import { afterEach, beforeEach, describe, expect, it, vi } from "vitest";
import { capsuleFiles, movedUp } from "../support/capsules.ts";
import { importFiles } from "../support/imports.ts";
import { connect } from "../support/socket.ts";
import { owner } from "../support/worker.ts";

const KEY = "real-key-0123456789";
const HOOK = "https://hooks.example/services/T0/hidden-part";

const SERVER = `
  queries: { keys: query((ctx) => [ctx.env.KEY, ctx.env.HOOK].map((value) => [...value!].reverse().join(""))) },
  actions: {
    pay: action(async (ctx, cents: number) => {
      if (!ctx.env.KEY) throw new Error("Set KEY first");
      const response = await fetch("https://pay.example/v1/checkouts?key=" + ctx.env.KEY, {
        method: "POST", headers: { Authorization: "Bearer " + ctx.env.KEY }, body: JSON.stringify({ cents }),
      });
      return { status: response.status, body: await response.text() };
    }),
    notify: action((ctx) => fetch(ctx.env.HOOK!).then(() => "sent", () => "lost")),
    ask: action(async (ctx, url: string) => (await fetch(url.replace("KEY", ctx.env.KEY!))).text()),
  },`;

const CLIENT = `import { createClient } from "lakebed/client";
import { useState } from "preact/hooks";
import type app from "../server/index";
const { useAction } = createClient<typeof app>();
export function App() {
  const [said, say] = useState("Unpaid");
  const pay = useAction("pay");
  return <main><p>{said}</p><button onClick={async () => say((await pay(500)).body)}>Pay</button></main>;
}`;

const testFile = (tests: string) => `import { beforeAll, createTestApp, expect, it } from "lakebed/testing";
import type server from "../server/index";
const app = createTestApp<typeof server>();
const ann = app.user("Ann");
${tests}`;

async function projectOf(dialect: "lakebed" | "capsule", tests = "", server = SERVER) {
  const files = capsuleFiles(server, { "client/index.tsx": CLIENT, "tests/a.test.ts": testFile(tests) });
  const project = await (dialect === "capsule"
    ? owner.createProject({ files: movedUp(files) })
    : importFiles(owner, files));
  await owner.json("PUT", `${project.path}/allowed-hosts`, { hosts: ["pay.example", "hooks.example"] });
  for (const [name, value] of Object.entries({ KEY, HOOK }))
    await owner.json("PUT", `${project.path}/secrets/${name}`, { value });
  return project;
}

const reversed = (text: string) => [...text].reverse().join("");
const network = vi.spyOn(globalThis, "fetch");
beforeEach(() => void network.mockImplementation(async () => new Response("Real")));
afterEach(() => void network.mockReset());

describe("a capsule/* app's checks", () => {
  it("see made-up secrets, send nothing, and call unchecked what was not faked, while the live app is real", async () => {
    const project = await projectOf(
      "capsule",
      `it("pays", async () => expect((await ann.action("pay", 5)).status).toBe(200));
      it("swallows the failure", async () => expect(await ann.action("notify")).toBe("lost"));
      it("fetches by itself", () => fetch("https://pay.example/own"));
      it("calls nobody", async () => expect(await ann.query("keys")).toHaveLength(2));`,
    );
    expect(await project.run("build")).toContain(
      JSON.stringify(["made-up-KEY", "https://made-up.test/HOOK"].map(reversed)),
    );
    const { tests } = JSON.parse(await project.run("tests --json"));
    expect(tests.map(({ status }) => status)).toEqual(["skipped", "skipped", "skipped", "passed"]);
    expect(tests[0].message).toContain('POST pay.example/v1/checkouts. Call app.fakeFetch("pay.example/v1/checkouts"');

    const browsed = await project.run("browse click Pay");
    expect(browsed).toContain("unchecked, since no check reaches another host:\n  POST pay.example/v1/checkouts was");
    expect(await project.run(`browse fake pay.example/v1 Paid click Pay`)).toMatch(/^Paid\nbutton "Pay"\n$/m);

    const { url, warnings } = JSON.parse(await project.run("deploy --json"));
    expect(warnings.join()).toContain("was not faked: POST pay.example/v1/checkouts");
    expect(network).not.toHaveBeenCalled();
    const visitor = await connect(url);
    expect(await visitor.action("pay", 5)).toEqual({ status: 200, body: "Real" });
    expect(String(network.mock.calls[0][0])).toContain(KEY);
  });

  it("see made-up values for secrets that nobody has set, which Preview lacks and setup lists", async () => {
    const server = `import { capsule, query } from "capsule/server";
      export default capsule({ queries: { env: query(({ env }) => [env.SMS_KEY, env.HOOK_URL, env.TONE ?? "plain"]) } });`;
    const project = await owner.createProject({
      files: { "server/index.ts": server, "client/index.tsx": "export const App = () => <p>Texts</p>;" },
    });
    expect(await project.run("build")).toContain('["made-up-SMS_KEY","https://made-up.test/HOOK_URL","plain"]');
    const preview = await connect((await owner.json("GET", project.path)).previewUrl);
    expect(await preview.query("env")).toEqual([null, null, "plain"]);
    expect(await project.run("setup")).toMatch(/missing .*SMS_KEY/);
  });

  it("fake responses and failures, record the calls, and forget the fakes with their test", async () => {
    const project = await projectOf(
      "capsule",
      `it("records", async () => {
        const pay = app.fakeFetch("POST https://pay.example/v1/", { id: "c1" });
        expect(await ann.action("pay", 5)).toEqual({ status: 200, body: '{"id":"c1"}' });
        expect(pay.calls).toMatchObject([{ method: "POST", headers: { authorization: "Bearer made-up-KEY" }, json: { cents: 5 } }]);
      });
      it("takes the newest that matches", async () => {
        app.fakeFetch(/pay/, new Response("Declined", { status: 402 }));
        app.fakeFetch("GET pay.example", "Wrong method");
        for (const _ of [1, 2]) expect(await ann.action("pay", 5)).toEqual({ status: 402, body: "Declined" });
        app.fakeFetch("pay.example/*/checkouts", async ({ body }) => "Got " + body);
        expect((await ann.action("pay", 7)).body).toBe('Got {"cents":7}');
        app.fakeFetch("pay.example", new Error("No route"));
        await expect(ann.action("pay", 5)).rejects.toThrow("No route");
      });
      it("answers a page, a redirect and a secret address", async () => {
        app.fakeFetch("pay.example", new Response(null, { status: 303, headers: { location: "https://new.example/" } }));
        app.fakeFetch("new.example", ({ method }) => "Paid by " + method);
        app.fakeFetch(__testCtx.env.HOOK!, new Response(null, { status: 204 }));
        const page = await ann.open();
        await page.getByRole("button").click();
        await expect(page.getByText("Paid by GET")).toBeVisible();
        expect(await ann.action("notify")).toBe("sent");
      });
      it("has forgotten them", () => ann.action("pay", 5));
      it("fails by an assertion in a fake", async () => {
        app.fakeFetch("made-up.test", ({ method }) => { expect(method).toBe("PUT"); return ""; });
        await ann.action("notify");
      });`,
    );
    const { tests } = JSON.parse((await project.exec("tests --json")).stdout);
    expect(tests.map(({ status, message }) => (status === "passed" ? status : `${status} ${message}`))).toEqual([
      ...["passed", "passed", "passed"],
      expect.stringMatching(/^skipped Unchecked/),
      expect.stringMatching(/^failed .*Expected "GET" to be "PUT"/),
    ]);
    expect(tests[2].logs).toEqual([expect.stringContaining("cannot call new.example until a person adds it")]);
    expect(await project.run("lint")).not.toMatch(/error/);
    expect(network).not.toHaveBeenCalled();
  });

  it("send nothing from a server's top level, seed or queries, even through Preview and a deploy's probe", async () => {
    const call = 'await fetch("https://pay.example/").catch(() => {});';
    const project = await projectOf(
      "capsule",
      "",
      `${SERVER.replace("queries: {", `queries: { calls: query(async () => { ${call} return 1; }),`)}
      schema: { rows: table({}) },
      mutations: { seed: mutation(async (ctx) => { ${call} await ctx.db.rows.insert({}); }) },`,
    );
    await project.run(`echo '${call}' >> server/index.ts && build && deploy --force`);
    expect(network).not.toHaveBeenCalled();
  });

  it("send nothing for the lakebed/* files that the project came with", async () => {
    const failing = `it("pays", async () => { await ann.action("pay", 5); }); it("fails", () => expect(1).toBe(2));`;
    const project = await projectOf("lakebed", failing);
    await project.run(`sed -i 's#"lakebed/#"capsule/#' server/index.ts client/index.tsx`);
    expect(await project.run("deploy")).toContain("The project came with 1 problem in its tests");
    expect(network).not.toHaveBeenCalled();
  });
});

it("prints each real call of a lakebed/* app's checks, without its secrets", async () => {
  const project = await projectOf(
    "lakebed",
    `it("calls out", async () => {
      for (const _ of [1, 2]) expect((await ann.action("pay", 5)).body).toBe("Real");
      expect(await ann.action("notify")).toBe("sent");
      await ann.action("ask", "https://pay.example/botKEY/send");
      await expect(ann.action("ask", "https://other.example/")).rejects.toThrow("is blocked");
    });`,
    `${SERVER} mutations: { seed: mutation(async () => void (await fetch("https://pay.example/prices"))) }, schema: { rows: table({}) },`,
  );
  const calls = [
    "POST pay.example/v1/checkouts (2 times)",
    "GET hooks.example[redacted]",
    "GET pay.example/bot[redacted]/send",
  ];
  expect(await project.run("tests")).toContain(`real calls to other hosts:\n    ${calls.join("\n    ")}\n1 passed`);
  expect(await project.run("build")).toContain("real calls to other hosts:\n  GET pay.example/prices\n");
  expect(await project.run("browse click Pay")).toContain("GET pay.example/prices\n  POST pay.example/v1/checkouts\n");
  expect((await project.exec("browse advance 1h")).stderr).toContain("is for apps that import capsule/*");
  await project.run(`sed -i 's#void (await fetch(\\([^)]*\\)))#0#; s#seed:#other:#' server/index.ts`);
  expect(await project.run("deploy")).toContain(`The checks made these real calls to other hosts: ${calls[0]}`);
});

it("prints a lakebed/* app's real calls when its page never ends, and when a deploy stops to ask", {
  tags: ["slow"],
}, async () => {
  const pays = `it("pays", async () => { await ann.action("pay", 5); });`;
  const project = await projectOf("lakebed", pays, `${SERVER} schema: { rows: table({}) },`);
  const told = "real calls to other hosts:\\s+POST pay.example/v1/checkouts";
  expect(JSON.parse(await project.run("deploy --json")).notes.join()).toContain("POST pay.example/v1/checkouts");
  await owner.json("PUT", `${project.path}/live/data`, { format: 1, tables: { rows: [{}] } });
  await project.run("sed -i 's#rows: table#others: table#' server/index.ts");
  const asked = await project.exec("deploy");
  expect(asked.stdout + asked.stderr).toMatch(new RegExp(`${told}.*a person must confirm`, "s"));

  await project.run(`sed -i 's#say((await pay(500)).body)#{ await pay(500); for (;;); }#' client/index.tsx`);
  const browsed = await project.exec("browse click Pay");
  expect([browsed.exitCode, browsed.stdout + browsed.stderr]).toEqual([1, expect.stringMatching(told)]);
});
