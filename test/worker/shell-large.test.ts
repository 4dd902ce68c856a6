// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are the shell's expansions.
import { beforeAll, expect, it, vi } from "vitest";
import { useFrozenClock } from "../support/frozen-clock/worker.ts";
import { csvOf } from "../support/shell/large-files.ts";
import { owner } from "../support/worker.ts";

useFrozenClock();

const CSV = csvOf(362_000);
const ROWS = CSV.split("\n").slice(0, -1);

let project: Awaited<ReturnType<typeof owner.createProject>>;
beforeAll(async () => {
  project = await owner.createProject({ files: { "lf.csv": CSV, "crlf.csv": CSV.replaceAll("\n", "\r\n") } });
});

it("compares a file with its CRLF copy", async () => {
  const marked = (mark: string, end: string) => ROWS.map((row) => mark + row + end).join("");
  const stdout = `1,${ROWS.length}c1,${ROWS.length}\n${marked("< ", "\n")}---\n${marked("> ", "\r\n")}`;
  expect(await project.exec("diff lf.csv crlf.csv")).toEqual({ stdout, stderr: "", exitCode: 1 });
  await project.run("diff --strip-trailing-cr lf.csv crlf.csv");
});

it.each([1500, 26_000])("gives a diff of %i shuffled lines that turns one file into the other", async (count) => {
  await project.run(`seq ${count} > a; rev a | sort | rev > b`);
  const { stdout, stderr } = await project.exec("diff -U 100000 a b");
  const lines = stdout.split(/(?<=\n)/).slice(3);
  const without = (mark: string) => lines.flatMap((line) => (line.startsWith(mark) ? [] : line.slice(1))).join("");
  expect(stderr).toBe("");
  expect(without("+")).toBe(await project.read("a"));
  expect(without("-")).toBe(await project.read("b"));
});

it.each([
  ["echo {1..100000} | wc -w", "100000\n"],
  ["echo {1..300}-{1..300} {a..z}{1..2000} | wc -w", "142000\n"],
  ["for i in 1 2 3 4 5 6; do echo {1..10000}; done | wc -w", "60000\n"],
  ["seq 100000 | tail -1", "100000\n"],
  ["yes | head -50000 | wc -l", "50000\n"],
  ["seq 30000 | xargs echo | wc -lw", "      2   30000\n"],
])("gives all of `%s`", async (command, stdout) => {
  expect(await project.exec(command)).toEqual({ stdout, stderr: "", exitCode: 0 });
});

it.each([
  ["echo {1..100000000}", "more than 100000 words"],
  ["echo {100001..1}", "more than 100000 words"],
  ["echo {1..1000}{1..1000}", "more than 100000 words"],
  ["echo {{1..60000},{1..60000}}", "more than 100000 words"],
  ["(text=$(cat lf.csv); echo {1..1000}$text)", "string length limit"],
  ['(text=$(cat lf.csv); list=(a "$text"); echo "${list[@]//,/$text}")', "string length limit"],
  ['(text=$(cat lf.csv); for i in {1..200}; do list+=("$text"); done)', "variables hold more than 40 MB"],
  ["cat lf.csv lf.csv lf.csv | column -t", "more than 1 MB"],
])("says that `%s` is too much", async (command, reason) => {
  const { stdout, stderr, exitCode } = await project.exec(command);
  expect({ stdout, stderr }).toEqual({ stdout: "", stderr: expect.stringContaining(reason) });
  expect(exitCode).toBeGreaterThan(1);
});

it("translates characters outside ASCII in a large text", async () => {
  const text = "yes 'éé—😀😀 ß' | head -80000";
  expect(await project.run(`${text} | tr 'é😀' 'e🙂' | uniq -c`)).toBe("  80000 ee—🙂🙂 ß\n");
  expect(await project.run(`${text} | tr -cs 'à-ÿ\\n' _ | uniq -c`)).toBe("  80000 éé_\n");
});

it("runs a rare form of rg beside a large picture, unless it would search that too", async () => {
  await project.run("mkdir found; echo needle > found/a.txt; { printf 'needle\\0'; seq 200000; } > found/photo.jpg");
  expect(await project.run("rg -o -A1 needle found")).toMatch(/^found\/a.txt:(?:1:)?needle\n$/);
  expect((await project.exec("rg -o -a -A1 needle found")).stderr).toContain("more than 1 MB");
});

it("says when `yes` has stopped before its reader", async () => {
  expect(await project.exec("yes | wc -l")).toMatchObject({ stderr: expect.stringContaining("stopped after 100000") });
});

it("counts output only while it is held, and cuts it only where `head` would", async () => {
  const stdout = await project.run(`for i in {1..45}; do cat lf.csv > /dev/null; text=$(cat lf.csv); done; unset text
    files=$(yes lf.csv | head -45); cat $files | head -1`);
  expect(stdout).toBe(`${ROWS[0]}\n`);
  expect(await project.exec("cat $files | tail -1")).toMatchObject({
    stdout: "",
    stderr: expect.stringContaining("more than 14 MB of output"),
  });
});

it.each([
  ["arithmetic", "a=1; for i in {1..40}; do eval \"v$i='${last:-a} + ${last:-a}'\"; last=v$i; done; echo $(($last))"],
  ["a pattern on one line", `tr -d '\\n' < lf.csv | grep -c '\\(.*\\)\\(.*\\)\\2\\1q'`],
  ["a filter with no output", "jq -n 'reduce range(infinite) as $n (0; . + 1)'"],
  ["builtins alone", "text=$(cat lf.csv); while :; do [[ $text == *q*q ]]; done"],
])("lets a request in to interrupt %s", async (_, endless) => {
  const id = crypto.randomUUID();
  const result = owner.json("POST", `${project.path}/exec`, { id, command: `touch /tmp/reached; (${endless})` });
  await vi.waitUntil(async () => (await project.exec("rm /tmp/reached")).exitCode === 0, { timeout: 20_000 });
  await owner.json("POST", `${project.path}/exec/${id}/interrupt`);
  expect(await result).toEqual({ stdout: "", stderr: "", exitCode: 130 });
});
