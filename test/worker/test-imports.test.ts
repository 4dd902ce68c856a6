import { expect, it } from "vitest";
import { capsuleFiles } from "../support/capsules.ts";
import { owner } from "../support/worker.ts";

const PACKAGE_JSON = '{ "devDependencies": { "lakebed": "*", "@playwright/test": "*" } }';

const importing = (...specifiers: string[]) =>
  owner.createProject({
    files: capsuleFiles("", {
      "package.json": PACKAGE_JSON,
      "a.test.ts": specifiers.map((specifier) => `import "${specifier}";`).join("\n"),
    }),
  });

it.each([["lakebed/test"], ["vitets"], ["lakebed/test", "node:fs"], ["./gone", "node:fs"]])(
  "fails a test that imports %s",
  async (...specifiers) => {
    const project = await importing(...specifiers);
    const stdout = expect.stringMatching(`a.test.ts:1:8: (Cannot find|The package) "${specifiers[0]}"`);
    for (const command of ["lint", "tests", "deploy"])
      expect(await project.exec(command)).toMatchObject({ exitCode: 1, stdout });
  },
);

it("skips a test that imports Node's modules or a package that npm would install, and a deploy says so", async () => {
  const project = await importing("node:test", "assert/strict", "@playwright/test/reporter");
  expect(await project.run("lint && tests")).toContain("0 passed, 0 failed, 1 skipped");
  expect(await project.run("deploy")).toMatch(
    /^These tests were skipped, so they have not passed: a.test.ts \(It needs Node/,
  );
});
