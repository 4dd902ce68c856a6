import { LRUCache } from "lru-cache";
import ts from "typescript-isolate";
import { DECLARATIONS } from "../generated/declarations.ts";
import type { Diagnostic } from "../protocol/diagnostics.ts";
import { withDatabaseAdvice } from "./database-advice.ts";
import { wordsOf } from "./syntax.ts";
import {
  AMBIENT_DECLARATIONS,
  compilerOptionsFor,
  DIALECT_DECLARATIONS,
  type TypeCheck,
  type TypeCheckInput,
  typesUnchecked,
} from "./type-check.ts";

const APP = "/app/";
const SDK = "/types";
const AMBIENT = `${SDK}/ambient.d.ts`;
const MAX_MESSAGE_CHARACTERS = 1500;

interface Warm {
  dialect: TypeCheckInput["dialect"];
  builder: ts.SemanticDiagnosticsBuilderProgram;
  files: Map<string, ts.SourceFile>;
}

/** The libraries are parsed once and shared. A project's own program costs 5 to 10 MiB, so few stay warm. */
const libraries = new Map<string, ts.SourceFile>();
const warm = new LRUCache<string, Warm>({ max: 2 });

const versionOf = (file: ts.SourceFile | undefined): unknown => file && Reflect.get(file, "version");

function hostFor(
  { files }: TypeCheckInput,
  earlier: Warm["files"] | undefined,
  parsed: Warm["files"],
): ts.CompilerHost {
  // An import need not spell an accent as the file's name does.
  const own = new Map([...files].map(([path, file]) => [(APP + path).normalize(), file]));
  const ownFile = (name: string) => own.get(name.normalize());
  const libraryText = (name: string) =>
    name === AMBIENT ? AMBIENT_DECLARATIONS : DECLARATIONS[name.replace(`${SDK}/`, "")];
  const readFile = (name: string) => ownFile(name)?.text ?? libraryText(name);
  return {
    readFile,
    fileExists: (name) => readFile(name) !== undefined,
    getSourceFile(name, options) {
      const text = readFile(name);
      if (text === undefined) return undefined;
      const version = ownFile(name)?.version ?? "library";
      const known = ownFile(name) ? earlier?.get(name) : libraries.get(name);
      const file =
        known && versionOf(known) === version
          ? known
          : Object.assign(ts.createSourceFile(name, text, options), { version });
      (ownFile(name) ? parsed : libraries).set(name, file);
      return file;
    },
    jsDocParsingMode: ts.JSDocParsingMode.ParseForTypeErrors,
    getDefaultLibFileName: () => `${SDK}/lib/lib.d.ts`,
    getCurrentDirectory: () => APP,
    getCanonicalFileName: (name) => name.normalize(),
    useCaseSensitiveFileNames: () => true,
    getNewLine: () => "\n",
    writeFile() {},
  };
}

const NO_SUCH_PROPERTY = 2339;

/** React's types give an event's `target` its element's type, and Preact's do not. */
const withEventAdvice = (words: string, { file, start = 0, code }: ts.Diagnostic): string =>
  code === NO_SUCH_PROPERTY && /\.target[?!]?\.$/.test(file?.text.slice(Math.max(0, start - 9), start) ?? "")
    ? `${words} For an event, use currentTarget in place of target.`
    : words;

function convert(found: ts.Diagnostic, checker?: ts.TypeChecker): Diagnostic[] {
  const { file, start = 0, code } = found;
  if (!file?.fileName.startsWith(APP)) return [];
  const { line, character } = file.getLineAndCharacterOfPosition(start);
  const words = wordsOf(found).slice(0, MAX_MESSAGE_CHARACTERS);
  const message = checker ? withDatabaseAdvice(withEventAdvice(words, found), found, checker) : words;
  return [
    {
      path: file.fileName.slice(APP.length),
      line: line + 1,
      column: character + 1,
      severity: "error",
      code: `TS${code}`,
      message,
    },
  ];
}

function check(owner: string, input: TypeCheckInput): Diagnostic[] {
  const { root, dialect } = input;
  const earlier = warm.get(owner)?.dialect === dialect ? warm.get(owner) : undefined;
  warm.delete(owner);
  const files: Warm["files"] = new Map();
  const { options } = ts.convertCompilerOptionsFromJson(
    compilerOptionsFor(SDK, (APP + root).slice(0, -1), dialect),
    APP,
  );
  const roots = [
    AMBIENT,
    ...DIALECT_DECLARATIONS[dialect].map((path) => `${SDK}/${path}`),
    ...input.roots.map((path) => APP + path),
  ];
  const builder = ts.createSemanticDiagnosticsBuilderProgram(
    roots,
    options,
    hostFor(input, earlier?.files, files),
    earlier?.builder,
  );
  const own = builder.getSourceFiles().filter(({ fileName }) => fileName.startsWith(APP));
  // As tsc does: while a file of the app has a syntax error, type errors would be noise.
  const syntax = own
    .filter(({ fileName }) => /\.tsx?$/.test(fileName))
    .flatMap((file) => builder.getSyntacticDiagnostics(file));
  const broken = new Set(syntax.map(({ file }) => file?.fileName.slice(APP.length)));
  const types = [...broken].every((path = "") => input.outsideApp?.has(path)) ? builder.getSemanticDiagnostics() : [];
  const sound = types.filter(({ file }) => !broken.has(file?.fileName.slice(APP.length)));
  warm.set(owner, { dialect, builder, files });
  return [
    ...syntax.flatMap((found) => convert(found)),
    ...sound.flatMap((found) => convert(found, builder.getProgram().getTypeChecker())),
  ];
}

/** TypeScript 6's incremental builder. `owner` names the project whose last program is reused. */
export const typeCheckFor =
  (owner: string): TypeCheck =>
  async (input) => {
    try {
      return check(owner, input);
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
      // The overflow may have left the shared libraries half bound.
      libraries.clear();
      warm.clear();
      const message =
        "The type checker overflowed its stack: a type or an expression in this capsule is nested too deeply";
      return typesUnchecked(input, message);
    }
  };
