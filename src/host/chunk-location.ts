import { type Token, tokenizer, tokTypes } from "acorn";
import { Pace } from "../lib/pace.ts";
import { AS_APP_SEES } from "../protocol/frame.ts";

const TOKENS_PER_PAUSE = 2000;
const MS_PER_TOKEN = 1e-3;

/** The start and end of an expression that may be the frame's `location`, or own it. */
export type Span = [start: number, end: number];

const isDot = (token?: Token) => token?.type === tokTypes.dot || token?.type === tokTypes.questionDot;

/** Between these, a bare name is read, and neither declared nor set. */
const BEFORE_VALUE = new Set([
  tokTypes.eq,
  tokTypes.logicalOR,
  tokTypes.logicalAND,
  tokTypes.coalesce,
  tokTypes._return,
]);
const NOT_AFTER_VALUE = new Set([tokTypes.eq, tokTypes.assign, tokTypes.arrow, tokTypes.incDec, tokTypes.parenL]);

/**
 * Finds what `withVirtualLocation` would wrap, from tokens alone, since a chunk's syntax tree may not fit in memory. That
 * is `location` where it is plainly read, and a path of names before `.location`.
 */
export async function locationSpansIn(code: string): Promise<Span[]> {
  const spans: Span[] = [];
  const pace = new Pace();
  let [count, beforeLast, last]: [number, Token?, Token?] = [0];
  /** Where the path of names that has been read so far starts. */
  let pathStart: number | undefined;
  const isLocation = (token?: Token): token is Token =>
    token?.type === tokTypes.name && token.end - token.start === 8 && code.startsWith("location", token.start);

  for (const token of tokenizer(code, { ecmaVersion: "latest", sourceType: "module" })) {
    const isConstructed = beforeLast?.type === tokTypes._new;
    if (isLocation(last) && !isDot(beforeLast) && !isConstructed) {
      const isValue = beforeLast && BEFORE_VALUE.has(beforeLast.type) && !NOT_AFTER_VALUE.has(token.type);
      if (isDot(token) || isValue) spans.push([last.start, last.end]);
    }
    if (isDot(last)) {
      if (isLocation(token) && pathStart !== undefined && beforeLast) spans.push([pathStart, beforeLast.end]);
      // A call around `a?.b` would keep `a?.b.location` from ending early.
      if (last?.type === tokTypes.questionDot || isLocation(token)) pathStart = undefined;
    } else if (!isDot(token)) {
      const startsPath = (token.type === tokTypes.name && !isLocation(token)) || token.type === tokTypes._this;
      pathStart = startsPath && last?.type !== tokTypes._new ? token.start : undefined;
    }
    [beforeLast, last] = [last, token];
    if (++count % TOKENS_PER_PAUSE === 0) await pace.spend(TOKENS_PER_PAUSE * MS_PER_TOKEN);
  }
  return spans;
}

export function withSpansWrapped(code: string, spans: Span[]): string {
  const pieces = spans.map(
    ([start, end], index) =>
      `${code.slice(spans[index - 1]?.[1] ?? 0, start)}${AS_APP_SEES}(${code.slice(start, end)})`,
  );
  return pieces.join("") + code.slice(spans.at(-1)?.[1] ?? 0);
}
