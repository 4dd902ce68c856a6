import * as z from "zod";

export const MAX_VERSION_DATA_BYTES = 5_000_000;

/** A list as blobs by hash: chunks of it, and branches over them up to `root`. */
export interface ChunkTree {
  root: string;
  blobs: Map<string, Uint8Array>;
}

export const Version = z
  .object({
    id: z.string(),
    label: z.string().describe("What made it: a run's message, manual edits, or a restore"),
    name: z.string().nullable().describe("Given by a person"),
    createdAt: z.string(),
    runId: z.string().nullable(),
    data: z.enum(["kept", "too_large", "none"]).describe("Whether Preview's rows were kept with it"),
  })
  .meta({ id: "Version" });
export type Version = z.infer<typeof Version>;

export const FileChange = z
  .object({
    path: z.string(),
    change: z.enum(["added", "changed", "deleted"]),
    added: z.int().describe("Lines"),
    removed: z.int().describe("Lines"),
  })
  .meta({ id: "FileChange" });
export type FileChange = z.infer<typeof FileChange>;

export const FileDiff = FileChange.extend({
  patch: z.string().nullable().describe("A unified diff, or `null` for a file that is binary or too large to compare"),
}).meta({ id: "FileDiff" });
export type FileDiff = z.infer<typeof FileDiff>;

export const FileDiffs = z.object({ files: z.array(FileDiff) }).meta({ id: "FileDiffs" });

export const NameVersionBody = z.object({ name: z.string().trim().min(1).max(100).nullable().default(null) });
export const BookmarkBody = NameVersionBody.extend({
  /** For the newest version: if Preview's rows have changed since, a new version with those gets the name. */
  currentData: z.boolean().default(false),
});
export const PreviewVersionBody = z.object({ data: z.boolean().default(false) });
export const RestoreBody = PreviewVersionBody.extend({
  /** Takes back only what the agent has done since, and keeps people's edits where they do not overlap with that. */
  keepEdits: z.boolean().default(false),
  /** With `data`: refuses to replace rows that no version can keep. */
  keepRows: z.boolean().default(false),
});
export type RestoreBody = z.infer<typeof RestoreBody>;
export const VersionDiffQuery = z.object({
  from: z.string().optional(),
  /** With `from`: only what this run changed. */
  run: z.string().optional(),
});
export type VersionDiffQuery = z.infer<typeof VersionDiffQuery>;

/** What a restore with `keepEdits` would do. */
export const UndoEffects = z
  .object({
    turns: z.array(Version.pick({ runId: true, label: true })).describe("The turns that it takes back, newest first"),
    kept: z.array(z.string()).describe("Files whose edits by people stay"),
    lost: z.array(z.string()).describe("Files in which people's edits overlap with the agent's, and go with those"),
  })
  .meta({ id: "UndoEffects" });
export type UndoEffects = z.infer<typeof UndoEffects>;
