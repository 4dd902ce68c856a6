// Does to the running app what its visitor did to the server's page.
import { type Deed, type Field, isTickable } from "./early-input.ts";

const MAX_FILE_FIELDS = 50;
const NAMING = ["type", "name", "href", "placeholder", "aria-label"];

/** A count or a time may differ between the server's page and the visitor's. */
const withoutNumbers = (text: string) => text.replace(/\d+/g, "0");

/** What a person knows an element by. */
function looksOf(element: Element): string {
  const text = element.matches("input,textarea,select,form") ? "" : element.textContent.slice(0, 200);
  const parts = [text, ...NAMING.map((name) => element.getAttribute(name))];
  return withoutNumbers(parts.join("\n"));
}

/** What tells each of some like elements from the others: the texts around it that are around no other, as in its row. */
const rowsOf = (alike: Element[]): string[][] =>
  alike.map((element, index) => {
    const isShared = (outer: Element) => [-1, 1].some((step) => outer.contains(alike[index + step] ?? null));
    let row = element;
    while (row.parentElement && row.id !== "app" && !isShared(row.parentElement)) row = row.parentElement;
    const texts = new Map<Node | null, string>();
    const walker = document.createTreeWalker(row, NodeFilter.SHOW_TEXT);
    // By element, since the server's page has one text where the app makes several.
    for (let node = walker.nextNode(); node; node = walker.nextNode())
      if (!element.contains(node)) texts.set(node.parentNode, (texts.get(node.parentNode) ?? "") + node.nodeValue);
    return [...texts.values()].filter((text) => text.trim());
  });

function isMostlyIn(row: string[], other: string[]): boolean {
  const others = new Set(other.map(withoutNumbers));
  return row.length === 0 || 2 * row.filter((text) => others.has(withoutNumbers(text))).length > row.length;
}

/** Gives a way to find an element in the page that the app renders. Where it is in doubt, it finds none. */
export function describe(root: Element, element: Element): () => Element | undefined {
  const [tag, looks] = [element.localName, looksOf(element)];
  const alike = () => [...root.getElementsByTagName(tag)].filter((other) => looksOf(other) === looks);
  const before = alike();
  const [rows, index] = [rowsOf(before), before.indexOf(element)];
  const row = rows[index] ?? [];
  const twinsIn = (elements: Element[], all: string[][]) => elements.filter((_, at) => `${all[at]}` === `${row}`);
  const twins = twinsIn(before, rows);
  return () => {
    const now = alike();
    if (now.length === 1 && before.length === 1) return now[0];
    // A stored choice or a shuffle may have given the browser other rows, or another order.
    const rowsNow = rowsOf(now);
    const twinsNow = twinsIn(now, rowsNow);
    if (twinsNow.length === twins.length) return twinsNow[twins.indexOf(element)];
    return now.length === before.length && isMostlyIn(row, rowsNow[index] ?? []) ? now[index] : undefined;
  };
}

const BUBBLING = { bubbles: true, cancelable: true, composed: true };

/** Preact renders, and here runs effects, in microtasks. No event of the visitor's can come between those. */
export async function rendered(): Promise<void> {
  for (let round = 0; round < 20; round++) await undefined;
}

async function click(target: Element, init: MouseEventInit): Promise<void> {
  const pointer = { ...BUBBLING, ...init, pointerType: "mouse", isPrimary: true, pointerId: 1 };
  for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"]) {
    target.dispatchEvent(new (type.startsWith("mouse") ? MouseEvent : PointerEvent)(type, pointer));
    await rendered();
  }
}

function edit(field: Field, change: () => void): void {
  change();
  field.dispatchEvent(new InputEvent("input", { bubbles: true, composed: true }));
}

function pressEnter(field: HTMLInputElement | HTMLTextAreaElement): void {
  if (field instanceof HTMLTextAreaElement) {
    edit(field, () => field.setRangeText("\n", field.value.length, field.value.length, "end"));
    return;
  }
  if (/^(?:submit|button|reset|file)$/.test(field.type)) {
    field.click();
    return;
  }
  const controls = [...(field.form?.elements ?? [])];
  const button = controls.find((control) => Reflect.get(control, "type") === "submit");
  if (button instanceof HTMLElement) button.click();
  else if (controls.filter((control) => control.matches("input")).length === 1) field.form?.requestSubmit();
}

/** `typedIn` has the fields that earlier deeds have typed in. */
export async function redo(deed: Deed, target: Element, typedIn: Set<Element>): Promise<void> {
  const field = target as HTMLInputElement;
  if (!target.isConnected || target.closest(":disabled:not(fieldset)")) return;
  if (deed.kind === "click") await click(target, deed.init);
  if (deed.kind === "dblclick") target.dispatchEvent(new MouseEvent("dblclick", { ...BUBBLING, ...deed.init }));
  if (deed.kind === "tick" && isTickable(target) && target.checked !== deed.isTicked) target.click();
  if (deed.kind === "submit" && target instanceof HTMLFormElement) target.requestSubmit();
  if (deed.kind === "change") target.dispatchEvent(new Event("change", { bubbles: true }));
  if (deed.kind === "files") edit(field, () => Object.assign(field, { files: deed.files }));
  if (deed.kind === "choose" && target instanceof HTMLSelectElement) {
    for (const option of target.options) option.selected = deed.values.includes(option.value);
    // In one go, since a render between the two events would put the old choice back.
    for (const type of ["input", "change"]) target.dispatchEvent(new Event(type, { bubbles: true }));
  }
  if (deed.kind === "type") {
    // The app may have emptied the field since, as after sending what was in it.
    const { after, value } = deed;
    const text = after !== undefined && typedIn.has(field) ? field.value + value.slice(after.length) : value;
    typedIn.add(field);
    edit(field, () => Object.assign(field, { value: text }));
  }
  if (deed.kind === "key") {
    const goesOn = target.dispatchEvent(new KeyboardEvent("keydown", { ...BUBBLING, ...deed.init }));
    await rendered();
    if (goesOn && deed.init.key === "Enter") pressEnter(field);
    target.dispatchEvent(new KeyboardEvent("keyup", { ...BUBBLING, ...deed.init }));
  }
  await rendered();
}

/**
 * A file dialog may stay open while the app starts, and then answers to a field that is gone. Call the result once the app
 * has rendered.
 */
export function followFileFields(root: Element): () => void {
  const fields = [...root.querySelectorAll<HTMLInputElement>("input[type=file]")].slice(0, MAX_FILE_FIELDS);
  const finders = fields.map((field) => ({ field, find: describe(root, field) }));
  return () => {
    for (const { field, find } of finders) {
      const successor = find();
      field.addEventListener("change", async () => {
        const target = successor?.isConnected ? successor : find();
        if (!target) return;
        await redo({ kind: "files", target: field, files: field.files }, target, new Set());
        await redo({ kind: "change", target: field }, target, new Set());
      });
    }
  };
}
