import type { RowMetadata } from "../server/schema.ts";

/** A row as it was before a migration. The schema that it had is gone from the code, so its fields have no types. */
// biome-ignore lint/suspicious/noExplicitAny: with `unknown`, every use of an old field would need a cast.
export type OldRow = Readonly<RowMetadata & Record<string, any>>;

/** The fields to set. `null` clears one, and no patch leaves the row as it is. */
export type MigrationPatch = Record<string, unknown> | null | undefined;

export interface Migration<Old = never> {
  readonly kind: "migration";
  readonly table: string;
  /** For a test to call. */
  readonly change: (old: Old) => unknown;
  /** A stack, so that a patch which does not fit is reported at a line. */
  readonly declaredAt: string;
}

/** Changes each row of a table, once, when the app is next built or deployed. It has no `ctx` and no `fetch`. */
export function migration<Old = OldRow>(
  table: string,
  change: (old: Old) => MigrationPatch | Promise<MigrationPatch>,
): Migration<Partial<Old>> {
  return {
    kind: "migration",
    table,
    change: change as (old: Partial<Old>) => unknown,
    declaredAt: new Error().stack ?? "",
  };
}
