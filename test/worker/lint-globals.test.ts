import { expect, it } from "vitest";
import { SERVER_GLOBALS, SERVER_MEMBERS } from "../../src/compiler/server-globals.ts";
import { capsuleFiles, movedUp } from "../support/capsules.ts";
import { previewOf } from "../support/socket.ts";
import { owner } from "../support/worker.ts";

it("knows exactly the globals that a real server has", async () => {
  const names = `query((_ctx, path: string) =>
    Object.getOwnPropertyNames(path.split(".").reduce((owner, name) => owner[name], globalThis)))`;
  const { socket } = await previewOf(capsuleFiles(`queries: { names: ${names} }`));
  for (const [path, members] of [["globalThis", SERVER_GLOBALS], ...SERVER_MEMBERS]) {
    const real = (await socket.query("names", path)).filter((name) => !name.startsWith("__"));
    expect(members.toSorted(), path).toEqual(real.sort());
  }
});

const MISSING = [
  "document.title",
  "window.innerWidth",
  'localStorage.getItem("a")',
  "status",
  'new WebSocket("wss://other.test")',
  'new Intl.Locale("en")',
  "crypto.subtle.wrapKey",
];
const PRESENT = [
  'new URL("https://other.test")',
  "crypto.subtle.digest",
  "(document: string) => document",
  "({ window: 1 }).window",
  "null as HTMLElement | null",
  'typeof navigator !== "undefined" && navigator.language',
  "class location { a = location; b() { try {} catch (name) { return [name, arguments]; } } }",
];
const lines = (uses: string[]) => uses.map((use, index) => `export const use${index} = () => ${use};`).join("\n");

const FILES = capsuleFiles(
  "",
  {
    "server/missing.ts": lines([...MISSING, "nowhere"]),
    "server/present.ts": lines(PRESENT),
    "shared/both.ts": lines(["document.title"]),
    "shared/guarded.ts": lines(['typeof window === "undefined" ? 0 : localStorage.length']),
    "client/index.tsx": `import "../shared/both";\n${lines(MISSING)}\nexport const App = () => null;`,
  },
  'import "./missing"; import "./present"; import "../shared/both"; import "../shared/guarded";',
);

it.each([
  ["lakebed", FILES, "warning"],
  ["capsule", movedUp(FILES), "error"],
])("finds what a %s/* server lacks", async (_, files, severity) => {
  const { diagnostics } = JSON.parse((await (await owner.createProject({ files })).exec("lint --json")).stdout);
  expect(diagnostics.map(({ path, line, severity, code }) => `${path}:${line} ${severity} ${code}`)).toEqual([
    ...MISSING.map((_, index) => `server/missing.ts:${index + 1} ${severity} global`),
    `server/missing.ts:${MISSING.length + 1} error TS2304`,
    "shared/both.ts:1 warning global",
  ]);
  expect(diagnostics[0].message).toContain("The server has no document");
});
