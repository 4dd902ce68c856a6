import * as z from "zod/mini";
import { failedWith, request } from "../lib/api.ts";

const MAX_EDITED_BYTES = 1_000_000;
const PICTURE = /\.(?:png|jpe?g|gif|webp|avif|ico)$/i;

/** What a file has that the editor does not show, and that a save puts back. */
export const TextStyle = z.object({ bom: z.string(), lineEnd: z.enum(["\n", "\r\n"]) });
type TextStyle = z.infer<typeof TextStyle>;

export type TextContent = { kind: "text"; hash: string; text: string; style: TextStyle };

export type FileContent =
  { kind: "missing"; hash: "" } | { kind: "picture" | "other"; hash: string; size: number } | TextContent;

/** A proxy that compresses a response weakens its ETag, which still names the same file. */
export const hashOf = (etag: string | null): string => etag?.replace(/^(?:W\/)?"(.*)"$/, "$1") ?? "";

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

/** A project's id, and a path in it. */
export type FileAddress = { id: string; path: string };

export async function fetchContent(address: FileAddress): Promise<FileContent> {
  try {
    const response = await request("GET /v1/projects/{id}/files/{path}", address);
    const hash = hashOf(response.headers.get("etag"));
    const bytes = new Uint8Array(await response.arrayBuffer());
    if (PICTURE.test(address.path)) return { kind: "picture", hash, size: bytes.length };
    const decoded = bytes.length <= MAX_EDITED_BYTES && !bytes.includes(0) && decodeText(bytes);
    return decoded ? { kind: "text", hash, ...decoded } : { kind: "other", hash, size: bytes.length };
  } catch (error) {
    // A conflict is a folder in the file's place, or a file in its folder's.
    if (failedWith(error, "not_found") || failedWith(error, "conflict")) return { kind: "missing", hash: "" };
    throw error;
  }
}

/** Replaces only the file with the hash `over`, or none when that is empty. Otherwise it fails with `stale`. */
export async function storeText(
  address: FileAddress,
  text: string,
  style: TextStyle,
  over: string,
): Promise<TextContent> {
  const body = new Blob([style.bom, text.replaceAll("\n", style.lineEnd)]);
  const headers = over ? { "If-Match": `"${over}"` } : { "If-None-Match": "*" };
  const response = await request("PUT /v1/projects/{id}/files/{path}", { ...address, body, headers });
  return { kind: "text", hash: hashOf(response.headers.get("etag")), text, style };
}
