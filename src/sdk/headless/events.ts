import { guarded } from "./journal.ts";

type Listener = ((event: PageEvent) => unknown) | { handleEvent(event: PageEvent): unknown };
type Options = boolean | { capture?: boolean; once?: boolean; signal?: AbortSignal };

interface Registration {
  type: string;
  listener: Listener;
  capture: boolean;
  once: boolean;
}

const registrations = new WeakMap<object, Set<Registration>>();

/**
 * Work that sends events, and yields after each listener. When a person caused it, a browser runs its promise jobs
 * there, and so the page renders. When a script did, it does not.
 */
export type Happening<Result = void> = Generator<void, Result, void>;

/** As when a script caused it. */
export function atOnce<Result>(happening: Happening<Result>): Result {
  for (;;) {
    const step = happening.next();
    if (step.done) return step.value;
  }
}

/** What it is given becomes its fields. */
class PageEvent {
  readonly type: string;
  readonly timeStamp = performance.now();
  bubbles = false;
  cancelable = false;
  defaultPrevented = false;
  cancelBubble = false;
  stopped = false;
  target: object | null = null;
  currentTarget: object | null = null;
  path: object[] = [];

  constructor(type: string, fields: object = {}) {
    this.type = type;
    Object.assign(this, fields);
  }

  preventDefault(): void {
    this.defaultPrevented ||= this.cancelable;
  }

  stopPropagation(): void {
    this.cancelBubble = true;
  }

  stopImmediatePropagation(): void {
    this.cancelBubble = true;
    this.stopped = true;
  }

  composedPath(): object[] {
    return this.path;
  }
}

class UIEvent extends PageEvent {
  getModifierState(key: string): boolean {
    return Reflect.get(this, `${key === "Control" ? "ctrl" : key.toLowerCase()}Key`) === true;
  }
}
class MouseEvent extends UIEvent {}

const kinds = (names: string, Base: typeof PageEvent) =>
  Object.fromEntries(names.split(" ").map((name) => [`${name}Event`, class extends Base {}]));

export const EVENT_CLASSES: Record<string, typeof PageEvent> = {
  Event: PageEvent,
  UIEvent,
  MouseEvent,
  ...kinds("Custom Submit PopState HashChange Storage Toggle Clipboard Error Message", PageEvent),
  ...kinds("Keyboard Input Focus Touch", UIEvent),
  ...kinds("Pointer Drag Wheel", MouseEvent),
};

const CLASS_BY_TYPE: [RegExp, string][] = [
  [/^(?:pointer|click)/, "PointerEvent"],
  [/^(?:mouse|dblclick)/, "MouseEvent"],
  [/^key/, "KeyboardEvent"],
  [/^(?:focus|blur)/, "FocusEvent"],
  [/input$/, "InputEvent"],
  [/^submit$/, "SubmitEvent"],
];
const STAYS_AT_TARGET = /^(?:focus|blur|invalid|close|cancel|toggle|(?:mouse|pointer)(?:enter|leave))$/;

const settingsOf = (options: Options = false) => (typeof options === "boolean" ? { capture: options } : options);

function find(target: object, type: string, listener: Listener, options?: Options): Registration | undefined {
  const capture = settingsOf(options).capture ?? false;
  return [...(registrations.get(target) ?? [])].find(
    (known) => known.type === type && known.listener === listener && known.capture === capture,
  );
}

function* invoke(target: object, event: PageEvent, capture: boolean): Happening {
  if (event.cancelBubble) return;
  event.currentTarget = target;
  const all = registrations.get(target);
  for (const known of all ? [...all] : []) {
    if (known.type !== event.type || known.capture !== capture || event.stopped || !all?.has(known)) continue;
    if (known.once) all.delete(known);
    const { listener } = known;
    guarded(() => (typeof listener === "function" ? listener.call(target, event) : listener.handleEvent(event)));
    yield;
  }
  // An element's `onclick` adds a listener. These two have no such setters.
  const handler = !capture && (target === globalThis || target === document) && Reflect.get(target, `on${event.type}`);
  if (typeof handler !== "function") return;
  guarded(() => handler.call(target, event));
  yield;
}

const parentOf = (target: object): object | undefined =>
  target === document ? globalThis : Reflect.get(target, "parentNode");

function* dispatch(origin: object, event: PageEvent): Happening<boolean> {
  event.target = origin;
  event.path = [];
  for (let target: object | undefined = origin; target; target = parentOf(target)) event.path.push(target);
  for (const target of event.path.toReversed()) if (registrations.has(target)) yield* invoke(target, event, true);
  for (const target of event.bubbles ? event.path : [origin]) yield* invoke(target, event, false);
  event.currentTarget = null;
  return !event.defaultPrevented;
}

/**
 * In place of linkedom's, which have no capturing, never reach the window, and give a listener the wrong `this`. The
 * guest's own `EventTarget` knows nothing of a tree.
 */
export const eventMethods = {
  addEventListener(this: object, type: string, listener: Listener | null, options?: Options): void {
    if (!listener || find(this, type, listener, options)) return;
    const { capture = false, once = false, signal } = settingsOf(options);
    const added = { type, listener, capture, once };
    registrations.set(this, (registrations.get(this) ?? new Set<Registration>()).add(added));
    signal?.addEventListener("abort", () => registrations.get(this)?.delete(added));
  },

  removeEventListener(this: object, type: string, listener: Listener, options?: Options): void {
    const known = find(this, type, listener, options);
    if (known) registrations.get(this)?.delete(known);
  },

  dispatchEvent(this: object, event: PageEvent): boolean {
    return atOnce(dispatch(this, event));
  },
};

/** Sends one of the browser's own events. Gives false when a listener prevented its default. */
export function send(target: object, type: string, fields: object = {}): Happening<boolean> {
  const Class = EVENT_CLASSES[CLASS_BY_TYPE.find(([types]) => types.test(type))?.[1] ?? ""] ?? PageEvent;
  return dispatch(target, new Class(type, { bubbles: !STAYS_AT_TARGET.test(type), cancelable: true, ...fields }));
}

export const fire = (target: object, type: string, fields?: object): boolean => atOnce(send(target, type, fields));

export const hasListener = (target: object, type: string): boolean =>
  [...(registrations.get(target) ?? [])].some((known) => known.type === type);
