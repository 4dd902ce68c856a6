import type { Tokens } from "./tokens.ts";

/** A run of tokens. `until` is the first that is not in it. */
export interface Span {
  from: number;
  until: number;
}

/** Whether a line break before this token stands for a semicolon. It may miss one, and never invents one. */
const breaksBefore = (tokens: Tokens, index: number) =>
  tokens.startsLine(index) &&
  tokens.isWord(index) &&
  !/^(?:in|instanceof|extends|from)$/.test(tokens.text(index)) &&
  tokens.endsValue(index - 1) &&
  !(tokens.isName(index - 1) && /^(?:class|function)$/.test(tokens.text(index - 1)));

/** The token after an expression. `stops` matches the punctuation that ends it, beside a semicolon. */
export function expressionEnd(tokens: Tokens, from: number, stops?: RegExp): number {
  const parent = tokens.parent(from);
  const limit = parent < 0 ? tokens.length : tokens.after(parent) - 1;
  let index = from;
  while (index < limit && !tokens.is(index, ";") && !stops?.test(tokens.text(index))) {
    index = tokens.after(index);
    if (breaksBefore(tokens, index)) break;
  }
  return Math.min(index, limit);
}

/** The `{` of a function or a class that starts here, if one does. */
export function bodyOf(tokens: Tokens, from: number): number | undefined {
  const keyword = tokens.is(from, "async") && !tokens.startsLine(from + 1) ? from + 1 : from;
  if (!tokens.is(keyword, "function") && !tokens.is(keyword, "class")) return undefined;
  let index = keyword + 1;
  while (index < tokens.length && !tokens.is(index, "{")) {
    const inner = tokens.is(index - 1, "extends") ? bodyOf(tokens, index) : undefined;
    index = tokens.after(inner ?? index);
  }
  return index;
}

export const isModuleSyntax = (tokens: Tokens, index: number): boolean =>
  tokens.isName(index) &&
  (tokens.is(index, "export") || (tokens.is(index, "import") && !/^[(.]$/.test(tokens.text(index + 1))));

export const isDeclaration = (tokens: Tokens, index: number): boolean =>
  /^(?:const|let|var)$/.test(tokens.text(index)) && /^[^\d=.(;,]/.test(tokens.text(index + 1));

/** The string that an import or a re-export names. */
export function specifierAt(tokens: Tokens, from: number): number | undefined {
  if (tokens.is(from, "export") && !tokens.is(from + 1, "*")) {
    const next = tokens.after(from + 1);
    return tokens.is(from + 1, "{") && tokens.is(next, "from") && tokens.isString(next + 1) ? next + 1 : undefined;
  }
  let index = from + 1;
  while (index < tokens.length && (!tokens.isString(index) || tokens.is(index - 1, "as"))) index = tokens.after(index);
  return index;
}

/** The token after the statement that starts here. */
export function statementEnd(tokens: Tokens, from: number): number {
  const withSemicolon = (index: number) => (tokens.is(index, ";") ? index + 1 : index);
  if (isModuleSyntax(tokens, from)) {
    const specifier = specifierAt(tokens, from);
    if (specifier !== undefined) {
      const hasAttributes = /^(?:with|assert)$/.test(tokens.text(specifier + 1)) && tokens.is(specifier + 2, "{");
      return withSemicolon(hasAttributes ? tokens.after(specifier + 2) : specifier + 1);
    }
    if (tokens.is(from + 1, "{")) return withSemicolon(tokens.after(from + 1));
    if (!tokens.is(from + 1, "default")) return statementEnd(tokens, from + 1);
    const body = bodyOf(tokens, from + 2);
    return body === undefined ? withSemicolon(expressionEnd(tokens, from + 2)) : tokens.after(body);
  }
  const body = tokens.is(from, "{") ? from : bodyOf(tokens, from);
  if (body !== undefined) return tokens.after(body);
  switch (tokens.text(from)) {
    case "if": {
      let end = statementEnd(tokens, tokens.after(from + 1));
      while (tokens.are(end, "else", "if")) end = statementEnd(tokens, tokens.after(end + 2));
      return tokens.is(end, "else") ? statementEnd(tokens, end + 1) : end;
    }
    case "for":
    case "while":
    case "with":
    case "switch":
      return statementEnd(tokens, tokens.after(tokens.is(from + 1, "await") ? from + 2 : from + 1));
    case "do":
      return withSemicolon(tokens.after(statementEnd(tokens, from + 1) + 1));
    case "try": {
      let end = tokens.after(from + 1);
      if (tokens.is(end, "catch")) end = tokens.after(tokens.is(end + 1, "(") ? tokens.after(end + 1) : end + 1);
      return tokens.is(end, "finally") ? tokens.after(end + 1) : end;
    }
    default:
      if (tokens.isWord(from) && tokens.is(from + 1, ":")) return statementEnd(tokens, from + 2);
      return withSemicolon(expressionEnd(tokens, from));
  }
}

export function statementsOf(tokens: Tokens): Span[] {
  const spans: Span[] = [];
  for (let from = 0; from < tokens.length; ) {
    const until = Math.max(from + 1, statementEnd(tokens, from));
    spans.push({ from, until });
    from = until;
  }
  return spans;
}

/** What commas part within a span. */
export function itemsOf(tokens: Tokens, { from, until }: Span): Span[] {
  const items: Span[] = [];
  let start = from;
  for (let index = from; index <= until; index = index === until ? until + 1 : tokens.after(index)) {
    if (index < until && !tokens.is(index, ",") && !tokens.is(index, ";")) continue;
    if (index > start) items.push({ from: start, until: index });
    start = index + 1;
  }
  return items;
}

export const inside = (tokens: Tokens, bracket: number): Span => ({
  from: bracket + 1,
  until: tokens.after(bracket) - 1,
});

/** The variables that a name or a destructuring pattern declares. */
export function namesIn(tokens: Tokens, pattern: number): string[] {
  if (tokens.isWord(pattern)) return [tokens.text(pattern)];
  return itemsOf(tokens, inside(tokens, pattern)).flatMap(({ from }) => {
    if (tokens.is(from, "...")) return namesIn(tokens, from + 1);
    const afterKey = tokens.after(from);
    return namesIn(tokens, tokens.is(pattern, "{") && tokens.is(afterKey, ":") ? afterKey + 1 : from);
  });
}
