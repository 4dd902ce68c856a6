/**
 * Cuts text into the objects, arrays and strings that follow one another in it, by quotes and brackets alone. Gives
 * nothing if the last is unfinished, or if something else stands between them.
 */
export function splitJson(text: string): string[] | undefined {
  const values: string[] = [];
  let start = 0;
  let depth = 0;
  let isQuoted = false;
  for (let at = 0; at < text.length; at++) {
    const character = text.charAt(at);
    if (isQuoted) {
      if (character === "\\") at++;
      else if (character === '"') isQuoted = false;
    } else if (character === '"') isQuoted = true;
    else if (character === "{" || character === "[") depth++;
    else if (depth > 0 && (character === "}" || character === "]")) depth--;
    else if (depth === 0 && character.trim() !== "") return undefined;

    if (isQuoted || depth > 0) continue;
    if (character.trim() !== "") values.push(text.slice(start, at + 1));
    start = at + 1;
  }
  return isQuoted || depth > 0 ? undefined : values;
}

/** Nothing, for text that is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
