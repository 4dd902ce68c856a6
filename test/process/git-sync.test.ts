import { describe, expect, it } from "vitest";
import { NOTES } from "../support/agent.ts";
import { capsuleFiles } from "../support/capsules.ts";
import { serveLoopback } from "../support/loopback.ts";
import { outcome, startTeamBuilder, withGit } from "../support/team.ts";

const { github, signIn, openRepo, owner } = await startTeamBuilder();
const alice = await signIn("alice");
const LINES = "1\n2\n3\n4\n5\n6\n7\n8\n";

let count = 0;
async function opened(files = { "a.txt": LINES, "b.txt": "b\n" }) {
  const remote = github.addRepo(`alice/repo-${++count}`, { isPrivate: true });
  remote.commit(files);
  return { remote, project: await openRepo(alice, remote.repo) };
}

describe("saving and opening", () => {
  it("saves to a new private repository, which real git accepts and which opens as the same app", async () => {
    const project = withGit(alice, await alice.createProject({ starter: "todos" }));
    expect(await project.status()).toBeNull();
    const status = await project.git("save", { name: "todos" });
    const remote = github.repo("alice/todos");
    expect(remote.json.private).toBe(true);
    remote.fsck();
    expect(status).toMatchObject({ branch: "main", head: remote.git("rev-parse", "main"), ahead: 0, changes: [] });
    expect(status.remote.repo).toBe("alice/todos");
    expect(remote.git("log", "--format=%an <%ae>")).toBe("alice <1000+alice@users.noreply.github.com>");

    const copy = await openRepo(alice, "alice/todos");
    expect(copy.id).not.toBe(project.id);
    expect(await copy.get("/files")).toEqual(await project.get("/files"));
    await copy.run("build");
  });

  it("names a taken name, and a missing connection", async () => {
    github.addRepo("alice/taken");
    const project = withGit(alice, await alice.createProject(NOTES));
    expect(await project.refused("save", { name: "taken" })).toMatchObject({
      status: 409,
      message: expect.stringContaining("already exists"),
    });
    expect((await project.status()).remote).toBeNull();
    await project.git("save", { name: "free", private: false });
    expect(github.repo("alice/free").json.private).toBe(false);
    expect((await withGit(owner, await owner.createProject()).refused("save", { name: "x" })).code).toBe(
      "github_required",
    );
  });

  it("opens a public repository with no token, by any address, on any branch", async () => {
    const remote = github.addRepo("carol/public.app", { branch: "trunk" });
    remote.commit({ "a.txt": "trunk" });
    remote.commit({ "a.txt": "feature" }, { branch: "feature/é" });
    const host = new URL(github.origin).host;
    for (const [address, branch, text] of [
      ["carol/public.app", undefined, "trunk"],
      [` ${github.origin}/carol/public.app.git\n`, undefined, "trunk"],
      [`${host}/carol/public.app/?tab=readme#top`, undefined, "trunk"],
      [`git@${host}:carol/public.app.git`, "feature/é", "feature"],
      [`${github.origin}/carol/public.app/blob/feature/%C3%A9/a.txt`, undefined, "feature"],
    ]) {
      const project = await openRepo(owner, address, { branch });
      expect([await project.read("a.txt"), (await project.status()).changes], address).toEqual([text, []]);
    }
  });

  it("makes no project of what it cannot open", async () => {
    github.addRepo("carol/secret", { isPrivate: true }).commit({ a: "a" });
    const before = await alice.json("GET", "/v1/projects");
    const open = (user, body) => outcome(user.requestJson("POST", "/v1/projects", body));
    expect((await open(owner, { repo: "carol/secret" })).code).toBe("github_required");
    expect((await open(alice, { repo: "carol/secret" })).status).toBe(404);
    expect((await open(alice, { repo: "carol/public.app", branch: "none" })).message).toContain(
      "include feature/é, trunk",
    );
    for (const repo of ["", "carol", "https://elsewhere.test/carol/public.app", "carol/..", "a b/c"])
      expect((await open(alice, { repo })).status, repo).toBe(400);
    expect(await alice.json("GET", "/v1/projects")).toEqual(before);
  });

  it.each([
    ["info/refs", 200, "github_failed", /^GitHub refused: GitHub is temporarily limiting .* or authenticate\.$/],
    ["git-upload-pack", 200, "github_failed", /^GitHub refused: GitHub is temporarily limiting .* or authenticate\.$/],
    ["git-upload-pack", 401, "github_required", /limits downloads without one/],
    ["info/refs", 429, "rate_limited", /rate limit/],
  ])("says so when GitHub limits anonymous downloads, at %s with %i", async (service, status, code, message) => {
    const { repo, commit } = github.addRepo(`carol/busy-${++count}`);
    commit({ "a.txt": "a" });
    github.hooks.throttled.set(repo, { service, status });
    expect(await outcome(owner.requestJson("POST", "/v1/projects", { repo }))).toMatchObject({
      code,
      message: expect.stringMatching(message),
    });
    expect(await (await openRepo(alice, repo)).read("a.txt")).toBe("a");
  });

  it("lists a user's repositories in pages, and searches all of them", async () => {
    const bob = await signIn("Bob");
    for (let n = 0; n < 230; n++) github.addRepo(`Bob/${n === 0 ? "Needle" : `hay-${n}`}`, { listedOnly: true });
    const page = (query: string) => bob.json("GET", `/v1/github/repos?${query}`);
    expect(await page("")).toMatchObject({ repos: { length: 100 }, next: 2 });
    expect(await page("page=3")).toMatchObject({ repos: { length: 30 }, next: null });
    expect(await page("q=need")).toMatchObject({ repos: [{ repo: "Bob/Needle", defaultBranch: "main" }], next: null });
  });

  it("opens an empty remote, pushes to it, and pulls into another copy that is still empty", async () => {
    const remote = github.addRepo("alice/empty");
    const [first, second] = [await openRepo(alice, "alice/empty"), await openRepo(alice, "alice/empty")];
    expect(await second.git("pull")).toMatchObject({ head: null });
    await first.write({ "a.txt": "first" });
    await first.git("commit", { message: "First" });
    await first.git("push");
    remote.fsck();
    await second.write({ "mine.txt": "mine" });
    expect(await second.git("pull")).toMatchObject({ branch: "main", changes: [{ path: "mine.txt" }] });
    expect(await second.read("a.txt")).toBe("first");
  });
});

describe("commits, pushes and pulls", () => {
  it("works in a repository that is no capsule, and says why Preview is empty", async () => {
    const { remote, project } = await opened();
    await project.write({ "a.txt": LINES.replace("2", "two"), "new/c.txt": "c\n" });
    await project.run("rm b.txt");
    expect((await project.status()).changes.map(({ change }) => change)).toEqual(["changed", "deleted", "added"]);
    expect((await project.get("/git/diff")).files[0].patch).toContain("-2\n+two");
    const { head, ahead } = await project.git("commit", { message: '--é "quoted" $(x)\n\nbody' });
    expect(ahead).toBe(1);
    expect((await project.refused("commit", { message: "again" })).message).toBe("There is nothing to commit");
    expect((await project.git("push")).ahead).toBe(0);
    expect(remote.git("log", "-1", "--format=%H %B")).toBe(`${head} --é "quoted" $(x)\n\nbody`);
    expect((await project.get("/git/log")).commits.map(({ author }) => author)).toEqual(["alice", "Laptop"]);
    expect((await project.get(`/git/diff?commit=${head}`)).files).toHaveLength(3);
    expect((await project.detail()).build.error).toContain("holds no capsule");
  });

  it("is rejected when GitHub is ahead, then pulls, keeps uncommitted work, and pushes", async () => {
    const { remote, project } = await opened();
    remote.commit({ "a.txt": LINES.replace("1", "theirs") });
    const theirs = remote.git("rev-parse", "main");
    await project.write({ "a.txt": LINES.replace("8", "mine") });
    expect(await project.refused("pull")).toMatchObject({
      code: "uncommitted_changes",
      message: expect.stringContaining("work in a.txt"),
    });
    expect(await project.read("a.txt")).toBe(LINES.replace("8", "mine"));
    await project.git("commit", { message: "Mine" });
    expect((await project.refused("push")).code).toBe("push_rejected");
    for (const forced of ["--force", "origin +main", "origin --delete main"])
      expect((await project.exec(`git push ${forced}`)).stderr).toContain("never forces");
    expect(remote.git("rev-parse", "main")).toBe(theirs);

    await project.write({ "b.txt": "uncommitted", "untracked.txt": "too" });
    expect(await project.git("pull")).toMatchObject({ merging: false, behind: 0, changes: { length: 2 } });
    expect(await project.read("b.txt")).toBe("uncommitted");
    await project.git("push");
    remote.fsck();
    expect(remote.bytes("a.txt").toString()).toBe(LINES.replace("1", "theirs").replace("8", "mine"));
    expect((await project.get("/versions")).versions[0].label).toBe("Pulled from GitHub");
  });

  it("pushes a branch or a tag whose commit GitHub has already", async () => {
    const { remote, project } = await opened();
    await project.git("branches", { name: "idea" });
    await project.git("push");
    await project.run("git tag first; git push origin first");
    await project.write({ "a.txt": "x" });
    await project.git("commit", { message: "Mine" });
    await project.git("push");
    await project.run("git switch main; git merge idea");
    const { head } = await project.git("push");
    remote.fsck();
    expect(remote.git("rev-parse", "main", "idea", "first").split("\n")).toEqual([
      head,
      head,
      remote.git("rev-parse", "main~"),
    ]);
  });

  it("does not report a push that the remote does not show", async () => {
    const { remote, project } = await opened();
    await project.write({ "a.txt": "x" });
    await project.git("commit", { message: "Mine" });
    github.hooks.afterPush = () => remote.git("update-ref", "refs/heads/main", "main~1");
    expect(await project.refused("push")).toMatchObject({
      status: 502,
      message: expect.stringContaining("is not at that commit"),
    });
    github.hooks.afterPush = undefined;
  });

  async function conflicted() {
    const { remote, project } = await opened({
      "a.txt": LINES,
      "[x].bin": Buffer.of(0, 1),
      "gone.txt": "1",
      "b.txt": "b",
    });
    remote.commit({
      "a.txt": LINES.replace("1", "theirs"),
      "[x].bin": Buffer.of(0, 2),
      "gone.txt": null,
      "new.txt": "n",
    });
    await project.write({ "a.txt": LINES.replace("1", "mine"), "[x].bin": Buffer.of(0, 3), "gone.txt": "2" });
    await project.git("commit", { message: "Mine" });
    await project.write({ "b.txt": "uncommitted" });
    return { remote, project, status: await project.git("pull") };
  }

  it("leaves conflicts in the files, and commits only once each is resolved", async () => {
    const { remote, project, status } = await conflicted();
    expect(status.conflicts).toEqual([
      { path: "[x].bin", kind: "whole", resolved: false },
      { path: "a.txt", kind: "lines", resolved: false },
      { path: "gone.txt", kind: "whole", resolved: false },
    ]);
    expect(await project.read("a.txt")).toMatch(/^<{7} HEAD\nmine\n={7}\ntheirs\n>{7} origin\/main\n/);
    await project.git("resolve", { path: "[x].bin", keep: "theirs" });
    await project.git("resolve", { path: "gone.txt", keep: "theirs" });
    await project.run("git add a.txt");
    expect((await project.refused("commit", { message: "Merge" })).message).toBe(
      "Resolve the conflicts in a.txt first",
    );
    await project.write({ "a.txt": "both\n" });
    expect(await project.git("commit", { message: "Merge" })).toMatchObject({ merging: false, conflicts: [] });
    await project.git("push");
    remote.fsck();
    expect(remote.git("log", "-1", "--format=%P").split(" ")).toHaveLength(2);
    expect(remote.git("ls-tree", "--name-only", "main").split("\n")).toEqual(["[x].bin", "a.txt", "b.txt", "new.txt"]);
    expect([...remote.bytes("[x].bin")]).toEqual([0, 2]);
  });

  it("aborts a merge, also after edits, and keeps work that the merge did not touch", async () => {
    const { project } = await conflicted();
    await project.write({ "a.txt": "half done", "new.txt": "edited" });
    expect(await project.git("abort")).toMatchObject({ merging: false, conflicts: [], changes: [{ path: "b.txt" }] });
    expect(await project.read("a.txt")).toBe(LINES.replace("1", "mine"));
    const [, edits] = (await project.get("/versions")).versions;
    expect(JSON.stringify(await project.get(`/versions/${edits.id}/diff`))).toContain("half done");
  });

  it("creates, switches and deletes branches, and loses no work to any of it", async () => {
    const { remote, project } = await opened();
    remote.commit({ "a.txt": "theirs" }, { branch: "their/idea" });
    await project.git("fetch");
    await project.write({ "b.txt": "uncommitted" });
    expect(await project.git("switch", { name: "their/idea" })).toMatchObject({ changes: [{ path: "b.txt" }] });
    await project.git("branches", { name: "mine" });
    await project.write({ "a.txt": "mine" });
    expect((await project.refused("switch", { name: "main" })).code).toBe("uncommitted_changes");
    expect((await project.git("commit", { message: "Mine" })).ahead).toBe(1);
    await project.git("switch", { name: "main" });
    expect(await project.read("a.txt")).toBe(LINES);

    const remove = (name: string) =>
      outcome(alice.request(`${project.path}/git/branches/${name}`, { method: "DELETE" }));
    expect((await remove("mine")).code).toBe("unmerged_branch");
    expect([await remove("main"), await remove("their/idea"), await remove("mine?force=true")]).toMatchObject([
      { status: 409 },
      { status: 200 },
      { status: 200 },
    ]);
    expect((await project.status()).branches).toEqual([
      { name: "main", local: true, remote: true },
      { name: "their/idea", local: false, remote: true },
    ]);
    for (const name of ["-f", "a b", "a..b", "x.lock", "main", "their"])
      expect([400, 409], name).toContain((await project.refused("branches", { name })).status);
  });
});

describe("tokens", () => {
  it("go to GitHub alone, whatever the remote is changed or redirected to", async () => {
    const seen = [];
    const elsewhere = await serveLoopback((request) => Response.json(seen.push(request.url)), []);
    const { remote, project } = await opened();
    github.hooks.redirects.set(remote.repo, `${elsewhere.origin}/a/b.git`);
    expect((await project.refused("pull")).message).toContain("does not follow");
    await project.run(`git remote set-url origin ${elsewhere.origin}/a/b.git`);
    expect([(await project.refused("push")).code, (await project.refused("pull")).code]).toEqual([
      "refused",
      "refused",
    ]);
    expect((await project.exec("git push origin main")).stderr).toContain("reaches only repositories on");
    expect(seen).toEqual([]);
    elsewhere.stop();
  });

  it("follow a renamed repository, and are in no file or variable", async () => {
    const { remote } = await opened();
    github.hooks.redirects.set("alice/old-name", `${github.origin}/${remote.repo}.git`);
    const project = await openRepo(alice, "alice/old-name");
    await project.run("echo more >> a.txt && git commit -qam More && git -C /app push");
    expect(remote.git("log", "-1", "--format=%s")).toBe("More");
    const visible = await project.run("env; git config --list; find .git -type f -not -path '*/objects/*' | xargs cat");
    for (const token of github.oauth.state.issued) expect(visible).not.toContain(token);
  });
});

describe("a pull that hangs", () => {
  it.each([
    ["the route", (project) => project.git("pull")],
    ["Terminal", (project) => project.run("git pull")],
  ])("from %s does not hold up a build", async (_, pull) => {
    const { remote, project } = await opened(capsuleFiles("schema: {}"));
    remote.commit({ "later.txt": "later" });
    const [asked, answered] = [Promise.withResolvers(), Promise.withResolvers()];
    github.hooks.stall = () => {
      asked.resolve();
      return answered.promise;
    };
    const pulled = pull(project);
    await asked.promise;
    expect((await alice.json("POST", `${project.path}/commands/build`)).ok).toBe(true);
    github.hooks.stall = undefined;
    answered.resolve();
    await pulled;
    expect(await project.read("later.txt")).toBe("later");
  });
});

describe("a name whose accent is apart from its letter", () => {
  it("stays as the repository has it, is imported by either spelling, and can be renamed to the usual one", async () => {
    const [usual, apart] = ["shared/café.ts", "shared/café.ts".normalize("NFD")];
    const client = 'import { name } from "../shared/café";\nexport const App = () => <p>{name}</p>;';
    const files = capsuleFiles("schema: {}", { [apart]: 'export const name = "a";', "client/index.tsx": client });
    const { remote, project } = await opened(files);
    expect(await project.run("git status --short; build > /dev/null && lint > /dev/null")).toBe("");

    await project.write({ [usual]: 'export const name = "b";' });
    expect((await project.status()).changes).toMatchObject([{ path: apart }]);
    await project.run("git restore .");
    remote.commit({ [apart]: null, [usual]: 'export const name = "c";' });
    await project.git("pull");
    expect([await project.run("ls shared"), (await project.status()).changes]).toEqual(["café.ts\n", []]);
  });
});
