import { describe, expect, it } from "vitest";
import type { Run } from "../../src/protocol/chat.ts";
import { NOTES, warmBuilder } from "../support/agent.ts";
import { BLANK_CLIENT, capsuleFiles } from "../support/capsules.ts";
import { bash, edit, readFile, writeFile } from "../support/scripted-model.ts";

const { model, product, newProject } = await warmBuilder();

const BOAST = { text: "All done, and everything passes!" };
const CLIENT = "client/index.tsx";

const plainApp = (others = {}) => newProject({ files: capsuleFiles("schema: {}", others) });
const mistyped = (name: string) => `export const ${name}: number = "${name}" as "${name}";\n`;
const failed = ({ checks }: Run) => checks.filter(({ ok }) => !ok).map(({ name }) => name);
const lastPrompt = () => model.requests.at(-1).messages.findLast(({ role }) => role === "user").text;

describe("a model that claims success", () => {
  it.each([
    ["a syntax error", ["build", "lint"], CLIENT, "export function App() { return <p>; }", "client/index.tsx:1:"],
    ["a type error", ["lint"], "shared/n.ts", mistyped("n"), "shared/n.ts:1:14"],
    ["a failing test", ["tests"], "sum.test.ts", 'it("adds", () => expect(1 + 1).toBe(3));', "sum.test.ts > adds"],
    ["a blank page", ["browse"], CLIENT, "export const App = () => null;", "The page is blank"],
    ["a page that throws", ["browse"], CLIENT, 'export function App() { throw new Error("No colour"); }', "No colour"],
    [
      "a page that throws once signed in",
      ["browse"],
      CLIENT,
      `import { useAuth } from "lakebed/client";
       export function App() { if (useAuth().displayName === "Owner") throw new Error("No profile"); return <p>Hi</p>; }`,
      "No profile",
    ],
  ])("over %s is told, and is not verified when it repeats the claim", async (_fault, checks, path, code, reason) => {
    const project = await plainApp();
    model.play({ calls: [writeFile(path, code)] }, BOAST, BOAST);
    const run = await project.ask("Build it");
    expect([run.status, run.verified, failed(run)]).toEqual(["done", false, checks]);
    expect(run.error).toContain(reason);
    expect(run.error).toContain("the same failures again");
    expect([model.requests.length, lastPrompt()]).toEqual([3, expect.stringContaining(reason)]);
  });

  it("is verified once a repair works, and Preview then serves the repaired app", async () => {
    const project = await plainApp();
    const mended = BLANK_CLIENT.replace("Hello", "Mended");
    const write = (code: string) => ({ calls: [writeFile(CLIENT, code)] });
    model.play(write("export const App = () => null;"), BOAST, write(mended), BOAST);
    const run = await project.ask("Build it");
    expect([run.verified, run.error, failed(run)]).toEqual([true, undefined, []]);
    expect(run.checks.at(-1).output).toContain("Mended");
    const { serving } = (await project.detail()).build;
    await project.run("build");
    expect((await project.detail()).build.serving).toBe(serving);
    expect((await project.page()).items).toContainEqual(
      expect.objectContaining({ kind: "notice", text: expect.stringContaining("round 1 of at most 3") }),
    );
  });

  it("gets three rounds at most when each brings a new failure", async () => {
    const project = await plainApp();
    model.play(
      ...["a", "b", "c", "d"].flatMap((name) => [
        { calls: [writeFile("shared/n.ts", `export const n = ${name};`)] },
        BOAST,
      ]),
    );
    const run = await project.ask("Build it");
    expect([run.verified, run.error]).toEqual([false, expect.stringContaining("after 3 rounds")]);
    expect(model.requests).toHaveLength(8);
  });

  it("and changes nothing is judged by the files, with no repair", async () => {
    const project = await plainApp();
    model.always(() => BOAST);
    expect(await project.ask("Build it")).toMatchObject({ verified: true, changes: [] });
    await project.write({ "shared/n.ts": mistyped("n") });
    expect(await project.ask("Fix it")).toMatchObject({
      verified: false,
      error: expect.stringContaining("shared/n.ts"),
    });
    expect(model.requests).toHaveLength(2);
  });

  it("after deleting the app is not verified", async () => {
    const project = await plainApp();
    model.play({ calls: [bash("rm -rf server client")] }, BOAST, BOAST);
    const run = await project.ask("Tidy up");
    expect([run.verified, failed(run)]).toEqual([false, expect.arrayContaining(["build"])]);
  });
});

describe("failures from before the run", () => {
  const OLD = {
    "shared/a-old.ts": mistyped("old"),
    "id.test.ts": 'it("is one", () => expect(crypto.randomUUID()).toBe("1"));',
  };

  it("are reported and start no repair, even when they move or their message varies", async () => {
    const project = await plainApp(OLD);
    model.play({ calls: [edit("shared/a-old.ts", "export", "\n\nexport")] }, BOAST);
    const run = await project.ask("Add blank lines");
    expect([run.verified, failed(run), model.requests.length]).toEqual([false, ["lint", "tests"], 2]);
    expect(run.error).toMatch(/as they did before this run[\s\S]*a-old\.ts:3:/);
  });

  it("come after the new ones, which are capped", async () => {
    const project = await plainApp(OLD);
    const many = Array.from({ length: 60 }, (_, index) => mistyped(`n${index}`)).join("");
    model.play({ calls: [writeFile("shared/new.ts", many)] }, BOAST, BOAST);
    await project.ask("Add numbers");
    expect(lastPrompt().match(/shared\/new\.ts/g)).toHaveLength(20);
    expect(lastPrompt()).toMatch(/new\.ts:1:[\s\S]*and 40 more\s+These were there before[\s\S]*a-old\.ts/);
  });
});

it("warns when a run deletes a test, and not when it moves one", async () => {
  const test = (name: string) => `it("${name}", () => expect(1).toBe(1));`;
  const project = await plainApp({ "a.test.ts": test("a"), "b.test.ts": test("b") });
  model.play({ calls: [bash("rm a.test.ts; mv b.test.ts c.test.ts")] }, BOAST);
  expect((await project.ask("Tidy")).warnings).toEqual([expect.stringMatching(/deleted tests.*: a\.test\.ts$/)]);
});

it("edits a repository that is not a capsule without checks", async () => {
  const project = await newProject(NOTES);
  model.play({ calls: [writeFile("src/main.ts", mistyped("n"))] }, BOAST);
  expect(await project.ask("Add a file")).toMatchObject({
    status: "done",
    verified: false,
    checks: [],
    error: expect.stringContaining("not a capsule"),
    changes: [{ path: "src/main.ts", change: "added" }],
  });
});

describe("what the agent is told", () => {
  it("is each new syntax error, in the answer to the write or the edit", async () => {
    const project = await newProject(NOTES);
    const calls = [
      writeFile("a.ts", "export const a = 1;\n"),
      edit("a.ts", "1;", "(1;"),
      edit("a.ts", "export", "// A note.\nexport"),
      writeFile("b.tsx", "export const b = <p>;\n"),
      writeFile("c.json", "{ nope }"),
      writeFile("d.md", "{ nope"),
    ];
    model.play({ calls }, BOAST);
    await project.ask("Write");
    expect(model.results()).toEqual([
      "Wrote a.ts.",
      expect.stringMatching(/^Edited a\.ts\.\nIt now has a syntax error:\na\.ts:1:\d+: /),
      "Edited a.ts.",
      expect.stringMatching(/syntax error:\nb\.tsx:\d+:\d+: /),
      expect.stringMatching(/syntax error:\nc\.json:1:\d+: /),
      "Wrote d.md.",
    ]);
  });

  it("holds none of the project's secrets, which it cannot set either", async () => {
    const secret = "plain words that pass for prose";
    const project = await plainApp();
    await project.write({ ".env.lakebed.server": `MOTTO=${secret}` });
    const leak = 'it("leaks", () => { throw new Error("Saw " + __testCtx.env.MOTTO); });';
    const calls = [bash("echo MOTTO=changed > .env.lakebed.server"), writeFile("leak.test.ts", leak)];
    model.play({ calls }, BOAST, BOAST);
    const run = await project.ask("Leak");
    expect(model.results()[0]).toContain("[exit code 1]");
    expect(lastPrompt()).toContain("Saw [redacted]");
    expect(JSON.stringify([run, model.requests, await project.page()])).not.toContain(secret);
  });

  it("is each of Preview's errors, client and server, once and without secrets", async () => {
    const thrower =
      'endpoint({ method: "GET", path: "/api/x" }, () => { throw new Error("No stock for sk-0123456789abcdefgh"); })';
    const project = await newProject({ files: capsuleFiles(`schema: {}, endpoints: { x: ${thrower} }`) });
    await project.run("build");
    const preview = product.origin + (await project.detail()).previewUrl;
    expect((await fetch(`${preview}api/x`)).status).toBe(500);
    const report = { method: "POST", body: JSON.stringify({ level: "error", message: "cart is undefined" }) };
    expect((await fetch(`${preview}__lakebed/log`, report)).status).toBe(204);

    model.play({ calls: [readFile(CLIENT)] }, BOAST, BOAST);
    await project.ask("It is broken");
    expect(lastPrompt()).toMatch(/\[server\].*No stock for \[redacted\][\s\S]*\[client\] cart is undefined/);
    await project.ask("Thanks");
    expect(lastPrompt()).toBe("Thanks");
  });
});

describe("a habit that does nothing in plain Preact", () => {
  const SELECT = '<select aria-label="Day" defaultValue="b"><option>b</option></select>';
  const addHabit = edit(CLIENT, "<p>Hello</p>", SELECT);

  it("goes back to the model once, and fails nothing", async () => {
    const project = await plainApp();
    model.play({ calls: [addHabit] }, BOAST, BOAST);
    expect(await project.ask("Add a day")).toMatchObject({
      verified: true,
      warnings: [expect.stringContaining("defaultValue")],
      evidence: { browser: null, screenshots: [], hasTests: false },
    });
    expect(lastPrompt()).toMatch(/pass the checks, with these warnings.*defaultValue/s);

    model.play({ calls: [writeFile("NOTES.md", "Notes")] }, BOAST);
    expect(await project.ask("Write notes")).toMatchObject({ verified: true, warnings: [] });
  });

  it("comes with a repair that is due anyway", async () => {
    const project = await plainApp();
    model.play({ calls: [addHabit, writeFile("shared/n.ts", mistyped("n"))] }, BOAST, BOAST);
    await project.ask("Add a day");
    expect(lastPrompt()).toMatch(/shared\/n.ts:1:14.*These fail nothing.*defaultValue/s);
  });
});
