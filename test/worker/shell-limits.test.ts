import { beforeAll, expect, it, vi } from "vitest";
import { owner } from "../support/worker.ts";

const LINE = "a".repeat(5000);
const PICTURE = new Uint8Array(5_000_000).map((_, index) => 128 + (index % 64));

let project: Awaited<ReturnType<typeof owner.createProject>>;
beforeAll(async () => {
  project = await owner.createProject({
    files: { line: `${LINE}\n`, [LINE.slice(0, 200)]: "", "a.json": '{"a":1}\n' },
  });
});

it.each([
  ["grep -cE '(a+)+b' line", "0\n"],
  ["grep -cP '^(a|aa)*b' line", "0\n"],
  ["rg -c --include-zero '.*.*.*b' line", "0\n"],
  ["sed -E 's/(a*)*b/x/; s/(a|aa)+$/y/' line", "y\n"],
  ["awk '/(a*)*b/ { n++ } END { print n + 0 }' line", "0\n"],
  [`jq -R 'test("(a+)+b")' line`, "false\n"],
  ["find . -name '*a*a*a*a*a*a*a*a*a*b'", ""],
])("answers `%s`, on which backtracking alone would never end", async (command, stdout) => {
  expect(await project.exec(command)).toMatchObject({ stdout, stderr: "" });
});

it.each(["sed ':a;ba' line", "awk 'BEGIN { while (1) n++ }'", "jq -n 'range(infinite)'"])(
  "lets a request in to interrupt `%s`",
  async (endless) => {
    const id = crypto.randomUUID();
    const result = owner.json("POST", `${project.path}/exec`, { id, command: `touch /tmp/reached; ${endless}` });
    await vi.waitFor(() => project.run("rm /tmp/reached"), { timeout: 20_000 });
    await owner.json("POST", `${project.path}/exec/${id}/interrupt`);
    expect(await result).toEqual({ stdout: "", stderr: "", exitCode: 130 });
  },
);

it.each(["sed -i '/a/{:a;ba}; s/^/x/'", "awk -i inplace '{ while (/a/) n++; print 1 }'"])(
  "changes no file when `%s` is interrupted at the second",
  async (edit) => {
    await project.write({ first: "b\n" });
    const id = crypto.randomUUID();
    const result = owner.json("POST", `${project.path}/exec`, {
      id,
      command: `touch /tmp/reached; ${edit} first line`,
    });
    await vi.waitFor(() => project.run("rm /tmp/reached"), { timeout: 20_000 });
    await owner.json("POST", `${project.path}/exec/${id}/interrupt`);
    expect(await result).toMatchObject({ exitCode: 130 });
    expect(await project.run("cat first line")).toBe(`b\n${LINE}\n`);
  },
);

it.each([
  "sed ':a;ba' line",
  "awk 'BEGIN { while (1) n++ }'",
  "awk 'BEGIN { while (1) a[n++] }'",
  "jq -n '[range(infinite)]'",
])("ends `%s` by itself", { tags: ["slow"] }, async (endless) => {
  expect(await project.exec(endless)).toEqual({
    stdout: "",
    stderr: expect.stringContaining("not supported"),
    exitCode: 2,
  });
});

it("passes a large file that is not text through a pipe", { tags: ["slow"] }, async () => {
  await project.write({ picture: PICTURE });
  expect(await project.run("cat picture | wc -c")).toBe(`${PICTURE.length}\n`);
});

it.each([
  ["rg --json a a.json", '"type":"match"'],
  ["jq -nc --arg a 1 '$ARGS.positional' --args b", '["b"]'],
  ["jq -nc '0 | gmtime'", "[1970,"],
  ["echo café | tr é e", "cafe\n"],
])("still runs `%s` as released, with a warning", async (command, printed) => {
  expect(await project.exec(command)).toMatchObject({
    stdout: expect.stringContaining(printed),
    stderr: expect.stringContaining("may not be the real"),
  });
});
