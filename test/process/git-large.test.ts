import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, expect, it } from "vitest";
import { LongTexts } from "../../src/workspace/git/long-texts.ts";
import { csvRows, noteOf, notePath, notes, photos } from "../support/large-files.ts";
import { startTeamBuilder } from "../support/team.ts";

const { github, signIn, openRepo } = await startTeamBuilder();
const alice = await signIn("alice");

const cwd = mkdtempSync(join(tmpdir(), "git-large-"));
afterAll(() => rmSync(cwd, { recursive: true }));

const ROWS = csvRows(8000);
const withoutTitles = (patch: string) =>
  patch
    .replace(/^(@@ .*? @@).*/gm, "$1")
    .replace(/^index .*\n/gm, "")
    .trim();

describe("a repository with large files", () => {
  it("goes through a clone, a merge, gc and a push to a new repository, byte for byte", async () => {
    const remote = github.addRepo("alice/large");
    const [theirs, mine] = [photos(1, 2_200_000), photos(1, 1_200_000, "mine")];
    const edits = Array.from({ length: 60 }, (_, n) => ({ [notePath(0)]: noteOf(0, `, edit ${n}`) }));
    remote.importCommits([{ ...theirs, ...notes(5), "a.csv": ROWS.join("") }, ...edits]);
    const project = await openRepo(alice, remote.repo);
    expect((await project.bytes("photos/0.jpg")).equals(theirs["photos/0.jpg"])).toBe(true);

    await project.write({ ...mine, "a.csv": ROWS.with(4000, "mine é\n").join("") });
    await project.git("commit", { message: "Mine" });
    const shown = await project.run("git show --format=%s; git diff --numstat HEAD~ HEAD");
    remote.importCommits([{ "a.csv": ROWS.with(5, "theirs\n").toSpliced(7000, 2).join("") }]);
    expect((await project.git("pull")).conflicts).toEqual([]);
    await project.git("push");
    remote.fsck();
    const merged = ROWS.with(4000, "mine é\n").with(5, "theirs\n").toSpliced(7000, 2).join("");
    expect(remote.bytes("a.csv").toString() === merged).toBe(true);
    expect(withoutTitles(shown)).toBe(
      withoutTitles(
        `${remote.git("show", "--format=%s", "main~")}\n${remote.git("diff", "--numstat", "main~2", "main~")}`,
      ),
    );

    await project.run("git gc");
    expect(await project.run("find .git/objects -type f | wc -l")).toMatch(/^\s*2$/m);
    await project.run("git clone /app /tmp/copy && cmp /tmp/copy/mine/0.jpg mine/0.jpg");
    expect(await project.git("save", { name: "large-again" })).toMatchObject({ changes: [], ahead: 0 });
    const again = github.repo("alice/large-again");
    again.fsck();
    expect(again.git("rev-parse", "main")).toBe(remote.git("rev-parse", "main"));
    expect(again.bytes("mine/0.jpg").equals(mine["mine/0.jpg"])).toBe(true);
  });

  it("marks a conflict in a long text, and finds it under a new name", async () => {
    const remote = github.addRepo("alice/long-conflict");
    remote.importCommits([{ "a.csv": ROWS.join("") }]);
    const project = await openRepo(alice, remote.repo);
    await project.write({ "a.csv": ROWS.with(4000, "mine\n").join("") });
    await project.git("commit", { message: "Mine" });
    remote.importCommits([{ "a.csv": ROWS.with(4000, "theirs\n").join("") }]);
    expect((await project.git("pull")).conflicts).toEqual([{ path: "a.csv", kind: "lines", resolved: false }]);
    const marked = "<<<<<<< HEAD\nmine\n=======\ntheirs\n>>>>>>> origin/main\n";
    expect((await project.read("a.csv")) === ROWS.with(4000, marked).join("")).toBe(true);
    await project.git("abort");
    expect(await project.run("mv a.csv b.csv; echo end >> b.csv; git add -A; git commit -m Moved")).toContain(
      "rename a.csv => b.csv (99%)",
    );
  });

  it("pushes versions of one file that only fit as deltas, and refuses what is past the limit", {
    tags: ["slow"],
  }, async () => {
    const remote = github.addRepo("alice/deltas");
    remote.importCommits([notes(1)]);
    const project = await openRepo(alice, remote.repo);
    const [photo] = Object.values(photos(1, 9_000_000));
    for (const n of [1, 2, 3]) {
      await project.write({ photo: photo.fill(n, n * 1_000_000, n * 1_000_000 + 10) });
      await project.git("commit", { message: `Edit ${n}` });
    }
    await project.git("push");
    remote.fsck();
    expect(remote.bytes("photo").equals(photo)).toBe(true);
    await project.write(photos(3, 8_500_000));
    await project.git("commit", { message: "More" });
    expect(await project.refused("push")).toMatchObject({
      code: "too_large",
      message: expect.stringContaining("25 MB"),
    });
  });
});

describe("long texts, against real git", () => {
  const every = (step: number, start: number) => ROWS.map((row, n) => (n % step === start ? `changed ${row}` : row));
  const repeated = ROWS.map((_, n) => `${n % 3}\n`);
  const bytes = (rows: string[]) => Buffer.from(rows.join(""));

  it.each([
    ["scattered edits", ROWS, every(10, 3)],
    ["edits whose context just meets", ROWS, ROWS.with(10, "a\n").with(17, "b\n").with(25, "c\n")],
    ["the first and last line", ROWS, ["new\n", ...ROWS.slice(1, -1), "unended"]],
    ["a lost last newline", ROWS, ROWS.with(-1, ROWS[7999].trim())],
    ["an unended text that grows", [...ROWS, "end"], [...ROWS, "end\n", "more"]],
    ["a longer line", ROWS, ROWS.with(9, `x${ROWS[9]}`).with(99, `${ROWS[99].trim()}x\n`)],
    ["a large insertion", ROWS.toSpliced(1000, 5000), ROWS.with(7, "a\n")],
    ["a moved block", ROWS, [...ROWS.slice(1000), ...ROWS.slice(0, 1000)]],
    ["CRLF", ROWS, ROWS.map((row) => row.replace("\n", "\r\n"))],
    ["no line that occurs once", repeated, repeated.with(4000, "a\n").with(4100, "b\n")],
    ["a new file", [], ROWS],
    ["an emptied file", ROWS, []],
  ])("gives git's hunks and counts for %s", async (_, before, after) => {
    writeFileSync(join(cwd, "a"), bytes(before));
    writeFileSync(join(cwd, "b"), bytes(after));
    const diff = (...flags) =>
      spawnSync("git", ["diff", "--no-index", ...flags, "a", "b"], { cwd, maxBuffer: 9e6 }).stdout.toString();
    const hunks = await new LongTexts().hunks(bytes(before), bytes(after), 3);
    expect(hunks.trim() === withoutTitles(diff().replace(/^.*?\n(?=@@)/s, ""))).toBe(true);
    const { ins, del } = await new LongTexts().count(bytes(before), bytes(after));
    expect(diff("--numstat")).toMatch(new RegExp(`^${ins}\\t${del}\\t`));
  });

  it.each([
    ["edits apart", every(10, 3), every(10, 7)],
    ["the same edit", every(100, 3), every(50, 3)],
    ["edits that touch", ROWS.with(5, "a\n"), ROWS.with(6, "b\n")],
    ["insertions at one place", ROWS.toSpliced(5, 0, "a\n").with(0, "x\n"), ROWS.toSpliced(5, 0, "b\n")],
    ["a deletion over edits", ROWS.toSpliced(100, 50), every(20, 0)],
    ["unended last lines", [...ROWS, "a"], [...ROWS, "b"]],
  ])("merges %s as git does", async (_, ours, theirs) => {
    const texts = { ours: bytes(ours), base: bytes(ROWS), theirs: bytes(theirs) };
    for (const [name, text] of Object.entries(texts)) writeFileSync(join(cwd, name), text);
    const { status } = spawnSync("git", ["merge-file", "ours", "base", "theirs"], { cwd });
    const { content, conflict } = await new LongTexts().merge(texts, { a: "ours", b: "theirs" });
    expect([conflict, Buffer.concat(content).equals(readFileSync(join(cwd, "ours")))]).toEqual([status > 0, true]);
  });
});
