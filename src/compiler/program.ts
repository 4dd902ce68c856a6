// A capsule as TypeScript's program, parsed and bound a file at a time.
import * as ts from "typescript-isolate";
import { DECLARATIONS } from "../generated/declarations.ts";
import type { Pace } from "../lib/pace.ts";
import { reading } from "./meter.ts";
import { outlineOf } from "./outline.ts";
import { AMBIENT_DECLARATIONS, compilerOptionsFor, DIALECT_DECLARATIONS, type TypeCheckInput } from "./type-check.ts";

export const APP = "/app/";
const SDK = "/types";
const AMBIENT = `${SDK}/ambient.d.ts`;
const PACKAGES = `${SDK}/packages/`;
const JSDOC = ts.JSDocParsingMode.ParseForTypeErrors;

/** Parsing, and binding too. */
const CHARACTERS_PER_MS = 5000;

/** A file's tree, with its symbols. */
const BYTES_PER_NODE = 120;
const BYTES_PER_CHARACTER = 26;
const BYTES_PER_DECLARED_CHARACTER = 21;
/** An app with more source than this is checked in batches, against outlines of its other files. */
const MAX_WHOLE_CHARACTERS = 400_000;
const BATCH_CHARACTERS = 150_000;

/** By file name. */
export type Parsed = Map<string, ts.SourceFile>;

type ParseOptions = ts.ScriptTarget | ts.CreateSourceFileOptions;

export const isOwn = ({ fileName }: ts.SourceFile): boolean => fileName.startsWith(APP);

/** It belongs to one project, and so lives and is counted with that project's program. */
const isProjects = (file: ts.SourceFile) => isOwn(file) || file.fileName.startsWith(PACKAGES);

const packageFileOf = (name: string) => `${PACKAGES}${name}.d.ts`;
const packageFilesOf = ({ packages }: TypeCheckInput) =>
  new Map(Array.from(packages?.files ?? [], ([name, file]) => [packageFileOf(name), file]));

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

/** Trees that lack some of their file, and trees that need lose no more. */
const partial = new WeakSet<ts.SourceFile>();
const shortest = new WeakSet<ts.SourceFile>();

function parse(name: string, text: string, version: string, options: ParseOptions): ts.SourceFile {
  return Object.assign(
    readingFile(name, text, () => ts.createSourceFile(name, text, options)),
    { version },
  );
}

/** A file with a syntax error stays whole. */
function asOutline(file: ts.SourceFile, options: ParseOptions): ts.SourceFile {
  const { fileName, text, version } = file;
  const mayShrink = /\.tsx?$/.test(fileName) && file.parseDiagnostics.length === 0;
  const short = mayShrink ? readingFile(fileName, text, () => outlineOf(file)) : text;
  const outline = short.length < text.length ? parse(fileName, short, version, options) : file;
  const kept = outline.parseDiagnostics.length === 0 ? outline : file;
  if (kept !== file) partial.add(kept);
  shortest.add(kept);
  return kept;
}

/** A program keeps its host, so this holds no earlier program. Without `whole`, no file is an outline. */
function hostFor(input: TypeCheckInput, parsed: Parsed, libraries: Parsed, whole?: Set<string>): ts.CompilerHost {
  // An import need not spell an accent as the file's name does.
  const own = new Map([...input.files].map(([path, file]) => [(APP + path).normalize(), file]));
  const ownFile = (name: string) => own.get(name.normalize());
  const packageFiles = packageFilesOf(input);
  const projectFile = (name: string) => ownFile(name) ?? packageFiles.get(name);
  const readFile = (name: string) => projectFile(name)?.text ?? libraryText(name);
  return {
    readFile,
    fileExists: (name) => readFile(name) !== undefined,
    getSourceFile(name, options) {
      const text = readFile(name);
      if (text === undefined) return undefined;
      const version = projectFile(name)?.version ?? "library";
      const cache = projectFile(name) ? parsed : libraries;
      const isWhole = !whole || !ownFile(name) || whole.has(name.normalize());
      let file = cache.get(name);
      if (file?.version !== version || (isWhole && partial.has(file))) file = parse(name, text, version, options);
      if (!isWhole && !shortest.has(file)) file = asOutline(file, options);
      cache.set(name, file);
      return file;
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
const pathsOf = ({ roots, imported = [], files }: TypeCheckInput): string[] =>
  [...new Set([...roots, ...imported])].filter((path) => files.has(path));

const lengthOf = ({ files }: TypeCheckInput, path: string) => files.get(path)?.text.length ?? 0;
const charactersOf = (input: TypeCheckInput) => pathsOf(input).reduce((sum, path) => sum + lengthOf(input, path), 0);

/** What the app's own trees take. */
export const bytesOf = (program: ts.Program): number =>
  program
    .getSourceFiles()
    .filter(isProjects)
    .reduce((sum, { nodeCount, text }) => sum + nodeCount * BYTES_PER_NODE + text.length, 0);

/** What the trees of its packages' declarations are likely to take. */
export const declaredBytesOf = (input: TypeCheckInput): number =>
  packageFilesOf(input)
    .values()
    .reduce((sum, { text }) => sum + text.length * BYTES_PER_DECLARED_CHARACTER, 0);

/** What all its trees take, before they are parsed, if outlines leave out half. */
export function likelyBytesOf(input: TypeCheckInput): number {
  const characters = charactersOf(input);
  const whole = Math.max(Math.min(characters, MAX_WHOLE_CHARACTERS), characters / 2);
  return whole * BYTES_PER_CHARACTER + declaredBytesOf(input);
}

async function programOf(
  input: TypeCheckInput,
  libraries: Parsed,
  earlier: ts.Program | undefined,
  pace: Pace,
  whole?: Set<string>,
): Promise<ts.Program> {
  const { root, dialect } = input;
  const { options } = ts.convertCompilerOptionsFromJson(
    compilerOptionsFor(SDK, (APP + root).slice(0, -1), dialect),
    APP,
  );
  for (const [specifier, name] of Object.entries(input.packages?.paths ?? {}))
    options.paths = { ...options.paths, [specifier]: [packageFileOf(name)] };
  const parsed: Parsed = new Map();
  for (const file of earlier?.getSourceFiles() ?? []) if (isProjects(file)) parsed.set(file.fileName, file);
  const host = hostFor(input, parsed, libraries, whole);

  // Left to itself, `createProgram` would parse all of them in one go, and the checker would bind them so.
  const setExternalModuleIndicator = ts.getSetExternalModuleIndicator(options);
  for (const name of [
    ...STANDARD_LIBRARIES,
    ...packageFilesOf(input).keys(),
    ...pathsOf(input).map((path) => APP + path),
  ]) {
    const known = parsed.get(name) ?? libraries.get(name);
    const file = host.getSourceFile(name, {
      languageVersion: options.target ?? ts.ScriptTarget.Latest,
      impliedNodeFormat: known?.impliedNodeFormat ?? ts.getImpliedNodeFormatForFile(name, undefined, host, options),
      setExternalModuleIndicator,
      jsDocParsingMode: JSDOC,
    });
    if (file && file !== known) await pace.spend((host.readFile(name)?.length ?? 0) / CHARACTERS_PER_MS);
  }

  const roots = [
    AMBIENT,
    ...DIALECT_DECLARATIONS[dialect].map((path) => `${SDK}/${path}`),
    // Some are imported by none, and declare globals or add to another.
    ...packageFilesOf(input).keys(),
    ...input.roots.map((path) => APP + path),
  ];
  const program = ts.createProgram(roots, options, host, earlier);
  parsed.clear();
  await pace.spend(program.getSourceFiles().length / (earlier ? 20 : 4));
  for (const file of program.getSourceFiles()) {
    if (Reflect.get(file, "locals")) continue;
    readingFile(file.fileName, file.text, () => ts.bindSourceFile(file, options));
    await pace.spend(file.text.length / CHARACTERS_PER_MS);
  }
  return program;
}

/** An app's program during one check. Its methods add to `libraries` what they lack, and throw `NestedTooDeeply`. */
export class AppProgram {
  readonly #input: TypeCheckInput;
  readonly #libraries: Parsed;
  readonly #pace: Pace;
  readonly #isLarge: boolean;
  #program: ts.Program | undefined;

  constructor(input: TypeCheckInput, libraries: Parsed, earlier: ts.Program | undefined, pace: Pace) {
    this.#input = input;
    this.#libraries = libraries;
    this.#program = earlier;
    this.#pace = pace;
    this.#isLarge = charactersOf(input) > MAX_WHOLE_CHARACTERS;
  }

  get dialect(): TypeCheckInput["dialect"] {
    return this.#input.dialect;
  }

  get current(): ts.Program {
    if (!this.#program) throw new Error("No program is loaded");
    return this.#program;
  }

  /** Afterwards these files are whole. In a large app, the others are outlines. */
  async load(names: string[]): Promise<void> {
    const whole = this.#isLarge ? new Set(names.map((name) => name.normalize())) : undefined;
    this.#program = await programOf(this.#input, this.#libraries, this.#program, this.#pace, whole);
  }

  /** The file's tree, unless that is an outline. */
  wholeFile(name: string): ts.SourceFile | undefined {
    const file = this.current.getSourceFile(name);
    return file && !partial.has(file) ? file : undefined;
  }

  /** Loads the first of `names` whole, and as many of the next as fit. */
  async loadBatch(names: string[]): Promise<void> {
    let characters = 0;
    const end = names.findIndex((name) => {
      characters += lengthOf(this.#input, name.slice(APP.length));
      return characters > BATCH_CHARACTERS;
    });
    await this.load(end < 0 ? names : names.slice(0, Math.max(1, end)));
  }
}
