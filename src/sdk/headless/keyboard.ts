// Keys and typed text, which go to whatever has the focus.
import { KEY_CODES } from "../../protocol/keys.ts";
import { activate } from "./activation.ts";
import {
  type Control,
  controlsOf,
  isButton,
  isCheckable,
  isControl,
  isTurnedOff,
  radioGroupOf,
  selectionOf,
  setTyped,
  shownText,
  takesTyping,
} from "./controls.ts";
import { closeTopmost } from "./disclosures.ts";
import { type Happening, send } from "./events.ts";
import { beginEdit, commitEdit, focusableWithin, moveFocus } from "./focus.ts";
import { submitForm } from "./forms.ts";
import { PICKED } from "./input-types.ts";
import { noteUnchecked, noteUnsent } from "./journal.ts";

const CODES: Record<string, string> = { " ": "Space", "/": "Slash", ".": "Period", ",": "Comma", "-": "Minus" };
const MODIFIERS = ["Control", "Alt", "Shift", "Meta"];

const active = () => (document.activeElement ?? document.body) as HTMLElement;
const isCharacter = (key: string) => [...key].length === 1;

/** Puts `text` in the place of what is selected. With no text and no selection, `reach` says which side is deleted. */
export function* insert(text: string, inputType = "insertText", reach = 0): Happening {
  const field = active();
  const details = { inputType, data: inputType === "insertText" ? text : null };
  if (field.isContentEditable) {
    if (reach !== 0 || inputType !== "insertText") noteUnchecked("editing rich text");
    field.append(text);
    yield* send(field, "input", details);
  }
  if (!takesTyping(field) || field.readOnly || !(yield* send(field, "beforeinput", details))) return;
  const old = shownText(field);
  let [start, end] = selectionOf(field);
  if (start === end && reach < 0) start -= [...old.slice(0, start)].at(-1)?.length ?? 0;
  else if (start === end && reach > 0) end += [...old.slice(end)][0]?.length ?? 0;
  const limit = field.type === "number" ? Number.NaN : Number.parseInt(field.getAttribute("maxlength") ?? "", 10);
  const line = field.type === "textarea" ? text : text.replace(/[\r\n]+$/, "").replace(/\r\n|[\r\n]/g, " ");
  const allowed = field.type === "number" ? line.replace(/[^\d.eE+-]/g, "") : line;
  const added = limit >= 0 ? allowed.slice(0, Math.max(0, limit - old.length + end - start)) : allowed;
  if (added === "" && start === end) return;
  beginEdit(field);
  setTyped(field, old.slice(0, start) + added + old.slice(end), start + added.length);
  yield* send(field, "input", details);
}

export const submitButtonsOf = (form: Element): Control[] =>
  controlsOf(form).filter(({ type }) => type === "submit" || type === "image");

function* submitImplicitly(form: HTMLFormElement, from: Element): Happening {
  const [button] = submitButtonsOf(form);
  const isLine = (control: Element) => control instanceof HTMLInputElement && takesTyping(control);
  if (button && isTurnedOff(button)) noteUnsent("its submit button is disabled");
  else if (button) yield* activate(button);
  else if (controlsOf(form).filter(isLine).length > 1)
    noteUnsent("Enter sends a form of several fields only if it has a submit button");
  else if (isLine(from) || PICKED.includes((from as Control).type)) yield* submitForm(form);
}

function* enter(element: HTMLElement): Happening {
  if (element instanceof HTMLTextAreaElement || element.isContentEditable) yield* insert("\n", "insertLineBreak");
  else if (isButton(element) || element.matches("a[href], summary")) yield* activate(element);
  else if (element instanceof HTMLInputElement) {
    yield* commitEdit();
    if (element.form) yield* submitImplicitly(element.form, element);
  }
}

function* tab(from: Element, backwards: boolean): Happening {
  const indexOf = (element: Element) => Number(element.getAttribute("tabindex") ?? 0);
  const rank = (element: Element) => (indexOf(element) > 0 ? indexOf(element) : 2 ** 15);
  function isStop(element: Element): boolean {
    const group = isCheckable(element) && element.type === "radio" ? radioGroupOf(element) : [];
    const isPassed = group.some((radio) => radio !== element && (radio.checked || radio === from));
    return element === from || (indexOf(element) >= 0 && !isPassed);
  }
  const stops = focusableWithin(document.body)
    .filter(isStop)
    .sort((a, b) => rank(a) - rank(b));
  if (backwards) stops.reverse();
  // In a browser the key first moves between the parts of a date.
  if (isControl(from) && PICKED.includes(from.type)) noteUnchecked("keys within a control");
  const next = stops[stops.indexOf(from) + 1];
  yield* moveFocus(next);
  if (next instanceof HTMLInputElement && next === active()) next.select();
}

function keyFields(given: string, held: string[]) {
  const key = given === "Space" ? " " : (/^(?:Key|Digit)(\w)$/.exec(given)?.[1]?.toLowerCase() ?? given);
  const upper = key.toUpperCase();
  const named = /^\d$/.test(key) ? `Digit${key}` : /^[a-z]$/i.test(key) ? `Key${upper}` : undefined;
  const keyCode = KEY_CODES[key] ?? (named || key === " " ? upper.charCodeAt(0) : 0);
  return {
    key,
    code: named ?? CODES[key] ?? (MODIFIERS.includes(key) ? `${key}Left` : key),
    keyCode,
    which: keyCode,
    repeat: false,
    isComposing: false,
    ctrlKey: held.includes("Control"),
    metaKey: held.includes("Meta"),
    shiftKey: held.includes("Shift"),
    altKey: held.includes("Alt"),
  };
}

function* afterKeyDown(fields: ReturnType<typeof keyFields>): Happening {
  const { key, shiftKey } = fields;
  const element = active();
  if (fields.ctrlKey || fields.metaKey || fields.altKey) {
    if (key.toLowerCase() === "a" && takesTyping(element)) element.select();
    else if (key !== "Enter" && takesTyping(element)) noteUnchecked("keys within a control");
  } else if (key === "Enter" || isCharacter(key)) {
    const charCode = key === "Enter" ? 13 : key.codePointAt(0);
    if (!(yield* send(element, "keypress", { ...fields, charCode, keyCode: charCode, which: charCode }))) return;
    yield* key === "Enter" ? enter(element) : insert(key);
  } else if (key === "Tab") yield* tab(element, shiftKey);
  else if (key === "Escape") yield* closeTopmost();
  else if (key === "Backspace") yield* insert("", "deleteContentBackward", -1);
  else if (key === "Delete") yield* insert("", "deleteContentForward", 1);
  else if (isControl(element) && !isButton(element) && !MODIFIERS.includes(key)) noteUnchecked("keys within a control");
}

/** `combination` is a key's name, after any modifiers: `Enter`, `Shift+Enter`, `a`. */
export function* press(combination: string): Happening {
  const keys = combination.split(/\+(?=.)/).map((key) => (/^(?:Ctrl|ControlOrMeta)$/.test(key) ? "Control" : key));
  const held = keys.slice(0, -1);
  for (const [index, key] of held.entries()) yield* send(active(), "keydown", keyFields(key, held.slice(0, index + 1)));
  const fields = keyFields(keys.at(-1) ?? "", held);
  const target = active();
  const proceeds = yield* send(target, "keydown", fields);
  if (proceeds) yield* afterKeyDown(fields);
  const isReleased = yield* send(active(), "keyup", fields);
  const takesSpace = isButton(target) || isCheckable(target) || target.localName === "summary";
  if (fields.key === " " && proceeds && isReleased && takesSpace && target === active()) yield* activate(target);
  while (held.length > 0) yield* send(active(), "keyup", keyFields(held.pop() ?? "", held));
}
