// `lakebed/internal/absent`: every export of a package that cannot load on the server.

/** Preact and `await` look for these, and must find none. */
const LOOKED_FOR = new Set<string | symbol>(["then", "render", "contextType", "defaultProps", "peek", "__c", "__f"]);

/** It can be called, constructed and read without end. As a component, a child or a text, it is nothing. */
export const absent: object = new Proxy(Object, {
  get(target, name) {
    if (name === Symbol.toPrimitive) return () => "";
    if (name === Symbol.iterator) return () => [].values();
    if (name === "prototype") return target.prototype;
    return LOOKED_FOR.has(name) ? undefined : absent;
  },
  apply: () => absent,
  construct: () => absent,
  set: () => true,
  defineProperty: () => true,
  deleteProperty: () => true,
});
