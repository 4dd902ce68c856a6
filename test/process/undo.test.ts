import { describe, expect, it } from "vitest";
import { until, warmBuilder } from "../support/agent.ts";
import { capsuleFiles } from "../support/capsules.ts";
import { bash, edit, FOREVER, writeFile } from "../support/scripted-model.ts";

const { model, product, newProject } = await warmBuilder();

const LINES = "one\ntwo\nthree\nfour\nfive\nsix\n";
const notes = () => newProject({ files: { "notes.txt": LINES } });
const undo = (project, run, more = {}) =>
  project.call("POST", `/versions/${run.versions.before}/restore`, { keepEdits: true, ...more });
const effectsOf = (project, run) => project.call("GET", `/versions/${run.versions.before}/undo`);
const undone = async (project) => (await project.call("GET", "/versions/undone")).runIds;
const replace = async (project, from, to) =>
  project.write({ "notes.txt": (await project.read("notes.txt")).replace(from, to) });

/** A turn of two steps, between which a person does something. */
async function turnAround(project, first, between, second) {
  const pause = Promise.withResolvers();
  model.play({ calls: [first] }, { calls: [second], pause: pause.promise }, { text: "Done" });
  const runId = await project.send("Change the notes");
  await until(() => expect(model.requests).toHaveLength(2));
  await between();
  pause.resolve();
  return project.settled(runId);
}

describe("a turn during which a person edits", () => {
  it("lists only the agent's changes, and its undo keeps the person's", async () => {
    const project = await notes();
    const run = await turnAround(
      project,
      edit("notes.txt", "one", "ONE"),
      () => replace(project, "three", "three, by hand").then(() => project.write({ "mine.txt": "mine\n" })),
      edit("notes.txt", "six", "SIX"),
    );
    expect(run.changes).toEqual([{ path: "notes.txt", change: "changed", added: 2, removed: 2 }]);
    const { before, after } = run.versions;
    const { files } = await project.call("GET", `/versions/${after}/diff?from=${before}&run=${run.id}`);
    expect(files[0].patch.match(/^[+-]\w.*/gm)).toEqual(["-one", "+ONE", "-six", "+SIX"]);

    expect(await effectsOf(project, run)).toEqual({
      turns: [{ runId: run.id, label: "Change the notes" }],
      kept: ["mine.txt", "notes.txt"],
      lost: [],
    });
    await undo(project, run);
    expect(await project.run("cat mine.txt notes.txt")).toBe(`mine\n${LINES.replace("three", "three, by hand")}`);
  });

  it("keeps an edit on the line beside the agent's", async () => {
    const project = await notes();
    const run = await turnAround(project, edit("notes.txt", "one", "ONE"), () => {}, bash("ls"));
    await replace(project, "two", "2");
    expect(await effectsOf(project, run)).toMatchObject({ kept: ["notes.txt"], lost: [] });
    await undo(project, run);
    expect(await project.read("notes.txt")).toBe(LINES.replace("two", "2"));
  });

  it("has no changes when only the person made any", async () => {
    const project = await notes();
    const run = await turnAround(project, bash("ls"), () => replace(project, "two", "2"), bash("ls"));
    expect([run.changes, run.versions]).toEqual([[], undefined]);
  });

  it("names the edits that an undo must take back, and History still has them", async () => {
    const project = await notes();
    const run = await turnAround(project, edit("notes.txt", "one", "ONE"), () => {}, writeFile("made/new.txt", "a\n"));
    await replace(project, "ONE", "ONE, by hand");
    await replace(project, "five", "5");
    await project.write({ "made/new.txt": "b\n", "made/mine.txt": "mine\n" });
    expect(await effectsOf(project, run)).toMatchObject({
      kept: ["made/mine.txt"],
      lost: ["made/new.txt", "notes.txt"],
    });

    const added = await undo(project, run);
    expect(await project.run("ls made; cat notes.txt")).toBe(`mine.txt\n${LINES.replace("five", "5")}`);
    await project.call("POST", `/versions/${added.id - 1}/restore`);
    expect(await project.read("notes.txt")).toContain("ONE, by hand");
  });
});

describe("an undone turn", () => {
  it("is known as that, with those after it, until it is brought back", async () => {
    const project = await notes();
    const runs = [];
    for (const word of ["one", "three", "five"]) {
      model.play({ calls: [edit("notes.txt", word, word.toUpperCase())] }, { text: "Done" });
      runs.push(await project.ask(`Shout ${word}`));
    }
    const [first, second, third] = runs;
    expect((await effectsOf(project, second)).turns.map(({ label }) => label)).toEqual(["Shout five", "Shout three"]);
    await undo(project, second);
    expect(await undone(project)).toEqual([second.id, third.id]);
    expect(await effectsOf(project, first)).toMatchObject({ turns: [{ runId: first.id }], kept: [], lost: [] });

    await project.call("POST", `/versions/${second.versions.after}/restore`);
    expect([await undone(project), await project.run("grep -c '[A-Z]' notes.txt")]).toEqual([[third.id], "2\n"]);
  });
});

describe("a turn that is stopped and continued", () => {
  async function stoppedAfter(project, call) {
    model.play({ calls: [call] }, { pause: FOREVER });
    const runId = await project.send("Add a file");
    await until(() => expect(model.requests).toHaveLength(2));
    return project.call("POST", `/runs/${runId}/stop`);
  }

  async function continued(project, { id }, call) {
    model.play({ calls: [call] }, { text: "Done" });
    await project.call("POST", `/runs/${id}/resume`);
    return project.settled(id);
  }

  it("has no changes once it has taken back its own", async () => {
    const project = await notes();
    const run = await continued(project, await stoppedAfter(project, writeFile("a.txt", "a")), bash("rm a.txt"));
    expect([run.changes, run.versions]).toEqual([[], undefined]);
  });

  it("starts from the files as they are, when a restore has taken back its first part", async () => {
    const project = await notes();
    model.play({ calls: [edit("notes.txt", "one", "ONE")] }, { text: "Done" });
    const earlier = await project.ask("Shout one");
    const stopped = await stoppedAfter(project, writeFile("a.txt", "a"));
    await undo(project, earlier);
    const run = await continued(project, stopped, writeFile("b.txt", "b"));

    expect(await effectsOf(project, run)).toMatchObject({ kept: [], lost: [] });
    await undo(project, run);
    expect(await undone(project)).toEqual([earlier.id, run.id]);
  });
});

describe("Preview's data from then", () => {
  const SERVER = `schema: { todos: table({ text: string() }) }, endpoints: {
    add: endpoint({ method: "POST", path: "/add" }, async (ctx, request) => json(await ctx.db.todos.insert({ text: await request.text() }))),
  }`;

  async function withTodos() {
    const project = await newProject({ files: capsuleFiles(SERVER) });
    await project.run("build");
    const { id } = await project.call("POST", "/versions", {});
    const url = `${product.origin}${(await project.detail()).previewUrl}add`;
    const add = async (body) => expect((await fetch(url, { method: "POST", body })).status).toBe(200);
    for (const text of ["one", "two"]) await add(text);
    const texts = async () => (await project.call("GET", "/apps/preview/tables/todos")).rows.map(({ text }) => text);
    return { project, id, add, texts };
  }

  it("is what it was just before the turn, although no file had changed", async () => {
    const { project, add, texts } = await withTodos();
    model.play({ calls: [writeFile("notes.txt", "a")] }, { text: "Done" });
    const run = await project.ask("Add notes");
    await add("later");
    await undo(project, run, { data: true });
    expect(await texts()).toEqual(["two", "one"]);
  });

  it("is what it was when the newest version was bookmarked, and that version keeps its own", async () => {
    const { project, id, texts } = await withTodos();
    const bookmark = await project.call("PATCH", `/versions/${id}`, { name: "Two todos", currentData: true });
    await project.call("POST", `/versions/${id}/restore`, { data: true });
    expect(await texts()).toEqual([]);
    await project.call("POST", `/versions/${bookmark.id}/restore`, { data: true });
    expect([bookmark.name, await texts()]).toEqual(["Two todos", ["two", "one"]]);
  });

  it("is what it was when the newest version was bookmarked during a run, without the run's files", async () => {
    const { project, add, texts } = await withTodos();
    let bookmarkId: string;
    async function bookmark() {
      await add("three");
      const [newest] = (await project.call("GET", "/versions")).versions;
      bookmarkId = (await project.call("PATCH", `/versions/${newest.id}`, { name: "Now", currentData: true })).id;
    }
    const run = await turnAround(project, writeFile("a.txt", "a"), bookmark, writeFile("b.txt", "b"));
    expect(run.changes.map(({ path }) => path)).toEqual(["a.txt", "b.txt"]);
    await project.call("POST", `/versions/${bookmarkId}/restore`, { data: true });
    expect([await texts(), await project.run("ls")]).toEqual([
      ["three", "two", "one"],
      expect.not.stringContaining("a.txt"),
    ]);
  });
});
