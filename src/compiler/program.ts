// A capsule as TypeScript's program, parsed and bound a file at a time.
import * as ts from "typescript-isolate";
import { DECLARATIONS } from "../generated/declarations.ts";
import { type Pace, pause } from "../lib/pace.ts";
import { reading } from "./meter.ts";
import { AMBIENT_DECLARATIONS, compilerOptionsFor, DIALECT_DECLARATIONS, type TypeCheckInput } from "./type-check.ts";

export const APP = "/app/";
const SDK = "/types";
const AMBIENT = `${SDK}/ambient.d.ts`;
const JSDOC = ts.JSDocParsingMode.ParseForTypeErrors;

/** Parsing, and binding too. */
const CHARACTERS_PER_MS = 5000;

/** By file name. */
export type Parsed = Map<string, ts.SourceFile>;

export const isOwn = ({ fileName }: ts.SourceFile): boolean => fileName.startsWith(APP);

export class NestedTooDeeply extends Error {
  readonly path: string;

  constructor(fileName: string) {
    super(`${fileName} is nested too deeply`);
    this.path = fileName.slice(APP.length);
  }
}

function readingFile<T>(fileName: string, text: string, read: () => T): T {
  try {
    return reading(text, read);
  } catch (error) {
    throw error instanceof RangeError && fileName.startsWith(APP) ? new NestedTooDeeply(fileName) : error;
  }
}

const libraryText = (name: string) =>
  name === AMBIENT ? AMBIENT_DECLARATIONS : DECLARATIONS[name.replace(`${SDK}/`, "")];

const STANDARD_LIBRARIES = Object.keys(DECLARATIONS)
  .filter((path) => path.startsWith("lib/"))
  .map((path) => `${SDK}/${path}`);

/** A program keeps its host, so this holds no earlier program. */
function hostFor({ files }: TypeCheckInput, parsed: Parsed, libraries: Parsed): ts.CompilerHost {
  // An import need not spell an accent as the file's name does.
  const own = new Map([...files].map(([path, file]) => [(APP + path).normalize(), file]));
  const ownFile = (name: string) => own.get(name.normalize());
  const readFile = (name: string) => ownFile(name)?.text ?? libraryText(name);
  return {
    readFile,
    fileExists: (name) => readFile(name) !== undefined,
    getSourceFile(name, options) {
      const text = readFile(name);
      if (text === undefined) return undefined;
      const version = ownFile(name)?.version ?? "library";
      const cache = ownFile(name) ? parsed : libraries;
      if (cache.get(name)?.version !== version) {
        const file = readingFile(name, text, () => ts.createSourceFile(name, text, options));
        cache.set(name, Object.assign(file, { version }));
      }
      return cache.get(name);
    },
    jsDocParsingMode: JSDOC,
    getDefaultLibFileName: () => `${SDK}/lib/lib.d.ts`,
    getCurrentDirectory: () => APP,
    getCanonicalFileName: (name) => name.normalize(),
    useCaseSensitiveFileNames: () => true,
    getNewLine: () => "\n",
    writeFile() {},
  };
}

/** The files that are known to belong to the program before TypeScript has followed any import. */
export const pathsOf = ({ roots, imported = [], files }: TypeCheckInput): string[] =>
  [...new Set([...roots, ...imported])].filter((path) => files.has(path));

/** Adds to `libraries` what they lack. It throws `NestedTooDeeply`. */
export async function programOf(
  input: TypeCheckInput,
  libraries: Parsed,
  earlier: ts.Program | undefined,
  pace: Pace,
): Promise<ts.Program> {
  const { root, dialect } = input;
  const { options } = ts.convertCompilerOptionsFromJson(
    compilerOptionsFor(SDK, (APP + root).slice(0, -1), dialect),
    APP,
  );
  const parsed: Parsed = new Map();
  for (const file of earlier?.getSourceFiles() ?? []) if (isOwn(file)) parsed.set(file.fileName, file);
  const host = hostFor(input, parsed, libraries);

  // Left to itself, `createProgram` would parse all of them in one go, and the checker would bind them so.
  const setExternalModuleIndicator = ts.getSetExternalModuleIndicator(options);
  for (const name of [...STANDARD_LIBRARIES, ...pathsOf(input).map((path) => APP + path)]) {
    const known = parsed.get(name) ?? libraries.get(name);
    const file = host.getSourceFile(name, {
      languageVersion: options.target ?? ts.ScriptTarget.Latest,
      impliedNodeFormat: known?.impliedNodeFormat ?? ts.getImpliedNodeFormatForFile(name, undefined, host, options),
      setExternalModuleIndicator,
      jsDocParsingMode: JSDOC,
    });
    if (file && file !== known) await pace.spend(file.text.length / CHARACTERS_PER_MS);
  }

  const roots = [
    AMBIENT,
    ...DIALECT_DECLARATIONS[dialect].map((path) => `${SDK}/${path}`),
    ...input.roots.map((path) => APP + path),
  ];
  const program = ts.createProgram(roots, options, host, earlier);
  parsed.clear();
  if (!earlier) await pause();
  for (const file of program.getSourceFiles()) {
    if (Reflect.get(file, "locals")) continue;
    readingFile(file.fileName, file.text, () => ts.bindSourceFile(file, options));
    await pace.spend(file.text.length / CHARACTERS_PER_MS);
  }
  return program;
}
