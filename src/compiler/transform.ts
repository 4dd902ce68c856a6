import { parse as parseProgram } from "acorn";
import { parse } from "es-module-lexer/js";
import { LRUCache } from "lru-cache";
import { droppable } from "../lib/memory.ts";
import { messageOf } from "../protocol/errors.ts";
import { fromJson } from "./json.ts";
import { withTypeScript } from "./load-typescript.ts";
import { isStateless } from "./stateless.ts";
import { sucrase } from "./sucrase.ts";
import { positionAt, SourceError } from "./text.ts";
import { overWholeFile } from "./whole-file.ts";

/** `start` and `end` enclose the quoted specifier and any attributes after it. */
interface ImportSite {
  specifier: string;
  start: number;
  end: number;
  isDynamic?: boolean;
}

/** One file as JavaScript, with its imports as they were written. */
export interface Transformed {
  code: string;
  mappings?: string;
  isStateless: boolean;
  imports: ImportSite[];
  exports: string[];
  /** What it passes on from other modules. A `name` of `*` is everything. */
  reexports: { name: string; from: string }[];
}

/** sucrase drops the body of a namespace, and passes on decorators, `accessor` and `using`, which QuickJS lacks. */
const NEEDS_TYPESCRIPT =
  /\b(?:namespace|module)\s+[\w$.]+\s*\{|^[^\S\n\r]*(?:export\s+)?@[\w$]|\baccessor\s+[\w$#]|\busing\s+[\w$]+\s*[=:]/m;

/** An entry also keeps its linked module alive, which is a second copy of the code. */
const cache = droppable(
  new LRUCache<string, Transformed>({
    maxSize: 5_000_000,
    sizeCalculation: ({ code, mappings = "" }) => 2 * code.length + mappings.length + 500,
  }),
);

/** TypeScript is slow to load, so it is asked only about a file that another parser has refused. */
async function refuseBadSyntax(path: string, text: string): Promise<void> {
  const { findSyntaxError } = await withTypeScript(() => import("./syntax.ts"));
  const error = await overWholeFile(text, () => findSyntaxError(path, text));
  if (error) throw error;
}

async function toJavaScript(path: string, text: string): Promise<{ code: string; mappings?: string }> {
  try {
    if (NEEDS_TYPESCRIPT.test(text)) {
      const { transpile } = await withTypeScript(() => import("./transpile.ts"));
      return await overWholeFile(text, () => transpile(path, text));
    }
    const { code, sourceMap } = await overWholeFile(text, () =>
      sucrase(text, {
        transforms: path.endsWith("x") ? ["typescript", "jsx"] : ["typescript"],
        disableESTransforms: true,
        production: true,
        jsxRuntime: "automatic",
        jsxImportSource: "preact",
        filePath: path,
        sourceMapOptions: { compiledFilename: path },
      }),
    );
    return { code, mappings: sourceMap?.mappings };
  } catch (error) {
    if (error instanceof SourceError) throw error;
    if (error instanceof RangeError) throw new SourceError(path, "This file is nested too deeply to compile");
    const message = messageOf(error)
      .replace(`Error transforming ${path}: `, "")
      .replace(/ \(\d+:\d+\)$/, "");
    await refuseBadSyntax(path, text);
    throw new SourceError(path, message, positionAt(text, Number(Reflect.get(Object(error), "pos") ?? 0)));
  }
}

async function declaresOnly(path: string, text: string, code: string): Promise<boolean> {
  try {
    return await overWholeFile(code, () =>
      isStateless(parseProgram(code, { ecmaVersion: "latest", sourceType: "module" })),
    );
  } catch (error) {
    if (error instanceof SyntaxError) await refuseBadSyntax(path, text);
    // The link check explains what else is wrong with it, such as a name that is declared twice.
    return false;
  }
}

function lex(path: string, code: string): Pick<Transformed, "imports" | "exports" | "reexports"> {
  try {
    const [imports, exports] = parse(code);
    return {
      imports: imports.flatMap((site): ImportSite[] => {
        if (site.type === "import-meta" || site.specifier === undefined) return [];
        const { specifier, start, importEnd } = site;
        if (site.type !== "dynamic") return [{ specifier, start: start - 1, end: importEnd }];
        return site.glob ? [] : [{ specifier, start, end: importEnd - 1, isDynamic: true }];
      }),
      exports: exports.flatMap((item) => (item.type === "reexport-all" ? [] : [item.name])),
      reexports: exports.flatMap((item) => {
        if (item.type === "reexport-all") return [{ name: "*", from: item.from }];
        return item.type === "reexport" && item.importName ? [{ name: item.importName, from: item.from }] : [];
      }),
    };
  } catch (error) {
    throw new SourceError(path, "Unexpected token", positionAt(code, Number(Reflect.get(Object(error), "idx") ?? 0)));
  }
}

/** Strips types and compiles JSX. `hash` is that of the text, and finds an earlier result. */
export async function transformFile(path: string, hash: string, text: string): Promise<Transformed> {
  const key = `${hash}${path.slice(path.lastIndexOf("."))}`;
  const cached = cache.get(key);
  if (cached) return cached;
  const script = path.endsWith(".json") ? fromJson(path, text) : await toJavaScript(path, text);
  const stateless = await declaresOnly(path, text, script.code);
  const transformed = { ...script, ...lex(path, script.code), isStateless: stateless };
  cache.set(key, transformed);
  return transformed;
}
