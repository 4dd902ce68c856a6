import { execFileSync } from "node:child_process";
import { globSync, readFileSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { AMBIENT_DECLARATIONS, compilerOptionsFor } from "../../src/compiler/type-check.ts";
import { DECLARATIONS } from "../../src/generated/declarations.ts";
import { capsuleOf, EDITED, type Files, SIZES, testsOf, titleOf } from "./capsules.ts";
import { compare, timed } from "./measure.ts";
import { folderOf, type Rig, writeFiles } from "./rig.ts";

const run = (cwd: string, command: string, ...args: string[]) => execFileSync(command, args, { cwd, stdio: "pipe" });

/** The programs themselves, without the Node scripts that npm puts in front of them. */
const native = (pattern: string) => resolve(globSync(`node_modules/${pattern}`)[0] ?? pattern);

/** Where the baseline's server code finds `lakebed/server`: the least that runs it, on an array. */
const SERVER_STUB = `const same = (value) => value;
export const capsule = same, query = same, mutation = same, string = same, number = same;
export const table = () => ({ index: same });
`;
const VITEST_HEADER = `import { beforeEach, expect, test } from "vitest";
import app from "../server/index";
let rows = [];
beforeEach(() => { rows = []; });
const notes = {
  insert: async (row) => rows[rows.push({ ...row, id: crypto.randomUUID() }) - 1],
  withIndex: (_, range) => ({ order: () => ({ take: async (n) => range({ eq: (field, value) => rows.filter((row) => row[field] === value) }).slice(-n).reverse() }) }),
};
const call = (group) => (name, ...args) => app[group][name]({ db: { notes } }, ...args);
const guest = () => ({ query: call("queries"), mutation: call("mutations") });`;
const KIT_HEADER = `import { createTestApp, expect, test } from "lakebed/testing";
import type app from "../server/index";
const { guest } = createTestApp<typeof app>();`;

function laptopWith(files: Files): string {
  const sdk = Object.entries(DECLARATIONS).filter(([path]) => !path.startsWith("lib/"));
  const root = folderOf({
    ...files,
    ...Object.fromEntries(sdk.map(([path, text]) => [`types/${path}`, text])),
    "types/ambient.d.ts": AMBIENT_DECLARATIONS,
    "tsconfig.json": JSON.stringify({
      compilerOptions: compilerOptionsFor("./types", "."),
      files: ["types/ambient.d.ts", ...Object.keys(files)],
    }),
    "style.css": '@import "tailwindcss" source(none);\n@source "./client";\n',
    "server-stub.js": SERVER_STUB,
    "vitest.config.mjs": 'export default { resolve: { alias: { "lakebed/server": "/server-stub.js" } } };',
  });
  symlinkSync(join(tools(), "node_modules"), join(root, "node_modules"));
  return root;
}

let installed: string | undefined;

/** The baseline's own packages, installed once outside the project. */
function tools(): string {
  if (installed) return installed;
  installed = folderOf({ "package.json": readFileSync(join(import.meta.dirname, "baseline/package.json"), "utf8") });
  run(installed, "npm", "install", "--no-audit", "--no-fund", "@tailwindcss/cli@4.3.5", "vitest@5.1.2");
  return installed;
}

export async function editLintBuild(rig: Rig): Promise<void> {
  const [tsc, esbuild] = [native("@typescript/typescript-*/lib/tsc"), native("@esbuild/*/bin/esbuild")];
  for (const size of SIZES) {
    const [project, laptop] = [await rig.projectOf(capsuleOf(size)), laptopWith(capsuleOf(size))];
    await compare({
      work: `Edit, then \`lint && build\`, ${size} files`,
      target: 0.25,
      rounds: 30,
      warmUps: 10,
      ours: (round) =>
        timed(async () => {
          await project.write({ [EDITED]: titleOf(size * 10 + round) });
          await project.run("lint && build");
        }),
      baseline: (round) =>
        timed(() => {
          writeFiles(laptop, { [EDITED]: titleOf(size * 10 + round) });
          run(laptop, tsc);
          const flags = [
            "--bundle",
            "--format=esm",
            "--packages=external",
            "--tsconfig-raw={}",
            "--jsx=automatic",
            "--outdir=out",
          ];
          run(laptop, esbuild, "server/index.ts", "client/index.tsx", ...flags);
          run(laptop, "node_modules/.bin/tailwindcss", "--input", "style.css", "--output", "out/style.css");
        }),
    });
  }
}

export async function serverTests(rig: Rig): Promise<void> {
  const path = "tests/notes.test.ts";
  for (const size of SIZES) {
    const [project, laptop] = [await rig.projectOf(capsuleOf(size)), laptopWith(capsuleOf(size))];
    await compare({
      work: `\`tests\`, 20 server tests, ${size} files`,
      target: 0.2,
      rounds: 15,
      warmUps: 3,
      async ours(round) {
        await project.write({ [path]: testsOf(KIT_HEADER, round) });
        return timed(async () => {
          if (!(await project.run("tests")).includes("20 passed")) throw new Error("Not all 20 tests ran");
        });
      },
      baseline(round) {
        writeFiles(laptop, { [path]: testsOf(VITEST_HEADER, round) });
        return timed(() => run(laptop, "node_modules/.bin/vitest", "run"));
      },
    });
  }
}
