import DOMPurify from "dompurify";
import { Marked } from "marked";
import { useLayoutEffect, useRef } from "preact/hooks";

const escaped = (text: string) => text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);

const marked = new Marked({
  renderer: {
    html: ({ text }) => escaped(text),
    // Loading a picture would tell its server whatever the model put in the address.
    image: ({ href, text }) => `<a href="${escaped(href)}">${escaped(text || href)}</a>`,
    code: ({ text, lang = "" }) =>
      `<pre tabindex="0"><code data-language="${escaped(lang)}">${escaped(text)}</code></pre>`,
    checkbox: ({ checked }) => (checked ? "☑ " : "☐ "),
  },
});

const ALLOWED = {
  ALLOWED_TAGS:
    "p br hr a strong em del code pre blockquote ul ol li h1 h2 h3 h4 h5 h6 table thead tbody tr th td".split(" "),
  ALLOWED_ATTR: ["href", "start", "align", "tabindex"],
  ADD_URI_SAFE_ATTR: ["start", "align", "tabindex"],
  ALLOWED_URI_REGEXP: /^(?:https?|mailto):/i,
};

DOMPurify.addHook("afterSanitizeAttributes", (element) => {
  if (!element.hasAttribute("href")) return;
  element.setAttribute("target", "_blank");
  element.setAttribute("rel", "noopener noreferrer");
});

/** The parsers are fetched with the first code block. Without them, the code stays plain. */
async function highlightIn(root: Element | null): Promise<void> {
  const blocks = [...(root?.querySelectorAll<HTMLElement>("code[data-language]") ?? [])];
  const languages = blocks.length > 0 && (await import("../code/languages.ts").catch(() => undefined));
  for (const block of blocks)
    if (languages && block.isConnected) languages.highlight(block, block.dataset.language ?? "");
}

/** A model's Markdown. HTML in it stays text, and a picture becomes a link. */
export function Markdown({ text }: { text: string }) {
  const root = useRef<HTMLDivElement>(null);
  const html = DOMPurify.sanitize(marked.parse(text, { async: false }), ALLOWED);
  useLayoutEffect(() => void highlightIn(root.current), [html]);
  return <div ref={root} class="markdown" dangerouslySetInnerHTML={{ __html: html }} />;
}
