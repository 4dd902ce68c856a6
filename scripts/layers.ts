import { globSync, readFileSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import ts from "typescript-isolate";

/** The folders of src/, top row first. A folder imports only from rows below its own. */
const ROWS = [
  ["index.ts", "routes"],
  ["account", "session", "host"],
  ["agent"],
  ["shell"],
  ["operations"],
  ["deploy", "github", "images", "stripe"],
  ["checks"],
  ["compiler", "packages", "runtime", "workspace"],
  ["auth", "services"],
  ["database"],
  ["csv", "sandbox", "storage"],
  ["http"],
  ["protocol"],
  ["lib"],
];

/** These run outside the Worker and share only the last three rows with it. */
const ELSEWHERE = ["ui", "sdk", "cli"];
const SHARED = ROWS.slice(-3).flat();

function mayImport(from: string, to: string): boolean {
  if (from === to || to === "generated" || (from === "index.ts" && to === "routes")) return true;
  if (ELSEWHERE.includes(from)) return SHARED.includes(to);
  const row = (folder: string) => ROWS.findIndex((folders) => folders.includes(folder));
  return row(from) >= 0 && row(to) > row(from);
}

/** A schema is built as its module loads, so in a circle one of them would find another still undefined. */
function circlesIn(folder: string): string[] {
  const [circles, seen] = [[] as string[], new Set<string>()];
  function follow(file: string, trail: string[]): void {
    if (trail.includes(file)) {
      const names = [...trail.slice(trail.indexOf(file)), file].map((each) => relative(folder, each));
      circles.push(`${file}:1:1: imports run in a circle: ${names.join(" > ")}`);
    }
    if (seen.has(file) || !files.includes(file)) return;
    seen.add(file);
    for (const { fileName } of ts.preProcessFile(readFileSync(file, "utf8")).importedFiles)
      follow(join(dirname(file), fileName), [...trail, file]);
  }
  const files = globSync("**/*.ts", { cwd: folder })
    .sort()
    .map((name) => join(folder, name));
  for (const file of files) follow(file, []);
  return circles;
}

/** One `path:line:column: message` for each import against the folder order, and each circle of imports in protocol/. */
export const layerViolations = (src: string): string[] => [...againstOrder(src), ...circlesIn(join(src, "protocol"))];

function againstOrder(src: string): string[] {
  const folderOf = (path: string) => relative(src, path).split(sep)[0] ?? "";
  return globSync("**/*.{ts,tsx}", { cwd: src, exclude: ["generated/**"] }).flatMap((name) => {
    const file = join(src, name);
    const from = folderOf(file);
    if (![...ROWS.flat(), ...ELSEWHERE].includes(from)) {
      return [`${file}:1:1: ${from} has no place in the folder order of scripts/layers.ts`];
    }
    const text = readFileSync(file, "utf8");
    return ts.preProcessFile(text).importedFiles.flatMap(({ fileName, pos }) => {
      const to = folderOf(join(dirname(file), fileName));
      if (!fileName.startsWith(".") || fileName.endsWith("/package.json") || mayImport(from, to)) return [];
      const lines = text.slice(0, pos).split("\n");
      return [`${file}:${lines.length}:${(lines.at(-1)?.length ?? 0) + 1}: ${from} may not import from ${to}`];
    });
  });
}
