const COMMENT = /^(?:\/\/|\{?\/\*|#(?![#!])|<!--|\.\.\.\s|…)/;
const ELLIPSIS = /\.\.\.|…/;
const STANDS_FOR_CODE = /\b(?:rest|remaining|remainder|existing|previous|original|other|unchanged|same|omitted)\b/i;
const SAYS_SO =
  /\b(?:rest|remainder) (?:of (?:the |your |this )?(?:\w+ )?(?:code|file|component|function|implementation)s?\b|(?:is |are )?(?:unchanged|the same))|\b(?:code|file|everything else|rest|handlers|functions|imports|components)\b.{0,30}\b(?:unchanged|(?:remains?|stays?) the same|as before|omitted)\b|\b(?:existing|previous) code (?:goes )?here\b|\bkeep (?:the )?existing code\b/i;

const isPlaceholder = (line: string) =>
  line.length < 200 &&
  COMMENT.test(line) &&
  (SAYS_SO.test(line) || (ELLIPSIS.test(line) && STANDS_FOR_CODE.test(line)));

const linesOf = (text: string) => text.split("\n").map((line) => line.trim());

/** Refuses a change that drops lines and adds a comment such as `// ... rest unchanged` to stand for them. */
export function refusePlaceholders(before: string, after: string): void {
  const [was, is] = [new Set(linesOf(before)), new Set(linesOf(after))];
  const placeholder = [...is].find((line) => !was.has(line) && isPlaceholder(line));
  if (!placeholder || [...was].every((line) => line === "" || is.has(line))) return;
  throw new Error(
    `Nothing was written: the placeholder "${placeholder}" would replace real code. ` +
      "Write the file in full, or use edit to change a part of it.",
  );
}
