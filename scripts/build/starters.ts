import { readdirSync, readFileSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { type BuildStep, writeGenerated } from "./step.ts";

/** A starter's title and description are the heading and the first paragraph of its README. */
function readStarter(id: string) {
  const root = join("examples", id);
  const files = Object.fromEntries(
    readdirSync(root, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map(({ parentPath, name }) => join(parentPath, name))
      .map((path) => [relative(root, path).replaceAll(sep, "/"), readFileSync(path, "utf8")]),
  );
  const [heading, paragraph] = files["README.md"]?.split(/\r?\n\r?\n/) ?? [];
  if (!heading?.startsWith("# ") || !paragraph) throw new Error(`${root}/README.md needs a heading and a paragraph`);
  return { id, title: heading.slice(2).trim(), description: paragraph.replace(/\s+/g, " ").trim(), files };
}

export const starters: BuildStep = {
  name: "starters",
  inputs: ["examples/**", "examples/*/.*", "scripts/build/starters.ts"],
  outputs: ["src/generated/starters.ts"],
  async run() {
    writeGenerated("starters", {
      STARTERS: {
        type: "{ id: string; title: string; description: string; files: Record<string, string> }[]",
        value: readdirSync("examples").sort().map(readStarter),
      },
    });
  },
};
