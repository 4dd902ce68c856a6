// Tells whether an app has left anything behind in its frame, such as a timer or a listener that it never removed.

/** The nearest module on the stack is the app's own, and not the SDK's. */
const isCalledByApp = () => /[(@ ](capsule|lakebed|preact)\b/.exec(new Error().stack ?? "")?.[1] === "capsule";

type Start = (callback: unknown, ...rest: unknown[]) => number;

function watchTimers(start: string, stop: string, repeats: boolean): Set<number> {
  const pending = new Set<number>();
  const [begin, end]: [Start, (id: number) => void] = [Reflect.get(window, start), Reflect.get(window, stop)];
  const watched: Start = (callback, ...rest) => {
    if (typeof callback !== "function" || !isCalledByApp()) return begin(callback, ...rest);
    const id = begin(
      (...args: unknown[]) => {
        if (!repeats) pending.delete(id);
        callback(...args);
      },
      ...rest,
    );
    pending.add(id);
    return id;
  };
  Reflect.set(window, start, watched);
  Reflect.set(window, stop, (id: number) => {
    pending.delete(id);
    end(id);
  });
  return pending;
}

function watchListeners(): Set<unknown> {
  const listening = new Set<unknown>();
  const { addEventListener, removeEventListener } = EventTarget.prototype;
  EventTarget.prototype.addEventListener = function (this: EventTarget, type, listener, options) {
    const goesWithApp = this instanceof Element && !this.contains(document.body);
    if (!goesWithApp && isCalledByApp()) listening.add(listener);
    addEventListener.call(this, type, listener, options);
  };
  EventTarget.prototype.removeEventListener = function (this: EventTarget, type, listener, options) {
    listening.delete(listener);
    removeEventListener.call(this, type, listener, options);
  };
  return listening;
}

const HANDLERS = Object.keys(Document.prototype).filter((name) => name.startsWith("on"));

/** Globals, `on…` handlers, and the document around the app. */
const surroundings = () =>
  JSON.stringify([
    Object.keys(window).filter((name) => !name.startsWith("on") || Reflect.get(window, name)),
    [document, document.documentElement, document.body].map((node) =>
      HANDLERS.filter((name) => Reflect.get(node, name)),
    ),
    document.title,
    document.querySelectorAll(":not(script)").length,
    [document.documentElement, document.body].map((element) => (element.cloneNode() as Element).outerHTML),
  ]);

/** Call it before the app loads, and its result once the app is unmounted. */
export function watchLeftovers(): () => boolean {
  const held = [
    watchTimers("setTimeout", "clearTimeout", false),
    watchTimers("setInterval", "clearInterval", true),
    watchTimers("requestAnimationFrame", "cancelAnimationFrame", false),
    watchListeners(),
  ];
  const before = surroundings();
  return () => held.some(({ size }) => size > 0) || surroundings() !== before;
}
