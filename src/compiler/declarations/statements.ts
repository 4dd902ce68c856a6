// A file of declarations as its top-level statements, read without a parser.
import { LRUCache } from "lru-cache";
import { droppable, MIB } from "../../lib/memory.ts";
import { Pace } from "../../lib/pace.ts";
import { ApiError } from "../../protocol/errors.ts";
import { type PackageFile, readPackageText } from "../packages/resolve.ts";
import { Tokens } from "../packages/tokens.ts";
import { importedBy } from "./import-clause.ts";

const CHARACTERS_PER_MS = 4000;
export const BYTES_PER_CHARACTER = 4;

/** A name in this file, or with `from` a name that another exports. `*` is that other as a whole. */
export interface Source {
  name: string;
  from?: string;
}

export interface Statements {
  /** The statements that declare each name. */
  declarations: Map<string, string[]>;
  imports: Map<string, Required<Source>>;
  /** Those in an export list. A declaration may also export itself. */
  exports: Map<string, Source>;
  stars: string[];
  /** What its `/// <reference>` comments name, as specifiers. */
  references: string[];
  /** What acts without being named: `declare global`, `declare module`, `export =`, `export default`, a bare import. */
  always: string[];
  /** Without an export list, such a file exports all that it declares. */
  hasExportList: boolean;
  isModule: boolean;
  size: number;
}

const STARTS = /^(?:export|import|declare|interface|type|class|abstract|function|const|let|var|enum|namespace)$/;
const GOES_ON = /^(?:export|import|declare|default|abstract|const|extends|as|[=|&:?<,.]|=>|>=)$/;
const DECLARATION =
  /^(?:export\s+)?(?:declare\s+)?(?:abstract\s+)?(?:const\s+enum|const|let|var|function|class|interface|type|enum|namespace|module|import(?:\s+type(?=\s+[\w$]))?)\s+([\w$]+)/;
const FROM = /^(import|export)\b\s*(?:type\b(?!\s+from\s*["']))?(.*?)(?:\bfrom\s*["']([^"']+)["'].*)?;?$/s;

const REFERENCE = /^\/\/\/\s*<reference\s+(path|types)\s*=\s*["']([^"']+)/gm;

/** Each statement, without its comments and its indents. */
function split(code: string): string[] {
  const tokens = new Tokens(code);
  const starts: number[] = [];
  for (let at = 0; at < tokens.length; at = tokens.after(at)) {
    const before = tokens.text(at - 1);
    const mayStart = at === 0 || (tokens.startsLine(at) ? !GOES_ON.test(before) : before === ";" || before === "}");
    if (mayStart && STARTS.test(tokens.text(at))) starts.push(at);
  }
  const gapAt = (at: number) => (tokens.startsLine(at) ? "\n" : tokens.start(at) > tokens.end(at - 1) ? " " : "");
  return starts.map((start, index) => {
    const length = (starts[index + 1] ?? tokens.length) - start;
    return Array.from({ length }, (_, n) => (n > 0 ? gapAt(start + n) : "") + tokens.text(start + n)).join("");
  });
}

function sort(code: string): Statements {
  const parts = { declarations: new Map(), imports: new Map(), exports: new Map(), stars: [], always: [] };
  const references = Array.from(code.matchAll(REFERENCE), ([, kind, name = ""]) =>
    // A copy, since a slice would keep all of the text.
    structuredClone(kind === "path" ? `./${name}` : name),
  );
  const file: Statements = { ...parts, references, hasExportList: false, isModule: false, size: 0 };
  for (const statement of split(code)) {
    const [, keyword, clause = "", from] = FROM.exec(statement) ?? [];
    const isList = keyword === "import" ? from : keyword && /^\s*[{*]/.test(clause);
    const declared = DECLARATION.exec(statement)?.[1];
    file.size += statement.length;
    file.isModule ||= Boolean(keyword);
    if (!isList) {
      if (declared) file.declarations.set(declared, [...(file.declarations.get(declared) ?? []), statement]);
      else file.always.push(statement);
      continue;
    }
    file.hasExportList ||= keyword === "export";
    if (from && clause.trim() === "*") file.stars.push(from);
    else
      for (const { name, local } of importedBy(clause)) {
        if (keyword === "export") file.exports.set(local, { name, from });
        else if (from) file.imports.set(local, { name, from });
      }
  }
  return file;
}

const known = droppable(
  new LRUCache<string, Statements>({
    maxSize: 6 * MIB,
    sizeCalculation: ({ size }) => size * BYTES_PER_CHARACTER + 500,
  }),
);

async function read(file: PackageFile): Promise<Statements> {
  const text = await readPackageText(file);
  await new Pace().spend(text.length / CHARACTERS_PER_MS);
  try {
    return sort(text);
  } catch {
    throw new ApiError("refused", `The declarations in ${file.path} of ${file.pkg.name} cannot be read`);
  }
}

export async function readStatements(file: PackageFile): Promise<Statements> {
  const key = `${file.pkg.integrity} ${file.path}`;
  const statements = known.get(key) ?? (await read(file));
  known.set(key, statements);
  return statements;
}
