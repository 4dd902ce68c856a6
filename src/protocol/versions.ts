import * as z from "zod";

export const MAX_VERSION_DATA_BYTES = 5_000_000;

/** `GET /v1/projects/:id/versions` gives `{ versions }`, newest first. */
export interface Version {
  id: string;
  /** What made it: a run's message, manual edits, or a restore. */
  label: string;
  /** Given by a person. */
  name: string | null;
  /** ISO time. */
  createdAt: string;
  runId: string | null;
  /** Whether Preview's rows were kept with it. */
  data: "kept" | "too_large" | "none";
}

export interface FileChange {
  path: string;
  change: "added" | "changed" | "deleted";
  /** Counts of lines. */
  added: number;
  removed: number;
}

/** `GET /v1/projects/:id/versions/:version/diff` gives `{ files }`: what the version changed. */
export interface FileDiff extends FileChange {
  /** A unified diff, or `null` for a file that is binary or too large to compare. */
  patch: string | null;
}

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

/** `GET /v1/projects/:id/versions/:version/undo`: what a restore with `keepEdits` would do. */
export interface UndoEffects {
  /** The turns that it takes back, newest first. */
  turns: Pick<Version, "runId" | "label">[];
  /** Files whose edits by people stay. */
  kept: string[];
  /** Files in which edits by people overlap with the agent's, and are taken back with those. */
  lost: string[];
}
