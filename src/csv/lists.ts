/** Whether it comes back the same from a list that is written as `one, two`. Any other list is written as JSON. */
export const isPlainItem = (item: unknown): boolean =>
  typeof item === "string" && item !== "" && item === item.trim() && !/[,;\r\n]|^\[/.test(item);

/** Between numbers a comma needs a space after it, since 1,5 is one number. */
export const itemsIn = (text: string, areNumbers: boolean): string[] =>
  text
    .split(areNumbers ? /,\s|[;\r\n]/ : /[,;\r\n]/)
    .map((item) => item.trim())
    .filter(Boolean);
