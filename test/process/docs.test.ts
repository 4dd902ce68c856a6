import { existsSync, globSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, it } from "vitest";
import { warmBuilder } from "../support/agent.ts";
import { movedUp } from "../support/capsules.ts";

const { owner } = await warmBuilder();
const pages = globSync(["*.md", "docs/*.md"]).map((path) => ({ path, text: readFileSync(path, "utf8") }));

it("has code samples that together make a capsule, which passes every command", async () => {
  const samples = pages.flatMap(({ text }) => [...text.matchAll(/^```tsx?(.*)\n([\s\S]*?)^```/gm)]);
  const files = Object.fromEntries(samples.map(([, path, code]) => [path.trim(), code]));
  expect(Object.keys(files), "each sample names a file of its own").toHaveLength(samples.length);
  const project = await owner.createProject();
  // The app imports lakebed/*, whose `ctx` lacks what these use.
  const needsDialect = ([, code]: [string, string]) => /"capsule\/server"|useChannel/.test(code);
  await project.write(Object.fromEntries(Object.entries(files).filter((file) => !needsDialect(file))));
  expect(await project.run("lint")).toBe("No problems found.\n");
  expect(await project.run("build && tests")).toMatch(/[1-9] passed, 0 failed, 0 skipped/);
  await project.run(/^browse .*/m.exec(readFileSync("docs/commands.md", "utf8"))[0]);

  await project.write(movedUp(files));
  expect(await project.run("lint")).toBe("No problems found.\n");
});

const anchorsIn = (path: string) =>
  [...readFileSync(path, "utf8").matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

it("links only to files and headings that exist", () => {
  const broken = pages.flatMap(({ path, text }) =>
    [...text.matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g)].flatMap(([link, file, anchor]) => {
      const target = file ? join(dirname(path), file) : path;
      return existsSync(target) && (!anchor || anchorsIn(target).includes(anchor)) ? [] : `${path}: ${link}`;
    }),
  );
  expect(broken).toEqual([]);
});
