import * as z from "zod";
import type { Row } from "./database.ts";

/** Which of a project's two apps on this builder. */
export const AppKind = z.enum(["preview", "live"]);
export type AppKind = z.infer<typeof AppKind>;

/** `GET /v1/projects/:id/apps/:app/tables` gives `{ tables }`. */
export interface TableInfo {
  name: string;
  rows: number;
  fields: { name: string; type: "string" | "number" | "boolean"; optional: boolean }[];
}

/** `GET /v1/projects/:id/apps/:app/tables/:table` */
export interface TablePage {
  rows: Row[];
  next: string | null;
  /** How many rows come before these, on a page after the first. */
  newer?: number;
}

/** What the socket at `GET /v1/projects/:id/apps/:app/events` sends: which of the two to ask for again. */
export interface AppEvent {
  type: "rows" | "log";
}

/** `null` clears an optional field. */
export const RowBody = z.object({
  values: z.record(z.string(), z.union([z.string(), z.number(), z.boolean(), z.null()])),
});
export type RowValues = z.infer<typeof RowBody>["values"];

export const RowsQuery = z.object({
  cursor: z.string().max(5000).optional(),
  limit: z.coerce.number().int().min(1).max(100).default(25),
});

export const LogsQuery = z.object({ after: z.coerce.number().int().nonnegative().default(0) });
