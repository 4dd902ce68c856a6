import * as z from "zod";
import type { Confirmation } from "./api.ts";
import { ApiError } from "./errors.ts";
import { ExportedMigration, type MigrationReport } from "./migrations.ts";

/** Lakebed's limits on a server env. They hold on both targets, so that an app can move. */
const SECRET_LIMITS = { count: 64, nameLength: 128, valueBytes: 16_384, totalBytes: 65_536 };

const bytesIn = (text: string) => new TextEncoder().encode(text).length;
const atMost = (bytes: number) => `at most ${bytes.toLocaleString("en-US")} bytes`;

export const SecretName = z
  .string()
  .refine(
    (name) => /^[A-Za-z_]\w*$/.test(name) && name.length <= SECRET_LIMITS.nameLength,
    `A name holds up to ${SECRET_LIMITS.nameLength} letters, digits and _, and starts with no digit`,
  )
  .refine((name) => !name.startsWith("LAKEBED_"), "A name cannot start with LAKEBED_");
export const SecretValue = z
  .string()
  .refine((value) => bytesIn(value) <= SECRET_LIMITS.valueBytes, `A value holds ${atMost(SECRET_LIMITS.valueBytes)}`);
/** A name in a URL's path. It passes through an object, so that a refusal says `name:` as one of the value says `value:`. */
export const SecretPath = z
  .preprocess((name) => ({ name }), z.object({ name: SecretName }))
  .transform(({ name }) => name);
export const SecretBody = z.object({ value: SecretValue });

/** The limits on all of a project's secrets together. Names count towards the bytes. */
export function checkSecrets(secrets: Record<string, string>): void {
  const { count, totalBytes } = SECRET_LIMITS;
  const entries = Object.entries(secrets);
  if (entries.length > count) throw new ApiError("limit_reached", `A project has at most ${count} secrets`);
  if (bytesIn(entries.flat().join("")) > totalBytes)
    throw new ApiError("limit_reached", `A project's secrets hold ${atMost(totalBytes)} in all, with their names`);
}

/** The ids of what an earlier try asked a person to confirm. */
export const ConfirmBody = z.object({ confirm: z.array(z.string().max(300)).max(200).default([]) });

/** With `ask`, an import or a restore waits for a person's word before it shrinks a table or costs a backup. */
export const ConsentBody = ConfirmBody.extend({ ask: z.boolean().default(false) });
export type Consent = z.infer<typeof ConsentBody>;

/** An import's body is the file, so its consent is here. Commas part the ids. */
export const ConsentQuery = z.object({
  ask: z.enum(["true", "false"], "Give true or false").default("false"),
  confirm: z.string().default(""),
});

export const ExportQuery = z.object({ format: z.enum(["1", "2"], "An export's format is 1 or 2").default("1") });

const ExportedTables = z.record(z.string(), z.array(z.record(z.string(), z.unknown())));

/** Describes a file that is written and read as a stream, and so is never parsed with this. */
export const DataExport = z
  .object({
    format: z.literal([1, 2]),
    migrations: z
      .array(ExportedMigration)
      .optional()
      .describe("Those that the rows have had, if any. It precedes `tables`"),
    tables: ExportedTables.describe("Rows, by their table's name"),
    hiddenTables: ExportedTables.optional().describe("In format 2: the tables that the schema has dropped"),
    uploads: z
      .array(z.object({ key: z.string(), type: z.string(), uploader: z.string().nullable(), base64: z.string() }))
      .optional()
      .describe("In format 2"),
  })
  .meta({ id: "DataExport" });
export type ExportFormat = z.infer<typeof DataExport>["format"];

export const SlugBody = ConfirmBody.extend({
  slug: z
    .string()
    .regex(/^[a-z0-9](?:[a-z0-9-]{0,61}[a-z0-9])?$/, "Use up to 63 small letters and digits, with hyphens between"),
});

/** A release's or a backup's id in a URL's path. */
export const SerialNumber = z.coerce.number().int().positive();

export const Release = z
  .object({
    id: z.int(),
    build: z.string().describe("The build's hash, as in a project's `build.serving`"),
    createdAt: z.string(),
    current: z.boolean().describe("Whether visitors get this one"),
  })
  .meta({ id: "Release" });
export type Release = z.infer<typeof Release>;

export const Backup = z
  .object({
    id: z.int(),
    createdAt: z.string(),
    reason: z.string(),
    rows: z.int(),
    hiddenRows: z.int().describe("How many of the rows are in tables that its schema had dropped"),
    uploads: z.int(),
    release: z.int().nullable().describe("The one that was live, where that is known"),
  })
  .meta({ id: "Backup" });
export type Backup = z.infer<typeof Backup>;

export const BackupList = z.object({
  backups: z.array(Backup).describe("Those that an import, a restore, a deploy or a rollback made"),
  daily: z.array(Backup).optional().describe("The daily ones, if there are any"),
});
export type BackupList = z.infer<typeof BackupList>;

/** What waits for a person's word, and has changed nothing. */
export interface Unconfirmed {
  confirmations: Confirmation[];
  /** What those of a deploy would do. */
  migrations?: MigrationReport[];
}

export const Served = z.object({ release: Release, backup: z.int().optional().describe("Holds the data from before") });
export type Switched = (z.infer<typeof Served> & { migrations?: MigrationReport[]; notes?: string[] }) | Unconfirmed;

/** What an import or a restore has done. */
export const Replaced = z
  .object({
    rows: z.int(),
    backup: z.int().describe("Holds the data from before"),
    deletedBackups: z.array(z.int()).optional().describe("Those that made room for it, though no other is the same"),
    release: Release.optional().describe("The one that a restore has rolled back to"),
    migrated: z.array(z.string()).optional().describe("The migrations that the rows lacked, and have now had"),
  })
  .meta({ id: "Replaced" });
export type Replaced = z.infer<typeof Replaced>;

/** Where Google sends a visitor back. It is the same for every app, so that an operator registers it once. */
export const GOOGLE_CALLBACK_PATH = "/auth/google/callback";

export const noLiveApp = (): ApiError => new ApiError("not_found", "This project has no app on built-in hosting");
