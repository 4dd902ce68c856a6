// Plain JavaScript with no imports, since workerd also loads this file as it is.

/**
 * Gives the built product Cloudflare's clock, and returns what undoes that. The clock catches up when an event arrives or
 * a request is answered. A timer counts from the frozen time, and moves the clock only to the moment that it was set for.
 */
export function freeze(product) {
  const { Date: RealDate, setTimeout: realTimeout, fetch: realFetch } = globalThis;
  const undo = [];
  let frozen = RealDate.now();

  function replace(target, name, value) {
    const before = Object.getOwnPropertyDescriptor(target, name);
    Object.defineProperty(target, name, { value, writable: true, configurable: true });
    undo.push(() => (before ? Object.defineProperty(target, name, before) : delete target[name]));
  }
  const advanceTo = (time) => {
    frozen = Math.max(frozen, time);
  };
  const catchUp = () => advanceTo(RealDate.now());

  /** The end of an event is the answer that its caller waits for. */
  function asEvent(target, name) {
    const handler = target[name];
    replace(target, name, function (...args) {
      catchUp();
      const result = handler.apply(this, args);
      return result instanceof Promise ? result.finally(catchUp) : result;
    });
  }

  const now = () => frozen;
  replace(
    globalThis,
    "Date",
    new Proxy(RealDate, {
      get: (target, name) => (name === "now" ? now : target[name]),
      construct: (target, args, made) => Reflect.construct(target, args.length > 0 ? args : [frozen], made),
    }),
  );
  const origin = frozen - performance.now();
  replace(performance, "now", () => frozen - origin);
  replace(globalThis, "setTimeout", (callback, ms, ...args) => {
    const due = frozen + Math.max(0, Math.trunc(ms) || 0);
    return realTimeout(() => {
      advanceTo(due);
      callback(...args);
    }, due - RealDate.now());
  });
  replace(globalThis, "fetch", (...args) => realFetch(...args).finally(catchUp));

  const { default: worker, ...classes } = product;
  asEvent(worker, "fetch");
  for (const { prototype } of Object.values(classes)) {
    for (const [name, { value }] of Object.entries(Object.getOwnPropertyDescriptors(prototype))) {
      if (name !== "constructor" && typeof value === "function") asEvent(prototype, name);
    }
  }
  return () => {
    for (const step of undo.reverse()) step();
  };
}
