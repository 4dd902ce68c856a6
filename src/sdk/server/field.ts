import type { Field } from "./schema.ts";

type FieldData = Pick<Field, "refTable" | "optionalValue"> & { kind: string; defaultValue?: unknown };

/** Apart from `schema.ts`, all of which `lakebed/server` exports. */
export function field<Value>(data: FieldData): Field<Value, "required"> {
  const made: unknown = {
    ...data,
    default: (defaultValue: Value) => field({ ...data, defaultValue }),
    optional: () => field({ ...data, optionalValue: true }),
  };
  return made as Field<Value, "required">;
}
