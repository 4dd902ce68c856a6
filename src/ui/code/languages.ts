import { css } from "@codemirror/lang-css";
import { javascript } from "@codemirror/lang-javascript";
import { json } from "@codemirror/lang-json";
import { markdown } from "@codemirror/lang-markdown";
import type { LanguageSupport } from "@codemirror/language";
import { classHighlighter, highlightCode } from "@lezer/highlight";

/** By a file's extension, or the word after a code fence. */
export function languageOf(name: string): LanguageSupport | undefined {
  if (/^(?:[cm]?ts|typescript)$/.test(name)) return javascript({ typescript: true });
  if (/^(?:[cm]?js|[jt]sx|javascript|html)$/.test(name)) return javascript({ typescript: true, jsx: true });
  if (name === "json") return json();
  if (name === "css") return css();
  return name === "md" || name === "markdown" ? markdown() : undefined;
}

/** Colours an element's text in place, with the classes that the editor uses. */
export function highlight(element: Element, name: string): void {
  const code = element.textContent ?? "";
  const tree = languageOf(name)?.language.parser.parse(code);
  if (!tree) return;
  element.replaceChildren();
  const put = (textContent: string, className: string) =>
    element.append(className ? Object.assign(document.createElement("span"), { className, textContent }) : textContent);
  highlightCode(code, tree, classHighlighter, put, () => element.append("\n"));
}
