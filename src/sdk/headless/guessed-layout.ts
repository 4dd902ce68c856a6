// With no style sheet, how an element shows is read from its tag and its Tailwind classes.
import type { Layout } from "./accessibility.ts";
import { noteUnchecked } from "./journal.ts";

const INLINE = new Set(
  "a abbr b bdi cite code del em i ins kbd label mark q s small span strong sub sup time u".split(" "),
);

/** The page is taken to be wide, so `hidden md:block` shows and `md:hidden` does not. */
function isHiddenByClass(classes: string): boolean {
  if (!/hidden|invisible/.test(classes)) return false;
  if (/(?:^|\s)(?:(?:sm|md|lg|xl):hidden|invisible)(?:\s|$)/.test(classes)) return true;
  return /(?:^|\s)hidden(?:\s|$)/.test(classes) && !/:(?:block|flex|grid|inline|table|contents)/.test(classes);
}

export const guessedLayout: Layout = {
  isHidden: (element) =>
    element.matches("[hidden], dialog:not([open]), input[type=hidden]") ||
    /display:\s*none|visibility:\s*hidden/.test(element.getAttribute("style") ?? "") ||
    isHiddenByClass(element.getAttribute("class") ?? ""),
  isInline: (element) => INLINE.has(element.localName),
  spacesChildren: (element) => /\b(?:flex|grid)\b/.test(element.getAttribute("class") ?? ""),
  noteUnchecked,
};
