import { failedWith, request } from "../lib/api.ts";

const MAX_EDITED_BYTES = 1_000_000;
const PICTURE = /\.(?:png|jpe?g|gif|webp|avif|ico)$/i;

/** What a file has that the editor does not show, and that a save puts back. */
export interface TextStyle {
  bom: string;
  lineEnd: "\n" | "\r\n";
}

export type FileContent =
  | { kind: "missing"; etag?: undefined }
  | { kind: "picture" | "other"; etag: string; size: number }
  | { kind: "text"; etag: string; text: string; style: TextStyle };

export const encodeText = (text: string, { bom, lineEnd }: TextStyle): Blob =>
  new Blob([bom, text.replaceAll("\n", lineEnd)]);

function decodeText(bytes: Uint8Array): { text: string; style: TextStyle } | undefined {
  try {
    const whole = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
    const bom = whole.startsWith("\ufeff") ? "\ufeff" : "";
    const lineEnd = whole.includes("\r\n") && !/(?<!\r)\n/.test(whole) ? "\r\n" : "\n";
    return { text: whole.slice(bom.length).replaceAll(lineEnd, "\n"), style: { bom, lineEnd } };
  } catch {
    return undefined;
  }
}

/** `route` is the file's, under /v1. */
export async function fetchContent(route: string): Promise<FileContent> {
  try {
    const response = await request("GET", route);
    const etag = response.headers.get("etag") ?? "";
    const bytes = new Uint8Array(await response.arrayBuffer());
    if (PICTURE.test(route)) return { kind: "picture", etag, size: bytes.length };
    const decoded = bytes.length <= MAX_EDITED_BYTES && !bytes.includes(0) && decodeText(bytes);
    return decoded ? { kind: "text", etag, ...decoded } : { kind: "other", etag, size: bytes.length };
  } catch (error) {
    if (failedWith(error, "not_found")) return { kind: "missing" };
    throw error;
  }
}
