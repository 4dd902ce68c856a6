import { activate, MOUSE } from "./activation.ts";
import { isTurnedOff } from "./controls.ts";
import { dismissPopovers } from "./disclosures.ts";
import { lineOf } from "./document.ts";
import { type Happening, send } from "./events.ts";
import { isFocusable, isShown, moveFocus } from "./focus.ts";

const POINTER = { ...MOUSE, pointerId: 1, pointerType: "mouse", isPrimary: true };

/** What the pointer is over, innermost first. */
let hovered: Element[] = [];

function* hover(element: Element): Happening {
  const [left, entered] = [hovered.filter(({ isConnected }) => isConnected), lineOf(element)];
  const [last] = left;
  hovered = entered;
  for (const device of last === element ? [] : ["pointer", "mouse"]) {
    const [leaving, coming] = [element, last ?? null].map((relatedTarget) => ({ ...POINTER, relatedTarget }));
    if (last) yield* send(last, `${device}out`, leaving);
    for (const each of left) if (!entered.includes(each)) yield* send(each, `${device}leave`, leaving);
    yield* send(element, `${device}over`, coming);
    for (const each of entered.toReversed()) if (!left.includes(each)) yield* send(each, `${device}enter`, coming);
  }
  for (const type of ["pointermove", "mousemove"]) yield* send(element, type, POINTER);
}

/** `detail` is 2 for the second click of two. */
export function* click(element: Element, detail = 1): Happening {
  const fields = { ...POINTER, detail };
  if (detail === 1) yield* hover(element);
  const hasMouseEvents = yield* send(element, "pointerdown", { ...fields, buttons: 1 });
  if (!hasMouseEvents || (yield* send(element, "mousedown", { ...fields, buttons: 1 })))
    yield* moveFocus(lineOf(element).find(isFocusable));
  dismissPopovers(element);
  // As when a list closes because its field lost the focus: the button comes up on something else.
  if (!isShown(element) || isTurnedOff(element)) return;
  yield* send(element, "pointerup", fields);
  if (hasMouseEvents) yield* send(element, "mouseup", fields);
  if (element.isConnected) yield* activate(element, fields);
}

export function* doubleClick(element: Element): Happening {
  yield* click(element);
  yield* click(element, 2);
  yield* send(element, "dblclick", { ...MOUSE, detail: 2 });
}
