/** Deeper than any field, so the host refuses what lies below. */
const MAX_DEPTH = 6;

function invalidName(value: unknown): string | undefined {
  if ((typeof value === "number" && !Number.isFinite(value)) || typeof value === "bigint") return String(value);
  const type =
    typeof value === "object" ? [Date, Map, Set, Promise].find((known) => value instanceof known) : undefined;
  return type && `a ${type.name}`;
}

/** JSON would turn some values into `null`, which clears a field, or into `{}`. Marked so, the host refuses them by name. */
export function guarded(value: unknown, depth = 0): unknown {
  const $invalid = invalidName(value);
  if ($invalid) return { $invalid };
  if (typeof value !== "object" || value === null || depth > MAX_DEPTH) return value;
  if (Array.isArray(value)) return value.map((item) => guarded(item, depth + 1));
  return "toJSON" in value ? value : guardedValues(value, depth);
}

/** A row's fields. */
export const guardedValues = (values: unknown, depth = 0): unknown =>
  typeof values === "object" && values !== null
    ? Object.fromEntries(Object.entries(values).map(([name, value]) => [name, guarded(value, depth + 1)]))
    : values;
