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

/** Stands for every kind of event: what it is given becomes its fields. */
export class PageEvent {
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

const settingsOf = (options: Options = false) => (typeof options === "boolean" ? { capture: options } : options);

function find(target: object, type: string, listener: Listener, options?: Options): Registration | undefined {
  const capture = settingsOf(options).capture ?? false;
  return [...(registrations.get(target) ?? [])].find(
    (known) => known.type === type && known.listener === listener && known.capture === capture,
  );
}

function invoke(target: object, event: PageEvent, capture: boolean): void {
  if (event.cancelBubble) return;
  event.currentTarget = target;
  for (const known of [...(registrations.get(target) ?? [])]) {
    if (known.type !== event.type || known.capture !== capture || event.stopped) continue;
    if (known.once) registrations.get(target)?.delete(known);
    const { listener } = known;
    guarded(() => (typeof listener === "function" ? listener.call(target, event) : listener.handleEvent(event)));
  }
}

const parentOf = (target: object): object | undefined =>
  target === document ? globalThis : Reflect.get(target, "parentNode");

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
    event.target = this;
    event.path = [];
    for (let target: object | undefined = this; target; target = parentOf(target)) event.path.push(target);
    for (const target of event.path.toReversed()) invoke(target, event, true);
    for (const target of event.bubbles ? event.path : [this]) invoke(target, event, false);
    event.currentTarget = null;
    return !event.defaultPrevented;
  },
};

/** Sends an event that bubbles. Gives false when a listener prevented its default. */
export const fire = (target: object, type: string, fields: object = {}): boolean =>
  eventMethods.dispatchEvent.call(target, new PageEvent(type, { bubbles: true, cancelable: true, ...fields }));
