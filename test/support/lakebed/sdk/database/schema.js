function field(spec) {
  return {
    ...spec,
    default: (defaultValue) => field({ ...spec, defaultValue }),
    optional: () => field({ ...spec, optionalValue: true }),
  };
}

export const string = () => field({ kind: "string" });
export const boolean = () => field({ kind: "boolean" });
export const number = () => field({ kind: "number" });
export const userId = () => field({ kind: "userId" });
export const id = (refTable) => field({ kind: "id", refTable });

export function table(fields, indexes = []) {
  return { kind: "table", fields, indexes, index: (name, on) => table(fields, [...indexes, { name, fields: on }]) };
}
