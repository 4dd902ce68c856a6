// Where linkedom's documents and elements are not a browser's.
import { extend, reflectFlags } from "./document.ts";

class HTMLDialogElement extends HTMLElement {}
Object.assign(globalThis, { HTMLDialogElement });

/** linkedom has these classes, but makes plain elements for their tags. */
const CLASS_NAMES = {
  Form: "form",
  Label: "label",
  FieldSet: "fieldset",
  OptGroup: "optgroup",
  Dialog: "dialog",
  Details: "details",
  Div: "div",
  Span: "span",
  Paragraph: "p",
};
const classes = new Map<string, new (owner: Document, tag: string) => HTMLElement>(
  Object.entries(CLASS_NAMES).map(([name, tag]) => [tag, Reflect.get(globalThis, `HTML${name}Element`)]),
);

const { createElement } = document;
const doctype = Object.getOwnPropertyDescriptor(Document.prototype, "doctype");

extend(Object.getPrototypeOf(document) as Document, {
  createElement(tag: string, options?: ElementCreationOptions) {
    const Class = classes.get(tag);
    return Class ? new Class(this, tag) : createElement.call(this, tag, options);
  },
  get doctype() {
    return doctype?.get?.call(this);
  },
  // linkedom reads the name from `RegExp.$1`, which QuickJS lacks.
  set doctype(text: string) {
    doctype?.set?.call(this, text);
    Object.assign(this.doctype ?? {}, { name: /^\S*/.exec(text)?.[0].toLowerCase() });
  },
});
Reflect.set(document, "doctype", "html");

const HEAD_TAGS = ["title", "meta", "link", "base", "style", "script"];

/** Gives a parsed page the `html`, `head` and `body` that its text may leave out. */
function complete(page: Document): Document {
  const loose = (parent: Node) => [...parent.childNodes].filter((node) => node.nodeType !== Node.DOCUMENT_TYPE_NODE);
  const html = page.querySelector("html") ?? page.createElement("html");
  const [head, body] = ["head", "body"].map((tag) => page.querySelector(tag) ?? page.createElement(tag)) as [
    Element,
    Element,
  ];
  let isInBody = false;
  for (const node of loose(page).flatMap((top) => (top === html ? loose(html) : top))) {
    const isForHead = node instanceof Element ? HEAD_TAGS.includes(node.localName) : !node.textContent?.trim();
    isInBody ||= node !== head && !isForHead;
    if (node !== head && node !== body) (isInBody ? body : head).append(node);
  }
  html.append(head, body);
  if (!html.parentNode) page.appendChild(html);
  return page;
}

const { parseFromString } = DOMParser.prototype;
extend(DOMParser.prototype, {
  parseFromString(text: string, type: DOMParserSupportedType) {
    const parsed = parseFromString.call(this, text, type);
    return type === "text/html" ? complete(parsed) : parsed;
  },
});

/** Elements that have asked for the focus by their attribute. */
export const autofocusing: HTMLElement[] = [];

const { getAttributeNode, setAttribute, removeAttribute } = Element.prototype;

// The names of an HTML element's attributes have no case, so `readOnly` is `readonly`.
extend(HTMLElement.prototype, {
  getAttributeNode(name: string) {
    return getAttributeNode.call(this, name.toLowerCase());
  },
  setAttribute(given: string, value: unknown) {
    const name = given.toLowerCase();
    if (name === "autofocus") autofocusing.push(this);
    setAttribute.call(this, name, String(value));
  },
  removeAttribute(name: string) {
    removeAttribute.call(this, name.toLowerCase());
  },
  get contentEditable(): string {
    return this.getAttribute("contenteditable") ?? "inherit";
  },
  set contentEditable(value: string) {
    this.setAttribute("contenteditable", value);
  },
  get isContentEditable(): boolean {
    const own = this.getAttribute("contenteditable");
    return own === null || own === "inherit" ? (this.parentElement?.isContentEditable ?? false) : own !== "false";
  },
  get draggable(): boolean {
    return this.getAttribute("draggable") === "true";
  },
  set draggable(value: boolean) {
    this.setAttribute("draggable", String(Boolean(value)));
  },
  get innerText(): string {
    return Reflect.get(Element.prototype, "innerText", this);
  },
  set innerText(text: string) {
    this.textContent = text;
  },
});
reflectFlags(HTMLElement.prototype, "autofocus inert");
reflectFlags(HTMLInputElement.prototype, "autofocus");
