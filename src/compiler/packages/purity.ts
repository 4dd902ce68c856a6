import { bodyOf, inside, type Span } from "./statements.ts";
import type { Tokens } from "./tokens.ts";

/** Names, literals, and arrays and objects of those. */
function isInert(tokens: Tokens, { from, until }: Span): boolean {
  for (let index = from; index < until; index++) {
    if (tokens.isTemplate(index) || /^(?:new|delete|await)$/.test(tokens.text(index))) return false;
    if (tokens.isPunctuation(index) && !/^[-[\]{},:.!+*/]$/.test(tokens.text(index))) return false;
  }
  return true;
}

function isPureClass(tokens: Tokens, from: number, body: number): boolean {
  const { until } = inside(tokens, body);
  for (let index = body + 1; index < until; index = tokens.after(index)) {
    if (tokens.is(index, "static") && (tokens.is(index + 1, "{") || tokens.is(tokens.after(index + 1), "=")))
      return false;
  }
  return isInert(tokens, { from, until: body });
}

/** Whether evaluating an expression, a function or a class does nothing but give its value. In doubt, it does more. */
export function isPure(tokens: Tokens, span: Span): boolean {
  const { from, until } = span;
  const body = bodyOf(tokens, from);
  if (body !== undefined)
    return tokens.after(body) === until && (!tokens.is(from, "class") || isPureClass(tokens, from, body));
  if (tokens.is(tokens.after(tokens.is(from, "async") ? from + 1 : from), "=>")) return true;
  if (!tokens.isMarkedPure(from)) return isInert(tokens, span);
  let call = tokens.is(from, "new") ? from + 1 : from;
  do call = tokens.after(call);
  while (tokens.is(call, ".") || tokens.isWord(call));
  return tokens.is(call, "(") && tokens.after(call) === until;
}
