// An app that is written against a released SDK must pass `lint` in every later release, in either dialect.
import { globSync, readFileSync } from "node:fs";
import ts from "typescript-isolate";
import { expect, it } from "vitest";
import { AMBIENT_DECLARATIONS, compilerOptionsFor, DIALECT_DECLARATIONS } from "../../src/compiler/type-check.ts";
import { DECLARATIONS } from "../../src/generated/declarations.ts";
import { narrowings } from "../support/narrowing.ts";

const FIXTURES = "test/released/0.1.0";
const USES = readFileSync(`${FIXTURES}/sdk-uses.ts`, "utf8");
const RELEASED = Object.fromEntries(
  globSync("**/*.d.ts", { cwd: `${FIXTURES}/declarations` }).map((path) => [
    path.replaceAll("\\", "/"),
    readFileSync(`${FIXTURES}/declarations/${path}`, "utf8"),
  ]),
);
const ENTRIES = ["server", "client", "testing", "database"];

const isLibrary = (file: string) => /^\/types\/(?:lib|preact)\//.test(file);
const libraries = new Map<string, ts.SourceFile>();

/** Both SDKs in one program, since only then can the checker relate their types. */
function breaks(dialect: "lakebed" | "capsule", released = RELEASED): string[] {
  const oldName = (entry: string) => `/old/sdk/${entry === "database" ? "server/database" : `${entry}/index`}.d.ts`;
  const name = (entry: string) => `${entry === "database" ? "lakebed" : dialect}/${entry}`;
  const uses = (rename: typeof name) => USES.replace(/"lakebed\/(\w+)"/g, (_, entry) => `"${rename(entry)}"`);
  const own = {
    "/app/old.ts": uses((entry) => oldName(entry).replace(".d.ts", "")),
    "/app/now.ts": uses(name),
    ...Object.fromEntries(ENTRIES.map((entry) => [`/app/${entry}.ts`, `export * from "${name(entry)}";`])),
  };
  const files = new Map([
    ...Object.entries({ ...own, "/types/ambient.d.ts": AMBIENT_DECLARATIONS }),
    ...Object.entries(DECLARATIONS).map(([path, text]) => [`/types/${path}`, text]),
    ...Object.entries(released).map(([path, text]) => [`/old/${path}`, text]),
  ]);
  const host = {
    ...ts.createCompilerHost({}),
    readFile: (file) => files.get(file),
    fileExists: (file) => files.has(file),
    directoryExists: undefined,
    getDefaultLibLocation: () => "/types/lib",
    getSourceFile(file, options) {
      // Private members would make a class unlike its own copy.
      const text = files.get(file)?.replace(/^ *(?:#private;|private .*)$/gm, "");
      const parsed = libraries.get(file) ?? (text === undefined ? text : ts.createSourceFile(file, text, options));
      if (isLibrary(file)) libraries.set(file, parsed);
      return parsed;
    },
  };
  const { options } = ts.convertCompilerOptionsFromJson(compilerOptionsFor("/types", "/app", dialect), "/");
  const ambient = ["ambient.d.ts", ...DIALECT_DECLARATIONS[dialect]].map((path) => `/types/${path}`);
  const program = ts.createProgram([...ambient, ...Object.keys(own)], options, host);
  const errors = Object.keys(own).flatMap((file) => program.getSemanticDiagnostics(program.getSourceFile(file)));
  return [
    ...errors.map((error) => ts.formatDiagnostic(error, host)),
    ...ENTRIES.flatMap((entry) => narrowings(program, oldName(entry), `/app/${entry}.ts`, isLibrary)),
    ...narrowings(program, "/app/old.ts", "/app/now.ts", isLibrary),
  ];
}

it("keeps in lakebed/* all that 0.1.0 declared", () => {
  expect(breaks("lakebed")).toEqual([]);
});

it("keeps it in capsule/* too, which has one more way to sign in", () => {
  const gainsEmail = '.provider: was "guest" | "google" | null, and is "email" | "guest" | "google" | null';
  expect(breaks("capsule").filter((found) => !found.endsWith(gainsEmail))).toEqual([]);
});

/** Each makes the release promise more than it did, which is what a break in today's SDK would look like. */
const PROMISES = [
  ["server/responses", "export declare const json", "export declare const xml: 1; $&", /^xml: is gone/],
  ["server/auth", "picture?: string;", "$& locale?: string;", /^AuthFields.locale: is gone/],
  ["server/auth", "userId: string | null;", "userId: string;", /^AuthFields.userId: was string,/],
  ["server/capsule", "has(name: string)", "has(name: string | number)", /^EndpointHeaders.has\(argument 1\): was/],
  ["server/schema", "(refTable: string)", "(refTable?: string)", /^id\(\): needs more arguments/],
  ["server/database", "numItems: number;", "", /paginate\(argument 1\).numItems: is now required/],
  ["server/database", "Promise<Row | null>", "Promise<Row>", /^Types.table.withIndex\(\).first\(\): was/],
  ["client/storage", "url: (key: string)", "url: (key: string, width?: number)", /^storage.url\(\): takes fewer/],
  ["testing/matchers", "toBeNaN:", "toBeOdd: (actual: unknown) => boolean; $&", /^expect\(\).toBeOdd: is gone/],
] as const;

it("notices each way in which a declaration can go or narrow", () => {
  const promised = { ...RELEASED };
  for (const [file, from, to] of PROMISES)
    promised[`sdk/${file}.d.ts`] = promised[`sdk/${file}.d.ts`].replace(from, to);
  const found = breaks("capsule", promised);
  for (const [, , , problem] of PROMISES) expect(found).toContainEqual(expect.stringMatching(problem));
});
