import { afterAll, describe, expect, it } from "vitest";
import { startCommons } from "../support/commons.ts";
import { swatch } from "../support/pictures.ts";
import { plan, smallAppScript, submission, writeApp } from "../support/pipeline.ts";
import { bash, FOREVER, MODEL_KEY, todoScript, writeFile } from "../support/scripted-model.ts";
import { outcome, startTeamBuilder } from "../support/team.ts";

const commons = await startCommons([{ title: "Fox.png", licence: "CC0", bytes: swatch(1) }]);
afterAll(() => commons.stop());
const { model, owner, signIn, github, hasKept } = await startTeamBuilder({
  COMMONS_ORIGIN: commons.origin,
  MAX_RUNS: "2",
});
const pathsOf = async ({ projectId }) =>
  (await owner.json("GET", `/v1/projects/${projectId}/files`)).files.map(({ path }) => path);
const projectCount = async (user = owner) => (await user.json("GET", "/v1/projects")).projects.length;

describe("a run", () => {
  it("ends as a live app, a repository, and an ordinary project with its plan and transcript", async () => {
    const alice = await signIn("alice");
    model.always(todoScript);
    const run = await submission(alice, { repo: "todos" }).run();
    expect(run).toMatchObject({
      status: "deployed",
      stages: ["plan", "build", "verify", "deploy", "smoke", "save"],
      warnings: [],
    });
    expect([run.url, run.repo, run.cost > 0]).toEqual([`${alice.origin}/a/todos/`, "alice/todos", true]);
    expect((await fetch(run.url)).status).toBe(200);
    github.repo(run.repo).fsck();
    expect(github.repo(run.repo).bytes("PLAN.md").toString()).toContain("## Who may see what");

    const project = alice.project(run.projectId);
    const { items, runs } = await alice.json("GET", `${project.path}/chats/main`);
    expect([items[0].text, runs[0].verified, (await project.detail()).name]).toEqual(["A todo app", true, "Todos"]);
    expect(items.find(({ kind }) => kind === "notice").detail).toContain("## Screens");
    expect(await alice.json("GET", "/v1/apps")).toEqual({ runs: [run], next: null });
    expect([(await owner.request(`/v1/apps/${run.runId}`)).status, hasKept(MODEL_KEY)]).toEqual([404, false]);

    model.play({ calls: [bash("deploy --help")] }, { text: "Yes" });
    const message = { text: "Can you deploy?", model: runs[0].model };
    await alice.json("POST", `${project.path}/messages`, message, { "x-model-key": MODEL_KEY });
    await expect.poll(() => model.results().at(-1), { timeout: 30_000 }).toContain("Usage: deploy");
    expect(model.requests[0].tools).toEqual(["bash", "read_file", "write_file", "edit"]);
  });

  it("holds each step to the tools that it is given", async () => {
    const download = (name: string) => ({ name: "download_picture", args: { id: "File:Fox.png", name } });
    model.play(
      { calls: [writeFile("by-architect.txt", "x")] },
      plan({ pictures: [{ name: "fox", search: "Fox" }] }),
      {
        calls: [bash("touch by-pictures.txt"), download("../fox"), download("x'; touch injected; '"), download("fox")],
      },
      { text: "One fox" },
      { calls: [...writeApp(), bash("deploy")] },
      { text: "Done" },
    );
    const run = await submission(owner).run();
    expect(model.requests.map(({ tools }) => tools.join())).toEqual(
      ["", "search_pictures,download_picture", "bash,read_file,write_file,edit"].flatMap((tools) => [tools, tools]),
    );
    expect(model.results().at(-1)).toContain("deploy: command not found");
    const blank = await pathsOf({ projectId: (await owner.createProject()).id });
    expect(blank).toContain("client/ui/button.tsx");
    expect(await pathsOf(run)).toEqual([...blank, "PLAN.md", "assets/credits.json", "assets/fox.png"].sort());
    expect(run).toMatchObject({ status: "deployed", warnings: ["The app has no tests."] });
    expect((await owner.json("GET", `/v1/projects/${run.projectId}/live/releases`)).releases).toHaveLength(1);
  });

  it("gives the architect one retry", async () => {
    model.play({ text: "Sure!" }, plan({ screens: [] }));
    expect(await submission(owner).run()).toMatchObject({
      status: "failed",
      stage: "plan",
      error: expect.stringContaining("screens"),
    });
    expect(model.requests).toHaveLength(2);
  });

  it("goes on when the pictures fail, and repairs what the checks find", async () => {
    model.play(
      { text: "No plan yet" },
      plan({ pictures: [{ name: "fox", search: "Fox" }] }),
      { status: 400, body: { error: { message: `Refused with ${MODEL_KEY}` } } },
      { calls: writeApp("return missing;") },
      { text: "Done" },
      { calls: writeApp() },
      { text: "Repaired" },
    );
    const run = await submission(owner).run();
    expect(run).toMatchObject({
      status: "deployed",
      warnings: [expect.stringContaining("0 were found"), "The app has no tests."],
    });
    expect(JSON.stringify(run)).not.toContain(MODEL_KEY);
  });

  it.each([
    [
      "whose checks go on failing",
      [{ calls: writeApp("return missing;") }, { text: "Done" }, { text: "Looks fine" }],
      "Checks fail",
    ],
    ["that was never written", [{ text: "I have built your app." }], "wrote no app"],
  ])("deploys no app %s", async (_, replies, error) => {
    model.play(plan(), ...replies);
    const run = await submission(owner).run();
    expect([run.status, run.stage, run.url, run.error]).toEqual([
      "failed",
      "verify",
      undefined,
      expect.stringContaining(error),
    ]);
    expect((await owner.project(run.projectId).detail()).live).toBeNull();
  });

  it("stops at its spend cap", async () => {
    model.play({ ...plan(), usage: { input: 100_000, output: 1000 } });
    expect(await submission(owner, { maxCost: 0.001 }).run()).toMatchObject({
      status: "stopped",
      error: expect.stringContaining("spend cap"),
    });
  });
});

describe("a request", () => {
  it("gives one run for one key, even in a race, and refuses that key with another body", async () => {
    model.always(smallAppScript);
    const before = await projectCount();
    const app = submission(owner, {}, "race");
    const replies = await Promise.all(Array.from({ length: 6 }, app.start));
    expect(new Set(replies.map(JSON.stringify)).size).toBe(1);
    expect((await app.settled()).status).toBe("deployed");
    expect([await app.start(), await projectCount(), model.requests.length]).toEqual([replies[0], before + 1, 3]);
    expect((await submission(owner, { name: "Other" }, "race").post()).status).toBe(409);

    const bob = submission(await signIn("Bob"), {}, "race");
    expect((await bob.run()).projectId).not.toBe(replies[0].projectId);
    await owner.json("DELETE", `/v1/projects/${replies[0].projectId}`);
    expect(await app.run()).toMatchObject({ status: "deployed", runId: expect.not.stringMatching(replies[0].runId) });
  });

  it("is refused with nothing made when it cannot succeed, or when the user has too many runs", async () => {
    const carol = await signIn("carol");
    github.addRepo("carol/taken");
    model.always(() => ({ text: "Thinking", pause: FOREVER }));
    for (const [request, code] of [
      [() => submission(carol, { prompt: " " }).post(), "bad_request"],
      [() => submission(carol, { model: { provider: "openai", id: "none" } }).post(), "bad_request"],
      [() => submission(carol).post({ "x-model-key": "" }), "model_key_required"],
      [() => submission(carol, { repo: "taken" }).post(), "conflict"],
      [() => submission(owner, { repo: "unconnected" }).post(), "github_required"],
    ])
      expect((await outcome(request())).code).toBe(code);

    const replies = await Promise.all([1, 2, 3, 4].map(() => submission(carol).post()));
    expect(replies.map(({ status, headers }) => `${status} ${headers.get("retry-after")}`).sort()).toEqual([
      "202 null",
      "202 null",
      "429 30",
      "429 30",
    ]);
    expect(await projectCount(carol)).toBe(2);
  });
});
