/** Defines a global whose value is made when it is first read. It can be assigned to like any other. */
export function lazyGlobal(name: string, make: () => unknown): void {
  const set = (value: unknown) => Object.defineProperty(globalThis, name, { value, writable: true });
  function get(): unknown {
    const value = make();
    set(value);
    return value;
  }
  Object.defineProperty(globalThis, name, { get, set, configurable: true });
}
