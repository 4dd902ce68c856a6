/** The API puts the path of the field at fault before each cause, as in `hosts[2]: Give a host; name: This is missing`. */
const BETWEEN_CAUSES = /; (?=[a-z][\w.[\]]*: )/;
const CAUSE = /^([a-z]\w*)[\w.[\]]*: (.*)$/s;

/** A failure's causes by the field that each is about. `other` is whatever is about none of `fields`. */
export function causesIn<Name extends string>(failure: string | undefined, ...fields: Name[]) {
  const causes: Partial<Record<Name | "other", string>> = {};
  for (const part of failure?.split(BETWEEN_CAUSES) ?? []) {
    const [, name, cause] = CAUSE.exec(part) ?? [];
    const field = fields.find((field) => field === name);
    if (field) causes[field] ??= cause;
    else causes.other = causes.other ? `${causes.other}; ${part}` : part;
  }
  return causes;
}

/** For a place that has one field, or none. */
export const withoutField = (failure: string): string => CAUSE.exec(failure)?.[2] ?? failure;
