import type { Dialect } from "../protocol/sdk.ts";
import { positionAt, SourceError } from "./text.ts";

/** Whatever mounts a client imports `App`. This gives an entry's default export that name too. */
export const defaultAsApp = (entryModule: string): string =>
  `\nexport { default as App } from ${JSON.stringify(entryModule)};`;

const DEFAULT_EXPORT =
  /^[ \t]*export\s+default\b\s*(?:(?<keyword>(?:async\s+)?function|class)\b\s*(?<declared>(?!extends\b)[\w$]*)|(?<name>[\w$]+)\s*(?:;|$))?|\bexport\s*\{[^}]*\bdefault\b/m;

function fixFor({ 0: statement, groups = {} }: RegExpExecArray): string {
  const { keyword, declared, name } = groups;
  if (keyword && (!declared || declared === "App")) return `Write \`export ${keyword} App\`, without \`default\``;
  const local = declared ?? name;
  if (local) return `Add \`export { ${local === "App" ? local : `${local} as App`} };\``;
  if (/\bexport\s+default\b/.test(statement)) return "Write `export const App =` in place of `export default`";
  return "Export it as `App`, as in `export { default as App } from` or `export { Main as App }`";
}

/** For a client's entry that exports no `App`. */
export function missingApp(path: string, text: string, dialect: Dialect): SourceError {
  const problem = `${path} has no export named "App"`;
  const found = DEFAULT_EXPORT.exec(text);
  if (found) {
    const message = `${problem}, and ${dialect}/client does not mount a default export. ${fixFor(found)}`;
    return new SourceError(path, message, positionAt(text, found.index + found[0].search(/\S/)));
  }
  const declared = Math.max(0, text.search(/\b(?:function|const|class)\s+App\b/));
  const message = `${problem}. Write \`export function App() { ... }\`, which the builder mounts by itself`;
  return new SourceError(path, message, positionAt(text, declared));
}
