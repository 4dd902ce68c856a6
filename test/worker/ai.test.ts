import { afterEach, describe, expect, it, vi } from "vitest";
import { aiApp } from "../support/ai-app.ts";
import { BLANK_CLIENT, capsuleFiles } from "../support/capsules.ts";
import { previewOf } from "../support/socket.ts";
import { owner } from "../support/worker.ts";

const network = vi.spyOn(globalThis, "fetch");
afterEach(() => expect(network).not.toHaveBeenCalled());

const serverOf = (body: string, above = "") => ({
  "server/index.ts": `import { action, boolean, capsule, endpoint, json, list, mutation, number, object, oneOf, query, string } from "capsule/server";
${above}
export default capsule({${body}});`,
  "client/index.tsx": BLANK_CLIENT,
});

const testsOf = (tests: string) => ({
  "tests/ai.test.ts": `import { createTestApp, expect, it } from "capsule/testing";
const app = createTestApp();
const ann = app.user("Ann");
${tests}`,
});

const outcomesOf = async (project) =>
  JSON.parse((await project.exec("tests --json")).stdout).tests.map(({ status, message }) => message ?? status);

const SCHEMAS = `
const same = <T>() => <U>(value: U, _proof: [T, U] extends [U, T] ? (0 extends 1 & U ? false : true) : false) => value;
const even = {
  "~standard": {
    types: undefined as { output: { half: number } } | undefined,
    jsonSchema: { input: () => ({ type: "integer", minimum: 2 }) },
    validate: (value: number) => (value % 2 === 0 ? { value: { half: value / 2 } } : { issues: [{ message: "Odd" }] }),
  },
};`;

const TYPED = `actions: {
  text: action(async (ctx) => same<string>()(await ctx.ai.generate({ prompt: "Hi" }), true)),
  fields: action(async (ctx) =>
    same<{ title: string; tags: ("a" | "b")[]; stars: number; isNew?: boolean }>()(
      await ctx.ai.generate({ prompt: "Hi", schema: object({ title: string(), tags: list(oneOf("a", "b")), stars: number().default(3), isNew: boolean().optional() }) }), true)),
  bare: action(async (ctx) => same<{ kind: string }>()(await ctx.ai.generate({ prompt: "Hi", schema: { kind: string() } }), true)),
  choice: action(async (ctx) => same<"spam" | "ham">()(await ctx.ai.generate({ prompt: "Hi", schema: oneOf("spam", "ham") }), true)),
  json: action(async (ctx) =>
    same<{ score: number; mood?: "up" | "down"; notes: (string | null)[] }>()(
      await ctx.ai.generate({ prompt: "Hi", schema: { type: "object", required: ["score", "notes"], properties: {
        score: { type: "integer", minimum: 5, maximum: 9 }, mood: { enum: ["up", "down"] }, notes: { type: "array", items: { type: ["string", "null"] } } } } }), true)),
  standard: action(async (ctx) => same<{ half: number }>()(await ctx.ai.generate({ prompt: "Hi", schema: even }), true)),
},`;

describe("a schema", () => {
  it("types the reply, holds a scripted one to it, and is fitted by Preview's pretend one", async () => {
    const { project, socket } = await previewOf({
      ...serverOf(TYPED, SCHEMAS),
      ...testsOf(`const given = (reply: any, name: string) => (app.fakeAi(reply), ann.action(name));
      it("fits", async () => {
        expect(await given({ title: "T", tags: ["b"], isNew: null, role: "admin" }, "fields")).toEqual({ title: "T", tags: ["b"], stars: 3 });
        expect(await given('Sure: {"kind": "a}"}. Enjoy', "bare")).toEqual({ kind: "a}" });
        expect(await given("ham", "choice")).toBe("ham");
        expect(await given({ score: 9, notes: [null] }, "json")).toEqual({ score: 9, notes: [null] });
        expect(await given(8, "standard")).toEqual({ half: 4 });
      });
      it("does not", async () => {
        await expect(given({ title: "T", tags: ["c"] }, "fields")).rejects.toThrow('reply.tags[0] must be one of ["a","b"]');
        await expect(given({}, "bare")).rejects.toThrow("in two tries: reply.kind is required");
        await expect(given({ score: 10, notes: [] }, "json")).rejects.toThrow("reply.score must be at most 9");
        await expect(given(7, "standard")).rejects.toThrow("reply: Odd");
      });
      it("is asked for again", async () => {
        const ai = app.fakeAi(({ rejected }) => (rejected ? "spam" : "Maybe"));
        expect(await ann.action("choice")).toBe("spam");
        expect(ai.calls.map(({ rejected }) => rejected?.reply)).toEqual([undefined, "Maybe"]);
        expect(ai.calls[0]).toMatchObject({ prompt: "Hi", schema: { enum: ["spam", "ham"] } });
      });`),
    });
    expect(await project.run("lint")).toBe("No problems found.\n");
    expect(await outcomesOf(project)).toEqual(["passed", "passed", "passed"]);
    expect(await socket.action("text")).toMatch(/^\[Pretend AI reply\]/);
    expect(await socket.action("fields")).toEqual({ title: "[Pretend AI reply]", tags: ["a"], stars: 1, isNew: false });
    expect(await socket.action("json")).toEqual({ score: 5, mood: "up", notes: ["[Pretend AI reply]"] });
    expect(await socket.action("standard")).toEqual({ half: 1 });
    expect(await project.run("logs")).toContain("This is a pretend reply");
  });

  it("in JSON Schema has each keyword checked or refused", async () => {
    const text = (more: object) => ({ type: "string", ...more });
    const tree = { type: "object", required: ["kids"], properties: { kids: { type: "array", items: { $ref: "#" } } } };
    const cases = [
      [text({ minLength: 30, maxLength: 31 }), "x".repeat(31), "x".repeat(32)],
      [text({ pattern: "^#[0-9a-f]{6}$" }), "#00ff00", "green"],
      [text({ pattern: "^Z{3}$", examples: ["ZZZ"] }), "ZZZ", "Z"],
      [{ type: "number", exclusiveMinimum: 0, exclusiveMaximum: 1 }, 0.1, 1],
      [{ type: "integer", multipleOf: 5, maximum: -3 }, -10, -4],
      [{ type: "array", items: text({}), minItems: 3, uniqueItems: true }, ["a", "b", "c"], ["a", "b", "a"]],
      [{ type: "array", prefixItems: [{ const: 1 }, { type: "boolean" }], maxItems: 2 }, [1, true], [1, 2]],
      [{ type: "object", additionalProperties: { type: "number" } }, { a: 1 }, { a: "1" }],
      [{ anyOf: [{ type: "boolean" }, { type: "null" }] }, null, 0],
      [tree, { kids: [{ kids: [] }] }, { kids: [{}] }],
    ];
    const { project, socket } = await previewOf({
      ...aiApp(),
      ...testsOf(`it("checks", async () => {
        for (const [schema, good, bad] of ${JSON.stringify(cases)}) {
          app.fakeAi(JSON.stringify(good));
          expect(await ann.action("ask", { prompt: "Hi", schema })).toEqual({ value: good });
          app.fakeAi(JSON.stringify(bad));
          expect(await ann.action("ask", { prompt: "Hi", schema })).toEqual({ error: expect.stringContaining("did not fit") });
        }
      });`),
    });
    expect(await outcomesOf(project)).toEqual(["passed"]);
    const pretend = (schema: unknown) => socket.action("ask", { prompt: "Hi", schema });
    for (const [schema] of cases) expect(await pretend(schema)).toEqual({ value: expect.anything() });
    for (const [schema, error] of [
      [text({ pattern: "^Z{3}$" }), "Give that part examples"],
      [{ title: "string" }, "a schema of fields"],
      [{ type: "text" }, "one of string, number"],
      [{ type: "array", items: { not: {} } }, 'keyword "not"'],
      [{ $ref: "#/$defs/gone" }, "points at nothing"],
    ])
      expect((await pretend(schema)).error).toContain(error);
  });
});

describe("checks", () => {
  it("never reach a connected model: a test scripts it or is unchecked, and browse pretends", async () => {
    const project = await owner.createProject({
      files: {
        ...aiApp(),
        "client/index.tsx": `import { createClient } from "capsule/client";
          import { useState } from "preact/hooks";
          import type app from "../server/index";
          const { useAction } = createClient<typeof app>();
          export function App() {
            const [said, say] = useState("");
            const ask = useAction("ask");
            return <main><p>{said}</p><button onClick={async () => say(JSON.stringify(await ask({ prompt: "Hi" })))}>Ask</button></main>;
          }`,
        ...testsOf(`it("in a job, with an upload", async () => {
          const [ai, images] = [app.fakeAi("A cat"), [await app.upload(ann)]];
          await ann.mutation("later", { prompt: "What?", images });
          await app.guest().mutation("later", { prompt: "What?", images });
          await app.jobs.runDue();
          expect(await ann.query("notes")).toEqual([{ value: "A cat" }, { error: "This app does not let you read this file" }]);
          expect(ai.calls).toMatchObject([{ images }]);
        });
        it("fails", async () => {
          app.fakeAi(new Error("Down"));
          expect(await ann.action("ask", { prompt: "Hi" })).toEqual({ error: "Down" });
        });
        it("is unscripted", () => ann.action("ask", { prompt: "Hi" }));
        it("asserts in its fake", async () => {
          app.fakeAi(({ prompt }) => (expect(prompt).toBe("Bye"), "x"));
          await ann.action("ask", { prompt: "Hi" });
        });`),
      },
    });
    const model = { provider: "custom", id: "small", baseUrl: "https://model.example/v1" };
    await owner.json("PUT", `${project.path}/connections/ai`, { model });
    expect(await outcomesOf(project)).toEqual([
      "passed",
      "passed",
      expect.stringMatching(/^Unchecked, .* Call app.fakeAi\(reply\) first/),
      expect.stringContaining('"Bye"'),
    ]);
    expect(await project.run("browse click Ask")).toMatch(/\[Pretend AI reply\].*gave a pretend reply/s);
    await project.run("privacy");
  });
});

it("tells a lakebed/* app that it has no ctx.ai", async () => {
  const files = capsuleFiles('actions: { ask: action((ctx) => ctx.ai.generate({ prompt: "Hi" })) }');
  const { stdout } = await (await owner.createProject({ files })).exec("lint");
  expect(stdout).toContain("ctx.ai is for apps that import capsule/*");
});

describe("ctx.ai in a query, a mutation or a transaction", () => {
  it("is an error of lint, and throws", async () => {
    const { project, socket } = await previewOf(
      serverOf(
        `
queries: { read: query((ctx: any, prompt: string) => ctx.ai.generate({ prompt })) },
mutations: { write: mutation((ctx) => helper(ctx)) },
actions: {
  outer: action((ctx) => ctx.transaction(() => ctx.ai.generate({ prompt: "Hi" }))),
  inner: action((ctx) => ctx.transaction((tx: any) => tx.ai.generate({ prompt: "Hi" }))),
  beside: action((ctx) => Promise.all([ctx.ai.generate({ prompt: "Hi" }), ctx.transaction(() => 1)])),
},
endpoints: { fine: endpoint({ method: "POST", path: "/a", action: true }, async (ctx) => json(await ctx.ai.generate({ prompt: "Hi" }))) },`,
        'const helper = (ctx: any) => ctx.ai.generate({ prompt: "Hi" });',
      ),
    );
    const { diagnostics } = JSON.parse((await project.exec("lint --json")).stdout);
    expect(diagnostics.map(({ line, severity, code }) => `${line} ${severity} ${code}`).sort()).toEqual([
      "2 warning ai",
      "4 error ai",
      "7 error ai",
      "8 error ai",
    ]);
    const calls = [() => socket.query("read", "Hi"), () => socket.mutation("write")];
    for (const call of [...calls, () => socket.action("outer"), () => socket.action("inner")])
      await expect(call()).rejects.toThrow("Use it in an action, a job or an endpoint");
    expect(await socket.action("beside")).toEqual([expect.stringContaining("Pretend"), 1]);
  });
});
