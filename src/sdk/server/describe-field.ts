import { guarded } from "./guarded.ts";

/** A field as the manifest has it. The app may have put anything in its place. */
export function describeField(field: unknown): object {
  const { defaultValue, optionalValue, item, fields, ...rest } = Object(field);
  const members = Object.entries(fields ?? {}).map(([name, member]) => [name, describeField(member)]);
  return {
    ...rest,
    defaultValue: typeof defaultValue === "function" ? { $invalid: "a function" } : guarded(defaultValue),
    optional: optionalValue,
    item: item && describeField(item),
    fields: fields && Object.fromEntries(members),
  };
}
