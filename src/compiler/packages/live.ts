import { type AssignmentExpression, type Node, parse, type UpdateExpression } from "acorn";
import { simple } from "acorn-walk";
import { isAssignedAt } from "./environment.ts";
import type { Printer } from "./printer.ts";
import { namesIn, type Span } from "./statements.ts";
import type { Tokens } from "./tokens.ts";

/** The syntax tree of a longer statement would take too much memory. */
const MAX_STATEMENT_CHARACTERS = 200_000;

function mayAssign(tokens: Tokens, index: number): boolean {
  const parent = tokens.parent(index);
  if (parent < 0) return isAssignedAt(tokens, index) && !/^(?:let|var)$/.test(tokens.text(index - 1));
  const isInPattern = tokens.is(tokens.after(parent), "=") && (tokens.is(parent, "{") || !tokens.isWord(parent - 1));
  return isInPattern || isAssignedAt(tokens, index);
}

function tokenAt(tokens: Tokens, { from, until }: Span, offset: number): number {
  let [low, high] = [from, until - 1];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (tokens.start(middle) <= offset) low = middle;
    else high = middle - 1;
  }
  return low;
}

/**
 * An importer holds a copy of each import, so a module must say when it assigns to one of its exports. Only a statement that
 * seems to do so is parsed. A local variable of the same name says so too, which does no harm.
 */
export function announceAssignments(tokens: Tokens, printer: Printer, span: Span, variables: Set<string>): void {
  let isSuspect = false;
  for (let index = span.from; index < span.until && !isSuspect; index++)
    isSuspect = tokens.isName(index) && variables.has(tokens.text(index)) && mayAssign(tokens, index);
  const [start, end] = [tokens.start(span.from), tokens.end(span.until - 1)];
  if (!isSuspect || end - start > MAX_STATEMENT_CHARACTERS) return;

  function announce(node: AssignmentExpression | UpdateExpression, target: Node): void {
    if (!/^(?:Identifier|\w+Pattern)$/.test(target.type)) return;
    const [first, last] = [tokenAt(tokens, span, start + node.start), tokenAt(tokens, span, start + node.end - 1)];
    const names = namesIn(tokens, tokenAt(tokens, span, start + target.start)).filter((name) => variables.has(name));
    for (const name of names) printer.surround(first, last, `__set(${JSON.stringify(name)},`, ")");
  }
  simple(parse(tokens.code.slice(start, end), { ecmaVersion: "latest", sourceType: "module" }), {
    AssignmentExpression: (node) => announce(node, node.left),
    UpdateExpression: (node) => announce(node, node.argument),
  });
}
