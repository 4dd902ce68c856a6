// What a click does once the page's listeners have had it.
import { type Control, isButton, isCheckable, isControl, isTurnedOff, radioGroupOf } from "./controls.ts";
import { popoverOf } from "./disclosures.ts";
import { extend, lineOf } from "./document.ts";
import { atOnce, type Happening, send } from "./events.ts";
import { moveFocus } from "./focus.ts";
import { resetForm, submitForm } from "./forms.ts";
import { noteEvent, noteUnchecked } from "./journal.ts";
import { noteDownload, objectUrls } from "./loading.ts";
import { visit } from "./navigation.ts";

export const MOUSE = {
  button: 0,
  clientX: 0,
  clientY: 0,
  ctrlKey: false,
  metaKey: false,
  shiftKey: false,
  altKey: false,
};

export function* announceChange(control: Element): Happening {
  yield* send(control, "input");
  yield* send(control, "change");
}

function followLink(link: Element): void {
  const href = link.getAttribute("href") ?? "";
  const download = link.getAttribute("download") ?? undefined;
  if (download !== undefined && URL.parse(href, location.href)?.origin !== location.origin)
    void Promise.resolve(objectUrls.get(href)?.text() ?? href).then((text) => noteDownload(download, text));
  else if (download === undefined && link.getAttribute("target") === "_blank")
    noteEvent(`The page opened ${href} in a new tab`);
  else visit(href, { download });
}

function* pressButton(button: Control): Happening {
  const { form, type } = button;
  const action = button.getAttribute("popovertargetaction") ?? "toggle";
  if (form && (type === "submit" || type === "image")) yield* submitForm(form, button);
  else if (form && type === "reset") yield* resetForm(form);
  else popoverOf(button)?.togglePopover(action === "toggle" ? undefined : action === "show");
}

function* toggle(box: HTMLInputElement, fields: object): Happening {
  const was = box.checked;
  const rival = box.type === "radio" ? radioGroupOf(box).find(({ checked }) => checked) : undefined;
  box.checked = box.type === "radio" || !was;
  if (yield* send(box, "click", fields)) {
    if ((box.type === "checkbox" || box.checked !== was) && box.isConnected) yield* announceChange(box);
  } else if (rival) rival.checked = true;
  else box.checked = was;
}

const acts = (element: Element) =>
  isControl(element) ||
  ["label", "summary"].includes(element.localName) ||
  (element.localName === "a" && element.hasAttribute("href"));

export function* activate(element: Element, fields: object = MOUSE): Happening {
  const actors = lineOf(element).filter(acts);
  if (actors.some(isTurnedOff)) return;
  if (isCheckable(element)) return yield* toggle(element, fields);
  if (!(yield* send(element, "click", fields))) return;
  // A button that does nothing itself leaves the click to a link around it.
  const [first] = actors;
  const isIdle = first instanceof HTMLButtonElement && (!first.form || first.type === "button");
  const actor = (isIdle && actors.find(({ localName }) => localName === "a")) || first;
  if (!actor || isTurnedOff(actor)) return;
  if (actor instanceof HTMLLabelElement) {
    const { control } = actor;
    if (!control) return;
    yield* moveFocus(control);
    yield* activate(control, fields);
  } else if (isControl(actor)) {
    if (actor.type === "file") noteUnchecked("uploads");
    if (isButton(actor)) yield* pressButton(actor);
  } else if (actor.localName === "a") followLink(actor);
  else if (actor.parentElement instanceof HTMLDetailsElement) actor.parentElement.open = !actor.parentElement.open;
}

extend(HTMLElement.prototype, {
  click() {
    atOnce(activate(this));
  },
});
