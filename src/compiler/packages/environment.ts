import { detached } from "./clauses.ts";
import type { Printer } from "./printer.ts";
import { expressionEnd, type Span, statementEnd } from "./statements.ts";
import type { Tokens } from "./tokens.ts";

/** A call of `require` or `import` with a plain string. */
export interface Call {
  specifier: string;
  isDynamic: boolean;
  /** It may never run, or its failure may be caught. */
  isGuarded: boolean;
  at: number;
}

const NODE_ENV = ["process", ".", "env", ".", "NODE_ENV"];
const isAssignment = (text: string) => /^(?:[-+*/%&|^]|\*\*|<<|>>>?|&&|\|\||\?\?)?=$/.test(text);

/** The value of `process.env.NODE_ENV === "…"` or the like, which is seven tokens long. */
function modeTestAt(tokens: Tokens, from: number): boolean | undefined {
  const isFirst = tokens.are(from, ...NODE_ENV);
  if (!isFirst && !tokens.are(from + 2, ...NODE_ENV)) return undefined;
  const operator = tokens.text(from + (isFirst ? 5 : 1));
  const mode = tokens.value(isFirst ? from + 6 : from);
  if (mode === undefined || !/^[=!]==?$/.test(operator)) return undefined;
  return (mode === "production") === operator.startsWith("=");
}

/** What can never run, given the test that starts at this token. */
function deadAfter(tokens: Tokens, test: number): (Span & { isStatement: boolean }) | undefined {
  const holds = modeTestAt(tokens, test);
  const next = test + 7;
  if (holds === undefined || !/^(?:[(,;{}=:]|=>|return|)$/.test(tokens.text(test - 1))) return undefined;
  if (tokens.are(test - 2, "if", "(")) {
    const body = tokens.after(test - 1);
    const isPlain = next === body - 1;
    const isDecided =
      isPlain || (!holds && tokens.is(next, "&&") && expressionEnd(tokens, next, /^(?:\|\||[?,])$/) === body - 1);
    if (!isDecided) return undefined;
    const end = statementEnd(tokens, body);
    if (!holds) return { from: body, until: end, isStatement: true };
    return tokens.is(end, "else")
      ? { from: end + 1, until: statementEnd(tokens, end + 1), isStatement: true }
      : undefined;
  }
  if (tokens.is(next, "&&") && !holds)
    return { from: next + 1, until: expressionEnd(tokens, next + 1, /^(?:\|\||[?:,])$/), isStatement: false };
  const colon = expressionEnd(tokens, next + 1, /^[?:]$/);
  if (!tokens.is(next, "?") || !tokens.is(colon, ":")) return undefined;
  if (!holds) return { from: next + 1, until: colon, isStatement: false };
  const until = expressionEnd(tokens, colon + 1, /^[?:,]$/);
  return tokens.is(until, "?") ? undefined : { from: colon + 1, until, isStatement: false };
}

/** A `var` in a block belongs to the function around it, so such a block has to stay. */
function declaresVar(tokens: Tokens, { from, until }: Span): boolean {
  for (let index = from; index < until; index++) {
    if (tokens.is(index, "var")) return true;
    const opensFunction = tokens.is(index - 1, "function") || tokens.is(index - 2, "function");
    if (opensFunction && tokens.is(index, "(")) index = tokens.after(tokens.after(index)) - 1;
  }
  return false;
}

function isGuarded(tokens: Tokens, call: number): boolean {
  for (let at = call; at >= 0; at = tokens.parent(at)) {
    if (/^(?:&&|\|\||\?\??|=>|else|\))$/.test(tokens.text(at - 1)) && !tokens.startsLine(at)) return true;
    if (tokens.is(at, "{") && !/^[=(,:]$/.test(tokens.text(at - 1))) return true;
    if (tokens.is(at - 1, ":") && !tokens.is(tokens.parent(at), "{")) return true;
  }
  return false;
}

/**
 * Gives a script what bundlers give it: the production mode, `import.meta`, and its own `import()`. Drops the code that is
 * only for development. `needsProcess` is false where the script asks whether there is one, since that is a test for Node.
 */
export function adaptToBundle(tokens: Tokens, printer: Printer): { calls: Call[]; needsProcess: boolean } {
  const calls: Call[] = [];
  let [usesProcess, testsProcess, deadUntil] = [false, false, 0];
  const dead = new Map<number, number>();
  for (let index = 0; index < tokens.length; index = printer.next(index)) {
    deadUntil = Math.max(deadUntil, dead.get(index) ?? 0);
    const isImport = tokens.is(index, "import");
    if (!(isImport || tokens.is(index, "require") || tokens.is(index, "process")) || !tokens.isName(index)) continue;
    const specifier = tokens.is(index + 1, "(") ? tokens.value(index + 2) : undefined;
    if (tokens.is(index, "process")) {
      testsProcess ||= tokens.is(index - 1, "typeof") && !tokens.is(index + 1, ".");
      if (!tokens.are(index, ...NODE_ENV) || isAssignment(tokens.text(index + 5))) {
        usesProcess ||= tokens.is(index + 1, ".") || tokens.is(index + 1, "?.");
        continue;
      }
      printer.replace(index, index + NODE_ENV.length, '"production"');
      const span = deadAfter(tokens, tokens.isString(index - 2) ? index - 2 : index);
      if (!span || span.until <= span.from) continue;
      dead.set(span.from, span.until);
      if (!declaresVar(tokens, span)) printer.replace(span.from, span.until, span.isStatement ? "{}" : "0");
    } else if (isImport && tokens.are(index + 1, ".", "meta")) printer.replace(index, index + 3, "__meta");
    else if (specifier !== undefined && /^[),]$/.test(tokens.text(index + 3)) && !/^(?:https?|data):/.test(specifier)) {
      if (isImport) printer.replace(index, index + 1, "__import");
      if (index < deadUntil) continue;
      const guarded = isImport || isGuarded(tokens, index);
      calls.push({ specifier: detached(specifier), isDynamic: isImport, isGuarded: guarded, at: index });
    }
  }
  return { calls, needsProcess: usesProcess && !testsProcess };
}

export const isAssignedAt = (tokens: Tokens, index: number): boolean =>
  isAssignment(tokens.text(index + 1)) ||
  [index - 1, index + 1].some((beside) => tokens.is(beside, "++") || tokens.is(beside, "--"));
