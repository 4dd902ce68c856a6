// The parts of the DOM that libraries of components use, and that an app's own code seldom does.
import { isHidden, isInline } from "./accessibility.ts";
import { extend } from "./document.ts";
import { noteUnchecked } from "./journal.ts";

const FILTER = { FILTER_ACCEPT: 1, FILTER_REJECT: 2, FILTER_SKIP: 3 };
const SHOWN = { SHOW_ALL: 0xffffffff, SHOW_ELEMENT: 1, SHOW_TEXT: 4, SHOW_COMMENT: 128 };

/** It walks in the document's order, forwards and backwards. */
function createTreeWalker(root: Node, whatToShow = SHOWN.SHOW_ALL, filter?: NodeFilter | null) {
  function verdictOn(node: Node): number {
    if (!(whatToShow & (1 << (node.nodeType - 1)))) return FILTER.FILTER_SKIP;
    if (!filter) return FILTER.FILTER_ACCEPT;
    return typeof filter === "function" ? filter(node) : filter.acceptNode(node);
  }
  const within = (parent: Node): Node[] => [...parent.childNodes].flatMap((child) => [child, ...within(child)]);
  function move(backwards: boolean): Node | null {
    const nodes = [root, ...within(root)];
    if (backwards) nodes.reverse();
    let rejected: Node | undefined;
    for (const node of nodes.slice(nodes.indexOf(walker.currentNode) + 1)) {
      if (rejected?.contains(node)) continue;
      const verdict = verdictOn(node);
      if (verdict === FILTER.FILTER_REJECT && !backwards) rejected = node;
      if (verdict !== FILTER.FILTER_ACCEPT) continue;
      walker.currentNode = node;
      return node;
    }
    return null;
  }
  const walker = {
    root,
    currentNode: root,
    nextNode: (): Node | null => move(false),
    previousNode: (): Node | null => move(true),
  };
  return walker;
}

const INITIAL_VALUES: [RegExp, string][] = [
  [/^(?:animation-name|transform|translate|scale|rotate|filter|backdrop-filter|perspective|contain)$/, "none"],
  [/^(?:visibility|overflow(?:-[xy])?)$/, "visible"],
  [/^(?:margin|padding|border-.*width|line-height)/, "0px"],
  [/-(?:duration|delay)$/, "0s"],
  [/^(?:width|height|top|left|right|bottom|z-index|will-change|pointer-events)$/, "auto"],
  [/^position$/, "static"],
  [/^opacity$/, "1"],
  [/^direction$/, "ltr"],
  [/^font-size$/, "16px"],
  [/^container-type$/, "normal"],
];

/** An element's own `style`, over what a page with no style sheet has. */
function getComputedStyle(element: HTMLElement): object {
  noteUnchecked("layout");
  function getPropertyValue(name: string): string {
    const own = element.style?.getPropertyValue(name);
    if (own) return own;
    if (name === "display") return isHidden(element) ? "none" : isInline(element) ? "inline" : "block";
    return INITIAL_VALUES.find(([names]) => names.test(name))?.[1] ?? "";
  }
  const dashed = (name: string) => name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
  return new Proxy(
    { getPropertyValue },
    {
      get: (own, name) =>
        Reflect.get(own, name) ?? (typeof name === "string" ? getPropertyValue(dashed(name)) : undefined),
    },
  );
}

/** Libraries take these getters from the prototypes, since a form's fields can hide them on the form itself. */
function exposeGetters(prototype: object, names: string): void {
  for (const name of names.split(" ")) {
    let owner: object | null = prototype;
    while (owner && !Object.getOwnPropertyDescriptor(owner, name)?.get) owner = Object.getPrototypeOf(owner);
    const inherited = owner && Object.getOwnPropertyDescriptor(owner, name);
    Object.defineProperty(
      prototype,
      name,
      inherited ?? {
        configurable: true,
        // linkedom keeps it on each node.
        get(this: object) {
          return Object.getOwnPropertyDescriptor(this, name)?.value;
        },
        set(this: object, value: unknown) {
          Object.defineProperty(this, name, { value, writable: true, enumerable: true, configurable: true });
        },
      },
    );
  }
}

const TAKES_FOCUS = "a[href], button, input, select, textarea, summary, iframe, [contenteditable]";

export function installForPackages(hasPackages: boolean): void {
  Object.assign(globalThis, { NodeFilter: { ...FILTER, ...SHOWN }, getComputedStyle });
  extend(document, { createTreeWalker, defaultView: globalThis });
  extend(Element.prototype, { hasPointerCapture: () => false });
  extend(Node.prototype, {
    contains(other: Node | null): boolean {
      let node = other;
      while (node && node !== this) node = node.parentNode;
      return Boolean(node);
    },
  });
  // These make every node slower to create.
  if (hasPackages) {
    exposeGetters(Node.prototype, "nodeType parentNode");
    exposeGetters(Element.prototype, "localName firstElementChild nextElementSibling");
  }
  extend(HTMLElement.prototype, {
    get tabIndex(): number {
      const given = Number.parseInt(this.getAttribute("tabindex") ?? "", 10);
      return Number.isNaN(given) ? (this.matches(TAKES_FOCUS) ? 0 : -1) : given;
    },
    set tabIndex(value: number) {
      this.setAttribute("tabindex", String(value));
    },
  });
}
