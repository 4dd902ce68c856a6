import { escapeToBuffer } from "hono/utils/html";

export function escapeHtml(text: string): string {
  const buffer: [string] = [""];
  escapeToBuffer(text, buffer);
  return buffer[0];
}

/** JSON that cannot end the `script` element around it. */
export const inScript = (json: string): string => json.replaceAll("<", "\\u003c");
