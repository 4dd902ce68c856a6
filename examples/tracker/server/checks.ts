/** Types do not hold at run time: a caller can send anything. */
export function checkedText(value: unknown, what: string, maxLength: number): string {
  const text = typeof value === "string" ? value.trim() : "";
  if (text === "") throw new Error(`${what} cannot be empty`);
  if (text.length > maxLength) throw new Error(`${what} can have at most ${maxLength} characters`);
  return text;
}
