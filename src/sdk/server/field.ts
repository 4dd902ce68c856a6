import type { Field } from "./schema.ts";

interface FieldData extends Pick<Field, "refTable" | "optionalValue"> {
  kind: string;
  defaultValue?: unknown;
  choices?: readonly string[];
  item?: unknown;
  fields?: unknown;
}

/** Apart from `schema.ts`, all of which `lakebed/server` exports. */
export function field<Value>(data: FieldData): Field<Value, "required"> {
  const made: unknown = {
    ...data,
    default: (defaultValue: Value) => field({ ...data, defaultValue }),
    optional: () => field({ ...data, optionalValue: true }),
  };
  return made as Field<Value, "required">;
}
