import {
  CONTROL_ROLES,
  isChecked,
  isDisabled,
  isFolded,
  isHidden,
  isInline,
  layout,
  nameOf,
  roleOf,
  textOf,
  tidy,
} from "./accessibility.ts";

const MAX_LINES = 200;
const MAX_LINE_CHARACTERS = 300;
const GROUP_ROLES = new Set(
  "alert alertdialog dialog form heading list listitem navigation row status table tablist tabpanel article".split(" "),
);

function describe(element: Element, role: string): string {
  const isUpload = element instanceof HTMLInputElement && element.type === "file";
  const isField = element.matches(
    "input:not([type=checkbox], [type=radio], [type=submit], [type=button], [type=reset], [type=file]), textarea, select",
  );
  const states = [
    isField && `= ${JSON.stringify(Reflect.get(element, "value"))}`,
    element instanceof HTMLSelectElement &&
      `of ${[...element.options].map(({ textContent }) => tidy(textContent)).join(" | ")}`,
    isUpload && [...(element.files ?? [])].map(({ name }) => JSON.stringify(name)).join(" "),
    role === "link" && `-> ${element.getAttribute("href")}`,
    isChecked(element) && "(checked)",
    element.matches("[aria-pressed=true], [aria-selected=true], [aria-current]:not([aria-current=false])") &&
      "(selected)",
    isDisabled(element) && "(disabled)",
  ];
  return [isUpload ? "file input" : role, JSON.stringify(nameOf(element)), ...states.filter(Boolean)].join(" ");
}

function linesOf(parent: Element): string[] {
  const lines: string[] = [];
  let text = "";
  function add(...more: string[]): void {
    if (tidy(text)) lines.push(tidy(text));
    text = "";
    lines.push(...more);
  }
  function visit(node: Node): void {
    if (node.nodeType === Node.TEXT_NODE && !isFolded(node.parentElement)) text += node.textContent;
    if (!(node instanceof Element) || isHidden(node) || node.getAttribute("aria-hidden") === "true") return;
    const role = roleOf(node) ?? "";
    if (node.localName === "canvas") {
      layout.noteUnchecked("canvas");
      add("canvas (unchecked)");
    } else if (role === "heading" && !node.querySelector("a, button")) {
      add(`heading ${JSON.stringify(textOf(node))}`);
    } else if (CONTROL_ROLES.has(role) || role === "img") {
      add(describe(node, role));
    } else if (GROUP_ROLES.has(role)) {
      const inner = linesOf(node);
      const fits =
        ["heading", "listitem", "row", "alert", "status"].includes(role) &&
        inner.join().length < MAX_LINE_CHARACTERS - 50;
      if (inner.length > 0)
        add(...(fits ? [`${role}: ${inner.map(tidy).join(" | ")}`] : [role, ...inner.map((line) => `  ${line}`)]));
    } else {
      if (!isInline(node)) add();
      visitChildren(node);
      if (!isInline(node)) add();
    }
  }
  function visitChildren(element: Element): void {
    const spaced = layout.spacesChildren(element);
    for (const child of element.childNodes) {
      visit(child);
      if (spaced && child instanceof Element) text += " ";
    }
  }
  visitChildren(parent);
  add();
  return lines;
}

/** The page as a screen reader would tell it. */
export function outline(): string {
  const lines = linesOf(document.body).map((line) =>
    line.length > MAX_LINE_CHARACTERS ? `${line.slice(0, MAX_LINE_CHARACTERS)}…` : line,
  );
  // Such a page says nothing, and yet is not blank.
  if (lines.length === 0 && document.body.querySelector("img, svg, video, audio, iframe"))
    layout.noteUnchecked("pictures");
  const rest = lines.length > MAX_LINES ? [`… and ${lines.length - MAX_LINES} more lines`] : [];
  return [...lines.slice(0, MAX_LINES), ...rest].join("\n");
}
