// The page's part of a step: it finds the element, and says where the mouse or the keyboard must go.
import type { LocatorStep } from "../../protocol/headless.ts";
import type { Prepared, PreparedAction } from "../../protocol/real-page.ts";
import { isChecked, isDisabled, tidy } from "../headless/accessibility.ts";
import { locate } from "../headless/locate.ts";
import { tellEvent } from "./journal.ts";
import { briefly } from "./survey.ts";

/** A person picks these, and does not type them. */
const PICKED_TYPES = ["color", "date", "datetime-local", "month", "range", "time", "week"];
const OTHER_TYPES = ["button", "checkbox", "file", "image", "radio", "reset", "submit"];

/** Where in an element a person would try, as parts of its width and height. */
const SPOTS = [0.5, 0.15, 0.85].flatMap((down) => [0.5, 0.15, 0.85].map((across) => ({ across, down })));

export let prepared: HTMLElement | undefined;

const labelsOf = (element: Element): Element[] => [...(Reflect.get(element, "labels") ?? [])];

/** An input that is styled away is clicked through its label. */
function pointAt(element: Element): Prepared {
  let cover: Element | null = null;
  for (const block of ["nearest", "center"] as const) {
    for (const target of [element, ...labelsOf(element)]) {
      target.scrollIntoView({ block, inline: block, behavior: "instant" });
      const passesClicks = getComputedStyle(target).pointerEvents === "none";
      for (const { left, top, width, height } of target.getClientRects()) {
        for (const { across, down } of SPOTS) {
          const point = { x: left + width * across, y: top + height * down };
          const hit = document.elementFromPoint(point.x, point.y);
          if (target.contains(hit) || (passesClicks && hit?.contains(target))) return { point };
          if (!hit?.contains(target)) cover ??= hit;
        }
      }
    }
  }
  return { refusal: cover ? `it is covered by ${briefly(cover)}` : "it has no place on the screen", mayChange: true };
}

function centre(element: Element): Prepared {
  element.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
  const { left, right, top, bottom } = element.getBoundingClientRect();
  const middle = (from: number, to: number, limit: number) => (Math.max(from, 0) + Math.min(to, limit)) / 2;
  return { point: { x: middle(left, right, innerWidth), y: middle(top, bottom, innerHeight) } };
}

function changed(control: Element): Prepared {
  for (const type of ["input", "change"]) control.dispatchEvent(new Event(type, { bubbles: true }));
  return {};
}

function enterField(element: HTMLElement, value: string, replaces: boolean): Prepared {
  const field = element instanceof HTMLLabelElement ? element.control : element;
  const isField =
    field instanceof HTMLTextAreaElement || (field instanceof HTMLInputElement && !OTHER_TYPES.includes(field.type));
  if (!field || !(isField || field.isContentEditable)) return { refusal: "it is not a text field" };
  if (isField && field.readOnly) return { refusal: "it is read-only" };
  if (replaces && isField && field.type === "number" && Number.isNaN(Number(value)))
    return { refusal: "it takes only a number" };
  const wasFocused = document.activeElement === field;
  field.focus();
  if (document.activeElement !== field) return { refusal: "it does not take the focus", mayChange: true };
  if (isField && PICKED_TYPES.includes(field.type)) {
    field.value = value.trim();
    if (field.value.toLowerCase() !== value.trim().toLowerCase())
      tellEvent(`${JSON.stringify(value)} became ${JSON.stringify(field.value)} in a ${field.type} field`);
    return changed(field);
  }
  if (replaces || !wasFocused) {
    if (isField) field.select();
    else getSelection()?.selectAllChildren(field);
  }
  if (!replaces && !wasFocused) getSelection()?.modify("move", "forward", "documentboundary");
  return { needsKeys: true };
}

function select(element: HTMLElement, wanted: string): Prepared {
  if (!(element instanceof HTMLSelectElement)) return { refusal: "it is not a <select>" };
  const option = [...element.options].find(({ value, text }) => value === wanted || tidy(text) === wanted);
  if (!option) return { refusal: `it has no option "${wanted}"` };
  if (option.matches(":disabled")) return { refusal: `its option "${wanted}" is disabled` };
  element.focus();
  element.selectedIndex = option.index;
  return changed(element);
}

function submit(element: HTMLElement): Prepared {
  const { forms } = document;
  const form = element.closest("form") ?? (element === document.body && forms.length === 1 ? forms[0] : undefined);
  if (!form) return { refusal: "it is not in a form" };
  const buttons = [...form.elements].filter((control) => Reflect.get(control, "type") === "submit");
  const button = buttons.find((candidate) => candidate === element) ?? buttons[0];
  if (button && isDisabled(button)) return { refusal: "its form's submit button is disabled" };
  if (button?.checkVisibility()) return pointAt(button);
  form.requestSubmit();
  return {};
}

const PREPARE: Record<PreparedAction, (element: HTMLElement, value: string) => Prepared> = {
  centre,
  click: pointAt,
  dblclick: pointAt,
  check: (element) => (isChecked(element) ? {} : pointAt(element)),
  uncheck: (element) => (isChecked(element) ? pointAt(element) : {}),
  fill: (element, value) => enterField(element, value, true),
  type: (element, value) => enterField(element, value, false),
  press(element) {
    element.focus();
    return { needsKeys: true };
  },
  select,
  submit,
};

export function prepare(action: PreparedAction, target: LocatorStep[] | null, value: string): Prepared {
  const found = target ? locate(target) : [document.activeElement ?? document.body];
  const [element] = found;
  if (!element) return { refusal: "nothing matches", mayChange: true };
  if (found.length > 1) return { refusal: `${found.length} elements match` };
  if (isDisabled(element)) return { refusal: "it is disabled", mayChange: true };
  prepared = element as HTMLElement;
  return PREPARE[action](prepared, value);
}
