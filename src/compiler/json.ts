import { messageOf } from "../protocol/errors.ts";
import { positionAt, SourceError } from "./text.ts";

/** Whether no continuation could make this text valid. */
function isPastRepair(start: string): boolean {
  try {
    JSON.parse(start);
    return false;
  } catch (error) {
    const message = messageOf(error);
    const offset = /at position (\d+)/.exec(message)?.[1];
    return offset ? Number(offset) < start.length : !message.startsWith("Unexpected end");
  }
}

/** `JSON.parse` gives no position for an unexpected token, so this looks for the longest start that is sound. */
function offsetOfError(text: string): number {
  let [low, high] = [0, text.length];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (isPastRepair(text.slice(0, middle))) high = middle - 1;
    else low = middle;
  }
  return low;
}

/** As esbuild does, it also exports each top-level member by name. */
export function fromJson(path: string, text: string): { code: string } {
  try {
    const value: unknown = JSON.parse(text);
    const names = value instanceof Object && !Array.isArray(value) ? Object.keys(value) : [];
    const members = names
      .filter((name) => /^[A-Za-z_$][\w$]*$/.test(name) && name !== "default")
      .map((name, index) => `const m${index} = value.${name}; export { m${index} as ${name} };`);
    return { code: `const value = JSON.parse(${JSON.stringify(text)}); export default value; ${members.join(" ")}` };
  } catch (error) {
    throw new SourceError(path, `Not valid JSON: ${messageOf(error)}`, positionAt(text, offsetOfError(text)));
  }
}
