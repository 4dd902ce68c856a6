import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, describe, expect, it } from "vitest";
import { NOTES, until } from "../support/agent.ts";
import { bash, FOREVER, startScriptedModel } from "../support/scripted-model.ts";
import { outcome, startTeamBuilder, withGit } from "../support/team.ts";

const { github, signIn, invite, openSocket, openRepo, product } = await startTeamBuilder();
const [alice, bob, carol] = [await signIn("alice"), await signIn("Bob"), await signIn("carol")];
const model = await startScriptedModel(undefined, { key: null });
afterAll(() => model.stop());

async function shared(project = alice.createProject(NOTES)) {
  await invite(alice, await project, bob);
  const { path } = await project;
  const keyOf = (user) => ({ "x-model-key": `key-of-${user.id}` });
  return {
    ...(await project),
    send: async (user, text: string) =>
      (await user.json("POST", `${path}/messages`, { text, model: model.choice }, keyOf(user))).runId,
    resume: (user, runId: string) => user.requestJson("POST", `${path}/runs/${runId}/resume`, {}, keyOf(user)),
    reaches: (runId: string, status: string) =>
      until(async () => expect((await alice.json("GET", `${path}/runs/${runId}`)).status).toBe(status)),
  };
}
const paidBy = () => model.requests.map(({ key, messages }) => [messages.at(-1).text, key]);

describe("invitations", () => {
  it("admit one person each, until they expire or are withdrawn", async () => {
    const project = await alice.createProject({ name: "Shared" });
    const make = (hours?: number) => alice.json("POST", `${project.path}/invites`, { hours });
    const join = async (user, { url }) =>
      (await user.requestJson("POST", "/v1/join", { invite: url.split("=")[1] })).status;
    const [good, brief, withdrawn] = [await make(), await make(0.001 / 3600), await make()];
    await alice.json("DELETE", `${project.path}/invites/${withdrawn.id}`);
    await sleep(5);
    expect([await join(bob, brief), await join(bob, withdrawn)]).toEqual([404, 404]);
    expect([await join(alice, good), await join(bob, good), await join(carol, good)]).toEqual([200, 200, 404]);
    expect((await bob.json("GET", `${project.path}/members`)).members).toEqual([
      { id: alice.id, name: "alice", role: "owner" },
      { id: bob.id, name: "Bob", role: "member" },
    ]);

    await alice.json("PATCH", project.path, { name: "Renamed" });
    expect((await bob.json("GET", "/v1/projects")).projects).toEqual([
      { id: project.id, name: "Renamed", role: "member" },
    ]);
    await bob.json("DELETE", `${project.path}/members/${bob.id}`);
    expect([await join(bob, good), (await bob.json("GET", "/v1/projects")).projects]).toEqual([404, []]);
  });
});

describe("members", () => {
  it("see each other's messages by name, and each pays for their own in a queue", async () => {
    const project = await shared();
    const { frames } = await openSocket(`${project.path}/events`, alice.credentials);
    const gate = Promise.withResolvers();
    model.play({ text: "One", pause: gate.promise }, { text: "Two" }, { text: "Three" });
    const runs = [await project.send(alice, "A1"), await project.send(bob, "B1"), await project.send(alice, "A2")];
    gate.resolve();
    await project.reaches(runs[2], "done");
    expect(paidBy()).toEqual([
      ["A1", "key-of-gh-1000"],
      ["B1", "key-of-gh-1001"],
      ["A2", "key-of-gh-1000"],
    ]);
    expect(frames.find(({ run }) => run?.id === runs[1]).run.author).toEqual({ id: bob.id, name: "Bob" });
  });

  it("lend no key to each other after a restart", async () => {
    const project = await shared();
    model.play({ text: "One", pause: FOREVER });
    const [hers, his] = [await project.send(alice, "A1"), await project.send(bob, "B1")];
    await until(() => expect(model.requests).toHaveLength(1));
    await product.crashAndRestart();
    model.always(() => ({ text: "Done" }));
    await project.reaches(hers, "needs_key");
    expect((await project.resume(bob, hers)).status).toBe(403);
    const another = await project.send(bob, "B2");
    await project.reaches(hers, "needs_key");
    await project.resume(alice, hers);
    for (const runId of [hers, his, another]) await project.reaches(runId, "done");
    expect(model.requests.map(({ key }) => key)).toEqual(["key-of-gh-1000", "key-of-gh-1001", "key-of-gh-1001"]);
  });

  it("push with their own token, and the agent commits as them and cannot push", async () => {
    const remote = github.addRepo("alice/team", { isPrivate: true, collaborators: ["Bob"] });
    remote.commit({ "a.txt": "a" });
    const project = await shared(openRepo(alice, remote.repo));
    await invite(alice, project, carol);
    model.play({ calls: [bash("echo b > a.txt && git commit -qam Agent && git push")] }, { text: "Done" });
    await project.reaches(await project.send(bob, "Commit it"), "done");
    expect([model.results()[0], github.pushes]).toEqual([expect.stringContaining("only a person can push"), []]);

    expect((await withGit(carol, project).refused("push")).message).toContain("you have no access");
    await withGit(bob, project).git("push");
    expect(github.pushes).toEqual([{ repo: "alice/team", login: "Bob" }]);
    expect(remote.git("log", "-1", "--format=%an %s")).toBe("Bob Agent");
  });

  it("cannot pull under a run, and lose their runs, sockets and Preview when removed", async () => {
    const project = await shared(alice.createProject());
    await project.run("build");
    const { previewUrl } = await bob.project(project.id).detail();
    const sockets = [
      await openSocket(`${project.path}/events`, bob.credentials),
      await openSocket(`${previewUrl}__lakebed/ws`),
    ];
    model.play({ text: "One", pause: FOREVER });
    const runId = await project.send(bob, "B1");
    await project.reaches(runId, "running");
    expect((await withGit(alice, project).refused("commit", { message: "Now" })).message).toContain(
      "A run is under way",
    );

    await alice.json("DELETE", `${project.path}/members/${bob.id}`);
    await Promise.all(sockets.map(({ closed }) => closed));
    await project.reaches(runId, "stopped");
    expect((await outcome(bob.request(previewUrl))).status).toBe(404);
  });
});
