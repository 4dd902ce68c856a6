// Keeps the document's head as the mounted `<Head>`s have it.
import { BY_DEFAULT, type HeadTag, mergeHeads, type PageHead, slotOf } from "../../protocol/pages.ts";

const mounted = new Map<object, { depth: number; head: PageHead }>();
/** By each tag as JSON. One that stays is left alone, or a style sheet would load again. */
const elements = new Map<string, Element>();

/** Sets something while a `<Head>` asks for it, and then puts back what was there. */
function borrow(read: () => string, write: (value: string) => void): (wanted: string | undefined) => void {
  let [before, last]: (string | undefined)[] = [];
  return (wanted) => {
    if (wanted === last) return;
    if (last === undefined) before = read();
    write(wanted ?? before ?? "");
    last = wanted;
  };
}

const setTitle = borrow(
  () => document.title,
  (title) => Object.assign(document, { title }),
);
const setLang = borrow(
  () => document.documentElement.getAttribute("lang") ?? "",
  (lang) => document.documentElement.setAttribute("lang", lang),
);

function add(tag: HeadTag): Element {
  for (const given of document.head.querySelectorAll(`[${BY_DEFAULT}]`))
    if (given.getAttribute(BY_DEFAULT) === slotOf(tag)) given.remove();
  const element = document.createElement(tag.tag);
  for (const [name, value] of Object.entries(tag.attributes)) element.setAttribute(name, value);
  if (tag.text) element.textContent = tag.text;
  return document.head.appendChild(element);
}

export function showHead(owner: object, head: { depth: number; head: PageHead } | undefined): void {
  if (head) mounted.set(owner, head);
  else mounted.delete(owner);
  const { lang, tags } = mergeHeads([...mounted.values()]);
  setLang(lang);
  setTitle(tags.findLast(({ tag }) => tag === "title")?.text);
  const wanted = new Map(tags.filter(({ tag }) => tag !== "title").map((tag) => [JSON.stringify(tag), tag]));
  for (const [key, element] of elements) {
    if (wanted.has(key)) continue;
    element.remove();
    elements.delete(key);
  }
  for (const [key, tag] of wanted) if (!elements.has(key)) elements.set(key, add(tag));
}
