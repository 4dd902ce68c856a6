import * as z from "zod";

/** A migration as a server declares it. `hash` is that of its function's text. */
export const MigrationSpec = z.object(
  { table: z.string("Its first argument is a table's name"), hash: z.string() },
  'Use migration("table", (old) => ({ ... }))',
);
export type MigrationSpec = z.infer<typeof MigrationSpec>;

const ChangedField = z.object({
  name: z.string(),
  before: z.string().optional().describe("The start of its value as JSON, if it had one"),
  after: z.string().optional().describe("The same afterwards, if the app sees one"),
});

export const MigrationReport = z
  .object({
    name: z.string(),
    table: z.string(),
    rows: z.int().describe("How many it changes"),
    samples: z
      .array(z.object({ id: z.string(), fields: z.array(ChangedField) }))
      .describe("A few of them, with the fields that it read or wrote. The agent is given none"),
  })
  .meta({ id: "MigrationReport" });
export type MigrationReport = z.infer<typeof MigrationReport>;

/** In an export, a migration that its rows have had. A name is enough. */
export const ExportedMigration = z.union([
  z.string().max(200),
  z.object({
    name: z.string().max(200),
    table: z.string().max(200),
    hash: z.string().max(200),
    isOwed: z.boolean().optional().describe("Rows that name it in their `$owed` have not had it"),
  }),
]);
export type ExportedMigration = z.infer<typeof ExportedMigration>;

/** What the host sends a guest: one migration's name, and a batch of rows as that is to see them. */
export interface MigrationCall {
  entry: string;
  name: string;
  rows: object[];
}

export const MigrationReply = z.object({
  /** One for each row, up to the one that failed. */
  results: z.array(z.object({ patch: z.record(z.string(), z.unknown()), read: z.array(z.string()) })),
  failure: z.object({ message: z.string(), stack: z.string(), read: z.array(z.string()) }).optional(),
  /** The stack of the call of `migration()`. */
  declaredAt: z.string(),
});
export type MigrationReply = z.infer<typeof MigrationReply>;
