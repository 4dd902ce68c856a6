import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { type BuildStep, writeGenerated } from "./step.ts";

const FONT_URL = /url\("\.\/fonts\/(([a-z-]+)-latin-[\w-]+\.woff2)"\)/g;

function readFolder(root: string): Record<string, string> {
  return Object.fromEntries(
    readdirSync(root, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map(({ parentPath, name }) => join(parentPath, name))
      .map((path) => [relative(root, path).replaceAll(sep, "/"), readFileSync(path, "utf8")]),
  );
}

/** Each font that a sheet names, with its licence, from the Fontsource package that has a file of that name. In base64. */
function fontsOf(sheet: string): Record<string, string> {
  return Object.fromEntries(
    [...sheet.matchAll(FONT_URL)].flatMap(([, file = "", family = ""]) => {
      const root = ["@fontsource-variable", "@fontsource"]
        .map((scope) => join("node_modules", scope, family))
        .find((folder) => existsSync(join(folder, "files", file)));
      if (!root) throw new Error(`No installed Fontsource package has ${file}`);
      return [
        [`client/fonts/${file}`, readFileSync(join(root, "files", file), "base64")],
        [`client/fonts/${family}-LICENSE.txt`, readFileSync(join(root, "LICENSE"), "base64")],
      ];
    }),
  );
}

/** A starter's title and description are the heading and the first paragraph of its README. */
function readStarter(id: string) {
  const root = join("examples", id);
  const files = readFolder(root);
  const [heading, paragraph] = files["README.md"]?.split(/\r?\n\r?\n/) ?? [];
  if (!heading?.startsWith("# ") || !paragraph) throw new Error(`${root}/README.md needs a heading and a paragraph`);
  const isPortable = !files["server/index.ts"]?.includes('"capsule/server"');
  return { id, title: heading.slice(2).trim(), description: paragraph.replace(/\s+/g, " ").trim(), isPortable, files };
}

export const starters: BuildStep = {
  name: "starters",
  inputs: ["examples/**", "examples/*/.*", "kit/**", "scripts/build/starters.ts"],
  outputs: ["src/generated/starters.ts", "src/generated/starter-files.ts"],
  async run() {
    const all = readdirSync("examples").sort().map(readStarter);
    writeGenerated("starters", {
      STARTERS: {
        type: "{ id: string; title: string; description: string; isPortable: boolean }[]",
        value: all.map(({ files: _, ...starter }) => starter),
      },
    });
    const byId = (pick: (files: Record<string, string>) => Record<string, string>) => ({
      type: "Record<string, Record<string, string>>",
      value: Object.fromEntries(all.map(({ id, files }) => [id, pick(files)])),
    });
    writeGenerated("starter-files", {
      KIT_FILES: { type: "Record<string, string>", value: readFolder("kit") },
      OWN_FILES: byId((files) => files),
      FONT_FILES: byId((files) => fontsOf(files["client/styles.css"] ?? "")),
    });
  },
};
