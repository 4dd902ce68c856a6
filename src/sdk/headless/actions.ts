// What a person does, as the events that a browser would send.
import type { ElementAction } from "../../protocol/headless.ts";
import { isChecked, isDisabled, nameOf } from "./accessibility.ts";
import { activate, announceChange } from "./activation.ts";
import { paint } from "./clock.ts";
import { shownText, takesTyping } from "./controls.ts";
import { type Happening, hasListener } from "./events.ts";
import { commitEdit, editedField, isInert, moveFocus, topModal } from "./focus.ts";
import { submitForm } from "./forms.ts";
import { PICKED, SCALES } from "./input-types.ts";
import { noteEvent, Refusal } from "./journal.ts";
import { insert, press, submitButtonsOf } from "./keyboard.ts";
import { click, doubleClick } from "./mouse.ts";
import { choose, isOffered } from "./selects.ts";

/** Why a person could not use an element now. */
export function obstacleTo(element: Element): string | undefined {
  if (element !== document.body && isInert(element)) return topModal() ? "a modal dialog is in the way" : "it is inert";
  if (!isDisabled(element)) return undefined;
  const field = editedField();
  if (!field || !hasListener(field, "change")) return "it is disabled";
  return `it is disabled. The onChange of ${JSON.stringify(nameOf(field))} runs only when the field loses the focus, and onInput at each key`;
}

const controlFor = (element: HTMLElement) => (element instanceof HTMLLabelElement && element.control) || element;

function fieldOf(given: HTMLElement): HTMLElement {
  const field = controlFor(given);
  const type = field instanceof HTMLInputElement ? field.type : "";
  if (type === "file") throw new Refusal("it is a file input. Use browse --real … upload NAME PATH");
  if (!takesTyping(field) && !PICKED.includes(type) && !field.isContentEditable)
    throw new Refusal("it is not a text field");
  if (field.hasAttribute("readonly")) throw new Refusal("it is read-only");
  return field;
}

const formatOf = ({ type }: HTMLInputElement) =>
  `a ${type} field takes ${SCALES[type]?.format ?? "a value such as #3366ff"}`;

function* pick(input: HTMLInputElement, given: string): Happening {
  yield* moveFocus(input);
  input.value = given.trim();
  if (input.value.toLowerCase() !== given.trim().toLowerCase())
    noteEvent(`${JSON.stringify(given)} became ${JSON.stringify(input.value)}, since ${formatOf(input)}`);
  yield* announceChange(input);
}

/** As Playwright does: the text comes at once, with no keys, and `change` waits until the field loses the focus. */
function* fill(element: HTMLElement, text: string): Happening {
  const field = fieldOf(element);
  if (field instanceof HTMLInputElement && PICKED.includes(field.type)) return yield* pick(field, text);
  if (field instanceof HTMLInputElement && field.type === "number" && Number.isNaN(Number(text)))
    throw new Refusal(formatOf(field));
  yield* moveFocus(field);
  if (takesTyping(field)) field.select();
  else field.replaceChildren();
  yield* text === "" && takesTyping(field) ? press("Delete") : insert(text);
}

function* type(element: HTMLElement, text: string): Happening {
  const field = fieldOf(element);
  if (field instanceof HTMLInputElement && PICKED.includes(field.type)) return yield* pick(field, field.value + text);
  yield* moveFocus(field);
  if (takesTyping(field)) field.setSelectionRange(shownText(field).length, shownText(field).length);
  for (const character of text) {
    yield* press(character === "\n" ? "Enter" : character);
    if (paint()) yield;
  }
}

function* submit(element: Element): Happening {
  const forms = document.querySelectorAll("form");
  const form = element.closest("form") ?? (element === document.body && forms.length === 1 ? forms[0] : undefined);
  if (!form) throw new Refusal("it is not in a form");
  yield* commitEdit();
  const buttons = submitButtonsOf(form);
  const button = buttons.find((candidate) => candidate === element) ?? buttons[0];
  if (button && isDisabled(button)) throw new Refusal("its form's submit button is disabled");
  yield* button ? activate(button) : submitForm(form);
}

function* select(element: HTMLElement, wanted: string): Happening {
  const list = controlFor(element);
  if (!(list instanceof HTMLSelectElement)) throw new Refusal("it is not a <select>");
  yield* moveFocus(list);
  const option = [...list.options].find(({ value, text }) => value === wanted || text === wanted);
  if (!option) throw new Refusal(`it has no option "${wanted}"`);
  if (!isOffered(option)) throw new Refusal(`its option "${wanted}" is disabled`);
  choose(list, option);
  yield* announceChange(list);
}

const setter = (checked: boolean) =>
  function* (element: HTMLElement): Happening {
    if (isChecked(controlFor(element)) !== checked) yield* click(element);
  };

export const ACTIONS: Record<ElementAction, (element: HTMLElement, value: string) => Happening> = {
  click: (element) => click(element),
  dblclick: doubleClick,
  fill,
  type,
  *press(element, combination) {
    yield* moveFocus(element);
    yield* press(combination);
  },
  check: setter(true),
  uncheck: setter(false),
  select,
  submit,
};
