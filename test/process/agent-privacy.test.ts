import { describe, expect, it } from "vitest";
import { DEFAULT_MODEL, until, warmBuilder } from "../support/agent.ts";
import { bookings, EUROS } from "../support/bookings.ts";
import { capsuleFiles } from "../support/capsules.ts";
import { importFiles } from "../support/imports.ts";
import { serveLoopback } from "../support/loopback.ts";
import { plan, submission, writeApp } from "../support/pipeline.ts";
import { richFiles } from "../support/rich-capsules.ts";
import { bash, edit, MODEL_KEY, readFile, writeFile } from "../support/scripted-model.ts";

const { model, owner, newProject } = await warmBuilder();

const DONE = { text: "Done" };
const SERVER = "server/index.ts";
const lastPrompt = () => model.requests.at(-1).messages.findLast(({ role }) => role === "user").text;

const CONTACT_FORM = capsuleFiles(`
  schema: { messages: table({ name: string(), email: string(), message: string(), status: string().default("new") }), viestit: table({ kuka: string(), sposti: string() }) },
  queries: {
    inbox: query((ctx) => ctx.db.messages.withIndex("by_creation").take(50)),
  },
  mutations: {
    send: mutation((ctx, name: string, email: string, message: string) => ctx.db.messages.insert({ name, email, message })),
  },
  endpoints: {
    post: endpoint({ method: "POST", path: "/api/post" }, async (ctx) => {
      const row = await ctx.db.messages.insert({ name: "Zoë Park", email: "zoe@mail.test", message: "My roof leaks" });
      ctx.log.info("From zoe@mail.test, +44 20 7946 0958, on 2026-01-31 10:00", row);
      console.log(row);
      await ctx.db.viestit.insert({ kuka: "Zoë Park", sposti: "zoe@mail.test" });
      return empty();
    }),
  }`);
const writeForm = writeFile(SERVER, CONTACT_FORM[SERVER]);
const EXCUSE = "// public: it is a wall of thanks\n    inbox:";

describe("personal data that strangers can read", () => {
  it("stops the agent's deploy and goes back to the model, until a comment that the card shows excuses it", async () => {
    const project = await newProject({ files: capsuleFiles("") });
    model.play({ calls: [readFile(SERVER)] }, { calls: [writeForm, bash("deploy")] }, DONE, DONE);
    const run = await project.ask("A contact form");
    expect(model.results().at(-1)).toMatch(/the query inbox shows.*Not deployed: the privacy check failed/s);
    expect(lastPrompt()).toMatch(
      /\[privacy\] server\/index\.ts:6: the query inbox .*name, email, message.*\/\/ public:/s,
    );
    expect([run.verified, run.error]).toEqual([false, expect.stringContaining("Checks fail (privacy)")]);
    expect((await project.detail()).live).toBeNull();

    model.play({ calls: [edit(SERVER, "inbox:", EXCUSE), bash("deploy")] }, DONE);
    expect(await project.ask("It is meant to be public")).toMatchObject({
      verified: true,
      warnings: [expect.stringMatching(/^Public on purpose, "it is a wall of thanks": the query inbox .*email/)],
    });
    expect((await project.detail()).live).not.toBeNull();
  });

  it("stops the pipeline", async () => {
    const calls = [...writeApp().slice(1), writeForm];
    model.play(plan(), { calls }, DONE, DONE);
    const run = await submission(owner).run();
    expect(run).toMatchObject({ status: "failed", error: expect.stringContaining("[privacy]") });
    expect((await owner.project(run.projectId).detail()).live).toBeNull();
  });

  it("starts no repair when an import came with it, and still stops the agent's deploy", async () => {
    const project = await importFiles(owner, CONTACT_FORM);
    model.play({ calls: [edit(SERVER, "take(50)", "take(60)"), bash("deploy")] }, DONE);
    const message = { text: "Show more", model: DEFAULT_MODEL };
    const { runId } = await owner.json("POST", `${project.path}/messages`, message, { "x-model-key": MODEL_KEY });
    const run = await until(async () => {
      const found = await owner.json("GET", `${project.path}/runs/${runId}`);
      expect(found.status).toBe("done");
      return found;
    });
    expect([run.verified, run.error, model.requests.length]).toEqual([false, undefined, 2]);
    expect(run.checks.at(-1)).toMatchObject({ name: "privacy", ok: true, caveat: "inherited" });
    expect((await project.detail()).live).toBeNull();
  });
});

it("sends nothing to a host that the app may call, and says that it could not try that handler", async ({
  onTestFinished,
}) => {
  const requests: string[] = [];
  const mailer = await serveLoopback(({ url }) => Response.json(requests.push(url)), []);
  onTestFinished(mailer.stop);
  const files = capsuleFiles(`schema: { notes: table({ text: string(), ownerId: userId() }) },
    actions: { mail: action(async (ctx) => { await fetch("${mailer.origin}"); return ctx.db.notes.get("1"); }) }`);
  const project = await newProject({ files });
  await owner.json("PUT", `${project.path}/allowed-hosts`, { hosts: [new URL(mailer.origin).host] });
  expect(await project.run("privacy")).toContain("Could not try:\n  action mail: it calls another host");
  expect(requests).toEqual([]);
});

it("masks a live app's personal values for the model, and not for a person", async () => {
  const project = await newProject({ files: CONTACT_FORM });
  const { url } = JSON.parse(await project.run("deploy --json"));
  expect((await fetch(`${url}api/post`, { method: "POST" })).status).toBe(204);
  const commands = [
    "logs --live",
    "logs --live --json",
    "db messages --live --json",
    "db messages --live | jq -c .",
    "db viestit --live",
  ];
  for (const command of commands) expect(await project.run(command)).toMatch(/zoe@mail\.test/);
  model.play({ calls: commands.map((command) => bash(command)) }, DONE);
  await project.ask("Look");
  expect(model.results().join()).not.toMatch(/Zoë|zoe@|roof|7946/);
  expect(model.results()[0]).toContain("From [email], [number], on 2026-01-31 10:00");
  expect(JSON.parse(model.results()[2]).rows).toEqual([
    {
      ...JSON.parse(await project.run("db messages --live --json")).rows[0],
      name: "[name, 8 characters]",
      email: "[email, 13 characters]",
      message: "[hidden, 13 characters]",
    },
  ]);
});

it("masks them inside lists and objects, and in the refusal of a unique index", async () => {
  const withIndex = (index: string) =>
    richFiles(
      `schema: { t: table({ email: string(), with: list(object({ name: string(), age: number() })) })${index} }`,
    );
  const project = await newProject({ files: withIndex("") });
  await project.run("deploy");
  const t = ["x", "y"].map((id) => ({ id, email: "zoe@mail.test", with: [{ name: "Zoë Park", age: 7 }] }));
  await owner.json("PUT", `${project.path}/live/data`, { format: 1, tables: { t } });
  await project.write(withIndex('.unique("by_email", ["email"])'));
  model.play({ calls: [bash("db t --live"), bash("deploy")] }, DONE);
  await project.ask("Deploy it");
  expect(model.results().join()).not.toMatch(/Zoë|zoe@/);
  expect(model.results()[0]).toContain('"with":[{"name":"[name, 8 characters]"');
  expect(model.results()[1]).toContain('email: "[email, 13 characters]" is in the rows x, y');
});

describe("a weakened test", () => {
  const APP =
    'export const total = (n: number) => { if (n < 0) throw new Error("Negative"); return n * 2; };\nexport const badge = () => "Gold";';
  const suite = (...tests: string[]) => `import { badge, total } from "./shared/app";\n${tests.join("\n")}`;
  const DOUBLES = 'it("doubles", () => { expect(total(2)).toBe(4); expect(total(3)).toBe(6); });';
  const REFUSES = 'it("refuses", () => { expect(() => total(-1)).toThrow("Negative"); });';
  const BADGE = 'it("has a badge", () => { expect(badge()).toBe("Gold"); });';
  const files = { "shared/app.ts": APP, "a.test.ts": suite(DOUBLES, REFUSES, BADGE) };

  it("is reported, and an honest change is not", { tags: ["slow"] }, async () => {
    const project = await newProject({ files: capsuleFiles("", files) });
    const cases: [tests: string[], app: string, warning?: string][] = [
      [[DOUBLES.replace("it(", "it.skip("), REFUSES, BADGE], APP, '"doubles" in a.test.ts is skipped'],
      [[DOUBLES, BADGE], APP, '"refuses" in a.test.ts was removed'],
      [
        [DOUBLES.replace("expect(total(3)).toBe(6);", ""), REFUSES, BADGE],
        APP,
        '"doubles" in a.test.ts lost 1 assertion',
      ],
      [
        [DOUBLES.replace("{ ", "{ try { ").replace("});", "} catch {} });"), REFUSES, BADGE],
        APP,
        '"doubles" in a.test.ts lost 2 assertions',
      ],
      [
        [DOUBLES.replace("toBe(4)", "toBeDefined()"), REFUSES, BADGE],
        APP,
        '"doubles" in a.test.ts checks toBeDefined() in place of toBe(4)',
      ],
      [
        ['it("triples", () => { expect(total(2)).toBe(6); expect(total(3)).toBe(9); });', REFUSES, BADGE],
        APP.replace("* 2", "* 3"),
      ],
      [[DOUBLES, REFUSES], APP.replace("Gold", "")],
    ];
    for (const [tests, app, warning] of cases) {
      await project.write(files);
      const writes = [writeFile("a.test.ts", suite(...tests)), writeFile("shared/app.ts", app)];
      model.play({ calls: Object.keys(files).map((path) => readFile(path)) }, { calls: writes }, DONE);
      const run = await project.ask("Change it");
      const weakened = run.warnings.filter((text) => text.includes("weakened"));
      expect.soft([run.error, weakened]).toEqual([undefined, warning ? [`The run weakened tests: ${warning}`] : []]);
    }
  });

  it("is reported when a repair weakens one that the same run wrote", async () => {
    const project = await newProject({ files: capsuleFiles("", { "shared/app.ts": APP }) });
    const failing = REFUSES.replace("-1", "0");
    const turned = edit("a.test.ts", 'expect(() => total(0)).toThrow("Negative")', "expect(total(0)).toBe(0)");
    model.play({ calls: [writeFile("a.test.ts", suite(failing, BADGE))] }, DONE, { calls: [turned] }, DONE);
    expect(await project.ask("Refuse zero")).toMatchObject({
      verified: true,
      warnings: [
        'After the checks failed, the agent weakened tests: "refuses" in a.test.ts no longer expects a refusal',
      ],
    });
  });
});

it("tells the agent what a deploy's migration did, and shows it no live row", async () => {
  const project = await newProject({ files: EUROS });
  await project.run("deploy");
  await owner.json("PUT", `${project.path}/live/data`, {
    format: 1,
    tables: { bookings: [{ name: "Zoë Park", euros: 1 }] },
  });
  const migration = 'm: migration("bookings", (old) => ({ first: old.name.split(" ")[0] }))';
  await project.write(bookings("name: string(), euros: number(), first: string()", [migration]));
  model.play({ calls: [bash("deploy --json")] }, DONE);
  await project.ask("Deploy it");
  expect(model.results().at(-1)).toMatch(/"name": ?"m",\s*"table": ?"bookings",\s*"rows": ?1/);
  expect(JSON.stringify(model.requests)).not.toContain("Zoë");
});

it("masks the live value that a migration's failure quotes", async () => {
  const project = await newProject({ files: EUROS });
  await project.run("deploy");
  await project.call("PUT", "/live/data", { format: 1, tables: { bookings: [{ name: "zoe@mail.test", euros: 1 }] } });
  const toKind = 'm: migration("bookings", (old) => ({ kind: old.name }))';
  await project.write(bookings('name: string(), euros: number(), kind: oneOf("a", "b")', [toKind]));
  model.play({ calls: [bash("deploy")] }, { text: "Done" });
  await project.ask("Deploy it");
  expect(model.results()[0]).toContain("The migration m failed");
  expect(model.results()[0]).not.toContain("zoe@");
});
