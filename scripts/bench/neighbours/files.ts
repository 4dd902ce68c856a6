import assert from "node:assert/strict";
import { copyFileSync, globSync } from "node:fs";
import { basename, join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { Uint8ArrayReader, Uint8ArrayWriter, ZipWriter } from "@zip.js/zip.js";
import { capsuleFiles } from "../../../test/support/capsules.ts";
import { startGitHub } from "../../../test/support/github/index.ts";
import { csvRows, noteOf, notePath, notes, photos } from "../../../test/support/large-files.ts";
import { folderOf, type Project, type Rig } from "../rig.ts";
import { connect } from "../socket.ts";
import { type Action, type Scenario, SHORT_WAIT_MS } from "./scenario.ts";

type GitHub = Awaited<ReturnType<typeof startGitHub>>;

const REPO = "alice/bench";

const post = (rig: Rig, project: Project, route: string, body = {}) =>
  rig.owner.json("POST", project.path + route, body);
const get = (rig: Rig, project: Project, route: string) => rig.owner.json("GET", project.path + route);
const clone = async ({ owner }: Rig) => owner.project((await owner.json("POST", "/v1/projects", { repo: REPO })).id);

/** `prepare` is given an empty repository, to which the owner may push. */
function withGitHub(
  name: Scenario["name"],
  prepare: (rig: Rig, scale: number, remote: ReturnType<GitHub["repo"]>) => Promise<Action>,
): Scenario {
  let github: GitHub;
  return {
    name,
    maxWaitMs: SHORT_WAIT_MS,
    async settings() {
      github = await startGitHub();
      return github.hosts;
    },
    async prepare(rig, scale, cleanUp) {
      cleanUp.defer(github.stop);
      await rig.owner.json("PUT", "/v1/me/github", { token: github.oauth.issue("alice") });
      github.addRepo(REPO);
      return prepare(rig, scale, github.repo(REPO));
    },
  };
}

const clonePhotos = withGitHub(
  (scale) => `Clone ${15 * scale} MB of photos`,
  async (rig, scale, remote) => {
    remote.importCommits([photos(5 * scale, 3_000_000)]);
    return async () => {
      if (scale > 1) return assert.rejects(clone(rig), /at most 25 MB/).then(() => "Refused");
      assert.deepEqual((await get(rig, await clone(rig), "/git")).git.changes, []);
      return undefined;
    };
  },
);

const pushPhotos = withGitHub(
  (scale) => `Commit and push ${2.4 * scale} MB of photos, then pull as much`,
  async (rig, scale, remote) => {
    remote.importCommits([notes(1)]);
    const project = await clone(rig);
    await project.write(photos(3, 800_000 * scale, "mine"));
    remote.git("branch", "later");
    remote.importCommits([photos(3, 800_000 * scale, "theirs")], "later");
    return async () => {
      await post(rig, project, "/git/commit", { message: "Photos" });
      await project.run("git show --stat; git show");
      await post(rig, project, "/git/push");
      await project.run("git pull origin later");
      return undefined;
    };
  },
);

const smallFiles = withGitHub(
  (scale) => `Clone, commit, merge, push and switch ${490 * scale} small files of ${1000 * scale} commits`,
  async (rig, scale, remote) => {
    const count = 490 * scale;
    const edit = (n: number) => ({ [notePath(n % count)]: noteOf(n % count, `, edit ${n}`) });
    remote.importCommits([notes(count), ...Array.from({ length: 1000 * scale }, (_, n) => edit(n))]);
    remote.git("branch", "later");
    remote.importCommits([notes(count, ", rewritten")], "later");
    return async () => {
      const project = await clone(rig);
      await project.write({ "mine.md": "Mine" });
      await post(rig, project, "/git/commit", { message: "Mine" });
      await post(rig, project, "/git/switch", { name: "later" });
      await get(rig, project, `/git/diff?commit=${remote.git("rev-parse", "later")}`);
      await project.run("git merge main; git status; git log --oneline | tail -1");
      await post(rig, project, "/git/push");
      await post(rig, project, "/versions/1/restore");
      await post(rig, project, "/git/commit", { message: "Back" });
      await project.run("git gc");
      return undefined;
    };
  },
);

const longCsv = withGitHub(
  (scale) => `Merge, commit and compare a CSV of ${(0.9 * scale).toFixed(1)} MB, and its CRLF copy`,
  async (rig, scale, remote) => {
    const rows = csvRows(20_000 * scale);
    const files = (all: string[], end = "\n") => ({
      "all.csv": all.join("").replaceAll("\n", end),
      "some.csv": rows.slice(0, 8000).join("").replaceAll("\n", end),
    });
    remote.importCommits([files(rows)]);
    const project = await clone(rig);
    remote.importCommits([files(rows.with(10, "theirs\n").with(-10, "theirs too\n"))]);
    await project.write(files(rows.with(10_000, "mine\n")));
    return async () => {
      assert.match(await project.run("git diff"), /^\+mine$/m);
      await post(rig, project, "/git/commit", { message: "Mine" });
      assert.deepEqual((await post(rig, project, "/git/pull")).git.conflicts, []);
      await project.write(files(rows, "\r\n"));
      await get(rig, project, `/versions/${(await post(rig, project, "/versions")).id}/diff?from=1`);
      await post(rig, project, "/git/commit", { message: "CRLF" });
      await post(rig, project, "/git/push");
      return undefined;
    };
  },
);

const zips: Scenario = {
  name: (scale) => `Import, export, copy and delete a zip of ${9.6 * scale} MB and ${490 * scale} files`,
  maxWaitMs: SHORT_WAIT_MS,
  async prepare(rig, scale) {
    const zip = new ZipWriter(new Uint8ArrayWriter(), { useWebWorkers: false });
    for (const [path, bytes] of Object.entries(photos(10, 940_000 * scale)))
      await zip.add(path, new Uint8ArrayReader(bytes), { level: 0 });
    for (const [path, text] of Object.entries(notes(490 * scale - 10)))
      await zip.add(path, new Uint8ArrayReader(new TextEncoder().encode(text)));
    const bytes = await zip.close();
    return async () => {
      const project = await rig.importZip(bytes);
      const exported = await (await rig.owner.request(`${project.path}/export`)).arrayBuffer();
      assert.ok(exported.byteLength > 9_400_000 * scale);
      const copy = rig.owner.project((await post(rig, project, "/duplicate")).id);
      for (const { path } of [project, copy]) assert.ok((await rig.owner.request(path, { method: "DELETE" })).ok);
      return undefined;
    };
  },
};

/** The contents that all projects store. It reads copies, since workerd has the files open. */
function storedBytes({ dataDir }: Rig): number {
  const copy = folderOf();
  for (const path of globSync("**/*Session/*.sqlite{,-wal}", { cwd: dataDir }))
    copyFileSync(join(dataDir, path), join(copy, basename(path)));
  return globSync(join(copy, "*.sqlite")).reduce((sum, path) => {
    using database = new DatabaseSync(path);
    if (!database.prepare("SELECT 1 FROM sqlite_master WHERE name = 'blob_chunks'").get()) return sum;
    return sum + Number(database.prepare("SELECT total(length(bytes)) AS bytes FROM blob_chunks").get()?.bytes);
  }, 0);
}

const FILL = `
  mutations: {
    fill: mutation(async (ctx, rows: number, text: string) => {
      for (let n = 0; n < rows; n++) await ctx.db.t.insert({ s: text });
    }),
  },`;

/** A version keeps at most 5 MB, which is this many rows with nothing in them. */
const rowsAt = (scale: number) => Math.min(4000 * scale, 38_000);

const previewRows: Scenario = {
  name: (scale) => `One new Preview row, an edit, a version and a restore, at ${rowsAt(scale)} rows`,
  maxWaitMs: SHORT_WAIT_MS,
  async prepare(rig, scale, cleanUp) {
    const project = await rig.projectOf(capsuleFiles(`schema: { t: table({ s: string() }) },${FILL}`));
    await project.run("build");
    const visitor = await connect(new URL((await project.detail()).previewUrl, rig.origin).href);
    cleanUp.defer(visitor.close);
    const text = scale === 1 ? "x".repeat(350) : "";
    const fill = (rows: number) => visitor.must({ op: "mutation.run", name: "fill", args: [rows, text] });
    for (let rows = 0; rows < rowsAt(scale); rows += 500) await fill(500);
    const first = await post(rig, project, "/versions");
    assert.equal(first.data, "kept");
    const before = storedBytes(rig);
    return async () => {
      await fill(1);
      await project.write({ "notes.txt": "A small edit" });
      assert.equal((await post(rig, project, "/versions")).data, "kept");
      await post(rig, project, `/versions/${first.id}/restore`, { data: true });
      return `Its three versions add ${((storedBytes(rig) - before) / 1000).toFixed(0)} KB`;
    };
  },
};

export const scenarios = [clonePhotos, pushPhotos, smallFiles, longCsv, zips, previewRows];
