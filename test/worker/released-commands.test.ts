import { expect, it } from "vitest";
import released from "../released/0.1.0/commands.json";
import { todoFiles } from "../support/capsules.ts";
import { owner } from "../support/worker.ts";

const kindOf = (value) => (value === null ? "null" : Array.isArray(value) ? "array" : typeof value);

// The fixture was recorded by running these lines, on these files, in release 0.1.0.
it("gives each released command line its exit code and its members of --json", async () => {
  const files = todoFiles({ "tests/a.test.ts": 'it("adds", () => expect(1 + 1).toBe(2));\n' });
  const project = await owner.createProject({ files });
  const given = [];
  for (const { line } of released.shell) {
    const { stdout, exitCode } = await project.exec(`${line} --json`);
    const members = Object.entries(JSON.parse(stdout)).map(([name, value]) => [name, kindOf(value)]);
    given.push({ line, exitCode, members: Object.fromEntries(members) });
  }
  expect(given).toMatchObject(released.shell);
});
