import * as z from "zod/mini";
import { newId } from "../lib/new-id.ts";
import { hashOf, TextStyle } from "./file-content.ts";
import { Trace } from "./renames.ts";

/** Edits to one file that are not saved, as a browser stores them. */
export const Draft = z.object({
  version: z.literal(1),
  id: z.string(),
  path: z.string(),
  text: z.string(),
  style: TextStyle,
  /** The file that a save may replace. It is empty when there must be none. */
  hash: z.string(),
  /** The text that the edits were made to. Without it, any change to the file is a clash. */
  base: z.optional(z.string()),
  /** The text of a save that has had no answer, and so may be what the file holds. */
  sent: z.optional(z.string()),
  trace: z.optional(Trace),
});
export type Draft = z.infer<typeof Draft>;

const UnversionedDraft = z.object({ etag: z.string(), text: z.string(), style: TextStyle });

/** Release 0.1.0 stored one draft for each path, with no word of its tab or its author. */
export function upgradeDraft(path: string, stored: unknown): Draft | undefined {
  const { data } = UnversionedDraft.safeParse(stored);
  if (!data) return undefined;
  return {
    version: 1,
    id: newId(),
    path,
    text: data.text,
    style: data.style,
    hash: hashOf(data.etag),
  };
}
