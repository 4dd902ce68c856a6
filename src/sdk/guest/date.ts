let fixed: number | undefined;
let isInstalled = false;

/** `Date` stands at this time from now on. With none, it follows the machine's clock again. */
export function fixDate(time: number | undefined): void {
  fixed = time;
  // A guest that is never given a time keeps the engine's own `Date`, which is quicker.
  if (isInstalled || time === undefined) return;
  isInstalled = true;
  const real = Date.now;
  Date.now = () => fixed ?? real();
  globalThis.Date = new Proxy(Date, {
    construct: (Real, parts, Class) => Reflect.construct(Real, parts.length > 0 ? parts : [Date.now()], Class),
    apply: () => String(new Date()),
  });
  Date.prototype.constructor = Date;
}
