import * as ts from "typescript-isolate";
import { reading } from "./meter.ts";
import { positionAt, SourceError } from "./text.ts";

const INVALID_CHARACTER = 1127;
const UNTERMINATED_COMMENT = 1010;
const UNTERMINATED_LITERAL = [1002, 1160];
/** A bare `>` or `}` in JSX text, which a build takes as text. */
const TOLERATED = [1381, 1382];

/** TypeScript's words, with the character named where it only calls one invalid. */
export function wordsOf({ file, start = 0, code, messageText }: ts.Diagnostic): string {
  const character = code === INVALID_CHARACTER && file && String.fromCodePoint(file.text.codePointAt(start) ?? 0);
  if (!character) return ts.flattenDiagnosticMessageText(messageText, "\n");
  if (character === "\\") return "Invalid character \\. Remove the backslash: outside a string, nothing is escaped";
  const point = character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0");
  return `Invalid character ${character} (U+${point}).`;
}

function unterminatedIn(node: ts.Node): ts.Node | undefined {
  return Reflect.get(node, "isUnterminated") ? node : node.forEachChild(unterminatedIn);
}

/** The parser reports an unclosed string or comment where it gave up, which may be the end of the file. */
function offsetOf({ file, start = 0, code }: ts.Diagnostic): number {
  if (file && code === UNTERMINATED_COMMENT)
    return file.text.indexOf("/*", Math.max(file.endOfFileToken.pos, file.text.lastIndexOf("*/")));
  return (file && UNTERMINATED_LITERAL.includes(code) ? unterminatedIn(file)?.getStart(file) : undefined) ?? start;
}

export const syntaxErrorOf = (path: string, text: string, found: ts.Diagnostic): SourceError =>
  new SourceError(path, wordsOf(found), positionAt(text, Math.max(0, offsetOf(found))));

/** A file's first syntax error. sucrase backtracks, so it blames the wrong place, and it passes some errors on unseen. */
export function findSyntaxError(path: string, text: string): SourceError | undefined {
  try {
    const file = reading(text, () =>
      ts.createSourceFile(path.endsWith("x") ? "file.tsx" : "file.ts", text, ts.ScriptTarget.Latest),
    );
    const first = file.parseDiagnostics.find(({ code }) => !TOLERATED.includes(code));
    return first && syntaxErrorOf(path, text, first);
  } catch (error) {
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}
