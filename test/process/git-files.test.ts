import { randomBytes } from "node:crypto";
import { setImmediate } from "node:timers/promises";
import { describe, expect, it } from "vitest";
import { outcome, startTeamBuilder } from "../support/team.ts";

const { github, signIn, openRepo } = await startTeamBuilder();
const alice = await signIn("alice");
const latin1 = (text: string) => Buffer.from(text, "latin1");

const ODD_FILES = {
  "picture.png": randomBytes(300_000),
  ".github/workflows/ci.yml": "on: push\n",
  ".gitignore": "\ufeff*.log\r\n",
  "tracked.log": "ignored, and tracked all the same\n",
  ".gitattributes": "*.dos -text\n",
  "windows.txt": "a\r\nb\r\n",
  "bom.txt": "\ufeff1\n2\n3\n4\n5\n",
  "latin1.txt": latin1("é\n2\n3\n4\n5\n"),
  'with space/é "q" 日本.txt': "name\n",
  "empty.txt": "",
  "run.sh": { executable: "#!/bin/sh\n" },
  "links/up": { link: "../windows.txt" },
  "links/nowhere": { link: "/etc/hostname" },
  "links/folder": { link: "../with space" },
  ".env.lakebed.server": "API_KEY=from-the-repository\n",
};
const addSubmodule = (git) => git("update-index", "--add", "--cacheinfo", `160000,${"a".repeat(40)},vendor/library`);

describe("every kind of file", () => {
  it("has a clean status when fresh, and goes back as it came", async () => {
    const remote = github.addRepo("alice/odd", { branch: "release/1.x" });
    remote.commit(ODD_FILES, { before: addSubmodule });
    const project = await openRepo(alice, remote.repo);
    expect(await project.status()).toMatchObject({ branch: "release/1.x", changes: [], ahead: 0, behind: 0 });
    expect((await project.bytes("picture.png")).equals(ODD_FILES["picture.png"])).toBe(true);
    expect(await project.run("test -x run.sh && readlink links/up")).toBe("../windows.txt\n");
    expect((await project.get("/secrets")).names).toEqual([]);

    await project.run("echo true >> run.sh; chmod +x empty.txt; ln -s missing links/new; echo x > new.log");
    await project.run("rm bom.txt; mkdir bom.txt; touch bom.txt/inside");
    await project.write({ "windows.txt": "a\r\nb\r\nc\r\n", "new.bin": Buffer.of(0, 255, 254) });
    expect(await project.git("commit", { message: "Edits" })).toMatchObject({ changes: [] });
    await project.git("push");
    remote.fsck();
    const changed = remote.git("diff", "--raw", "HEAD~", "HEAD").replace(/ \w+ \w+ (\w)\t/g, " $1 ");
    expect(changed.split("\n")).toEqual([
      ":100644 000000 D bom.txt",
      ":000000 100644 A bom.txt/inside",
      ":100644 100755 M empty.txt",
      ":000000 120000 A links/new",
      ":000000 100644 A new.bin",
      ":100755 100755 M run.sh",
      ":100644 100644 M windows.txt",
    ]);
    expect([remote.bytes("windows.txt").toString(), [...remote.bytes("new.bin")]]).toEqual([
      "a\r\nb\r\nc\r\n",
      [0, 255, 254],
    ]);
  });

  it("keeps a byte order mark, Latin-1 and modes through a merge", async () => {
    const remote = github.addRepo("alice/merged");
    remote.commit(ODD_FILES);
    const project = await openRepo(alice, remote.repo);
    remote.commit({
      "bom.txt": "\ufeff1\ntwo\n3\n4\n5\n",
      "latin1.txt": latin1("é\nà\n3\n4\n5\n"),
      "run.sh": "#!/bin/sh\n",
      "tool.sh": { executable: "tool" },
    });
    await project.write({ "bom.txt": "\ufeff1\n2\n3\n4\nfive\n", "latin1.txt": latin1("é\n2\n3\n4\nü\n") });
    await project.git("commit", { message: "Mine" });
    expect(await project.git("pull")).toMatchObject({ merging: false, changes: [] });
    await project.run("test -x tool.sh && test ! -x run.sh");
    await project.git("push");
    expect(remote.bytes("bom.txt")).toEqual(Buffer.from("\ufeff1\ntwo\n3\n4\nfive\n"));
    expect(remote.bytes("latin1.txt")).toEqual(latin1("é\nà\n3\n4\nü\n"));
  });
});

describe("what people do to a repository", () => {
  let count = 0;
  async function opened(files, options = {}) {
    const remote = github.addRepo(`alice/habits-${++count}`);
    remote.commit(files, options);
    return { remote, project: await openRepo(alice, remote.repo) };
  }

  it("keeps a tracked env file in the repository, and out of the secrets", async () => {
    const { remote, project } = await opened({ ".env.lakebed.server": "K=placeholder\n", a: "a" });
    await alice.json("PUT", `${project.path}/secrets/K`, { value: "real" });
    remote.commit({ ".env.lakebed.server": "not a line of settings\nOTHER=1\n" });
    await project.git("pull");
    await project.run("echo b > a; git stash && git stash pop && git add -A && git commit -am Edit && git push");
    expect([remote.git("diff", "--name-only", "HEAD~", "HEAD"), (await project.get("/secrets")).names]).toEqual([
      "a",
      ["K"],
    ]);
  });

  it("pulls a moved submodule, and a file in a folder's place and back", async () => {
    const { remote, project } = await opened({ "d/x": "x" }, { before: addSubmodule });
    await project.run("mkdir -p empty/inside");
    const moved = (git) => git("update-index", "--add", "--cacheinfo", `160000,${"b".repeat(40)},vendor/library`);
    remote.commit({ d: "file", empty: "file" }, { before: moved });
    expect((await project.git("pull")).changes).toEqual([]);
    remote.commit({ d: null });
    remote.commit({ "d/y": "y" });
    await project.write({ mine: "mine" });
    await project.git("commit", { message: "#1 fixed\n\n#2 too" });
    expect((await project.git("pull")).changes).toEqual([]);
    await project.git("push");
    expect([await project.read("d/y"), remote.git("log", "-1", "--format=%B", "main^")]).toEqual([
      "y",
      "#1 fixed\n\n#2 too",
    ]);
    expect(remote.git("ls-tree", "main", "vendor/library")).toContain("b".repeat(40));
  });

  it("follows branches that are renamed on GitHub, and does not call a pull of a lost one a success", async () => {
    const { remote, project } = await opened({ a: "a" });
    remote.git("branch", "feat");
    for (const [from, to] of [
      ["feat", "feat"],
      ["feat", "feat/x"],
      ["feat/x", "feat"],
    ]) {
      remote.git("branch", "-M", from, to);
      expect((await project.git("pull")).branches.map(({ name }) => name)).toEqual([to, "main"]);
    }
    remote.git("branch", "-M", "main", "trunk");
    expect((await project.refused("pull")).message).toContain("GitHub has no branch main");
  });

  it("aborts after a conflicted file was deleted, and names a damaged .git", async () => {
    const { remote, project } = await opened({ a: "a\n" });
    remote.commit({ a: "theirs\n", n: "n" });
    await project.run("echo x > a && git checkout . && echo mine > a && mkdir v && cd v && git init && cd ..");
    await project.git("commit", { message: "Mine" });
    await project.git("pull");
    await project.run("rm a n");
    expect(await project.git("abort")).toMatchObject({ merging: false, changes: [] });
    await project.run("rm -r .git/objects");
    expect((await outcome(alice.request(`${project.path}/git`))).status).toBe(409);
  });
});

describe("limits", () => {
  /** A large commit blocks this process while workerd closes an idle connection. The second turn follows a poll. */
  const noticeClosedConnections = () => setImmediate().then(() => setImmediate());
  const many = (count: number, content: (n: number) => unknown) =>
    Object.fromEntries(Array.from({ length: count }, (_, n) => [`files/${n}`, content(n)]));

  it.each([
    ["file", { big: Buffer.alloc(10_000_001) }, "one file holds at most 10 MB"],
    ["pack", many(3, () => randomBytes(9_000_000)), "A git pack holds at most 25 MB"],
    ["bomb", many(8, (n) => Buffer.alloc(9_000_000, n)), "unpacks to at most 60 MB"],
    ["count", many(5001, String), "at most 5000 files"],
  ])("refuses a repository past the %s limit, and makes nothing", { tags: ["slow"] }, async (name, files, message) => {
    github.addRepo(`alice/${name}`).commit(files);
    await noticeClosedConnections();
    const before = await alice.json("GET", "/v1/projects");
    const refusal = await outcome(alice.requestJson("POST", "/v1/projects", { repo: `alice/${name}` }));
    expect([refusal.status < 500, refusal.message]).toEqual([true, expect.stringContaining(message)]);
    expect(await alice.json("GET", "/v1/projects")).toEqual(before);
  });

  it("takes only the newest commits of a long history, and still pulls and pushes", { tags: ["slow"] }, async () => {
    const remote = github.addRepo("alice/long");
    for (let n = 0; n < 3; n++) {
      remote.commit({ big: randomBytes(9_000_000) });
      await noticeClosedConnections();
    }
    remote.commit({ big: null, "a.txt": "a" });
    const project = await openRepo(alice, remote.repo);
    expect((await project.get("/git/log")).commits).toHaveLength(1);
    remote.commit({ "b.txt": "b" });
    await project.write({ "c.txt": "c" });
    await project.git("commit", { message: "Mine" });
    await project.git("pull");
    await project.git("push");
    remote.fsck();
    expect(remote.git("ls-tree", "--name-only", "main")).toBe("a.txt\nb.txt\nc.txt");
  });

  it("changes no file when a pull would pass a limit", async () => {
    const remote = github.addRepo("alice/grows");
    remote.commit({ "a.txt": "before" });
    const project = await openRepo(alice, remote.repo);
    const { head } = await project.status();
    remote.commit({ "a.txt": "after", "z.bin": Buffer.alloc(10_000_001) });
    expect((await project.refused("pull")).code).toBe("too_large");
    expect(await project.status()).toMatchObject({ head, changes: [], behind: 1 });
  });
});
