const COMMENT = /^(?:\/\/|\{?\/\*|#(?![#!])|<!--|\.\.\.\s|…)/;
const ELLIPSIS = /\.\.\.|…/;
const STANDS_FOR_CODE = /\b(?:rest|remaining|remainder|existing|previous|original|other|unchanged|same|omitted)\b/i;
const SAYS_SO =
  /\b(?:rest|remainder) (?:of (?:the |your |this )?(?:\w+ )?(?:code|file|component|function|implementation)s?\b|(?:is |are )?(?:unchanged|the same))|\b(?:code|file|everything else|rest|handlers|functions|imports|components)\b.{0,30}\b(?:unchanged|(?:remains?|stays?) the same|as before|omitted)\b|\b(?:existing|previous) code (?:goes )?here\b|\bkeep (?:the )?existing code\b/i;

const SAYS_NOTHING_ELSE = /^[^\p{L}\p{N}]*(?:\.\.\.|…|unchanged|(?:the )?same as before|no changes?)[^\p{L}\p{N}]*$/iu;
const TRAILING_COMMENT = /(?<=\s)(?:\/\/|\{?\/\*).*/;

const standsForCode = (comment: string) =>
  comment.length < 200 && (SAYS_SO.test(comment) || (ELLIPSIS.test(comment) && STANDS_FOR_CODE.test(comment)));

/** After code, a bare `// unchanged` speaks of that code, so only a line of its own counts. */
const isPlaceholder = (line: string) =>
  COMMENT.test(line)
    ? standsForCode(line) || (line.length < 200 && SAYS_NOTHING_ELSE.test(line))
    : standsForCode(TRAILING_COMMENT.exec(line)?.[0] ?? "");

const linesOf = (text: string) => text.split("\n").map((line) => line.trim());

/** A quick test, which spares most command lines a look at the files that they changed. */
export const mentionsPlaceholder = (text: string): boolean =>
  ELLIPSIS.test(text) || SAYS_SO.test(text) || /unchanged|same as before|no change/i.test(text);

/** A comment such as `// ... rest unchanged` that a change adds while it drops lines. */
export function placeholderIn(before: string, after: string): string | undefined {
  const [was, is] = [new Set(linesOf(before)), new Set(linesOf(after))];
  const dropsLines = [...was].some((line) => line !== "" && !is.has(line));
  return dropsLines ? [...is].find((line) => !was.has(line) && isPlaceholder(line)) : undefined;
}

export const refusalOf = (placeholder: string): string =>
  `Nothing was written: the placeholder "${placeholder}" would replace real code. ` +
  "Write the file in full, or use edit to change a part of it.";

export function refusePlaceholders(before: string, after: string): void {
  const placeholder = placeholderIn(before, after);
  if (placeholder) throw new Error(refusalOf(placeholder));
}
