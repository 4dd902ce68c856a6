import { parse } from "es-module-lexer/js";
import { LRUCache } from "lru-cache";
import { transform } from "sucrase";
import { messageOf } from "../protocol/errors.ts";
import { isStateless } from "./stateless.ts";
import { positionAt, SourceError } from "./text.ts";

/** `start` and `end` enclose the quoted specifier and any attributes after it. */
interface ImportSite {
  specifier: string;
  start: number;
  end: number;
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
  /\b(?:namespace|module)\s+[\w$.]+\s*\{|^\s*(?:export\s+)?@[\w$]|\baccessor\s+[\w$#]|\busing\s+[\w$]+\s*[=:]/m;

const cache = new LRUCache<string, Transformed>({
  maxSize: 3_000_000,
  sizeCalculation: ({ code, mappings = "" }) => code.length + mappings.length + 100,
});

async function toJavaScript(path: string, text: string): Promise<{ code: string; mappings?: string }> {
  if (NEEDS_TYPESCRIPT.test(text)) return (await import("./transpile.ts")).transpile(path, text);
  try {
    const { code, sourceMap } = transform(text, {
      transforms: path.endsWith("x") ? ["typescript", "jsx"] : ["typescript"],
      disableESTransforms: true,
      production: true,
      jsxRuntime: "automatic",
      jsxImportSource: "preact",
      filePath: path,
      sourceMapOptions: { compiledFilename: path },
    });
    return { code, mappings: sourceMap?.mappings };
  } catch (error) {
    if (error instanceof RangeError) throw new SourceError(path, "This file is nested too deeply to compile");
    const message = messageOf(error)
      .replace(`Error transforming ${path}: `, "")
      .replace(/ \(\d+:\d+\)$/, "");
    throw new SourceError(path, message, positionAt(text, Number(Reflect.get(Object(error), "pos") ?? 0)));
  }
}

/** As esbuild does, it also exports each top-level member by name. */
function fromJson(path: string, text: string): { code: string } {
  try {
    const value: unknown = JSON.parse(text);
    const names = value instanceof Object && !Array.isArray(value) ? Object.keys(value) : [];
    const members = names
      .filter((name) => /^[A-Za-z_$][\w$]*$/.test(name) && name !== "default")
      .map((name, index) => `const m${index} = value.${name}; export { m${index} as ${name} };`);
    return { code: `const value = JSON.parse(${JSON.stringify(text)}); export default value; ${members.join(" ")}` };
  } catch (error) {
    const offset = Number(/at position (\d+)/.exec(messageOf(error))?.[1] ?? 0);
    throw new SourceError(path, `Not valid JSON: ${messageOf(error)}`, positionAt(text, offset));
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
        return site.glob ? [] : [{ specifier, start, end: importEnd - 1 }];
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
  const transformed = { ...script, ...lex(path, script.code), isStateless: isStateless(script.code) };
  cache.set(key, transformed);
  return transformed;
}
