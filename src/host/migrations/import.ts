import * as z from "zod";
import { owedBy, withOwed } from "../../database/owed.ts";
import type { Store } from "../../database/store.ts";
import type { StoredFields, StoredRow } from "../../database/table.ts";
import type { Confirmation } from "../../protocol/api.ts";
import { ExportedMigration } from "../../protocol/migrations.ts";
import { isMigrationError, type Migrated } from "../../runtime/migrator.ts";
import { BadExport } from "../export-parser.ts";
import type { HostedApp } from "../hosted-app.ts";
import { type Arrival, arrivalOf, type Destination } from "./arrival.ts";
import { declaredIn } from "./plan.ts";

const Listed = z.array(ExportedMigration).max(1000);

/** A row of a file, before it is held to the schema. */
export interface FileRow {
  table: string;
  index: number;
  /** Its id, its times, and the migrations that it owes. */
  metadata: StoredRow;
  values: Record<string, unknown>;
  hidden: StoredFields;
}

/** What the schema no longer declares stays stored, as it does in a deploy. */
function rewrite(file: FileRow, { row, effects }: Migrated, store: Store): void {
  const { values, hidden } = file;
  file.metadata = withOwed(file.metadata, owedBy(row));
  for (const name of effects.flatMap(({ patch }) => Object.keys(patch))) {
    delete values[name];
    delete hidden[name];
    if (row[name] === null) hidden[name] = null;
    else values[name] = row[name];
  }
  for (const name of Object.keys(values).filter((name) => !store.table(file.table).field(name))) {
    delete values[name];
    hidden[name] = row[name] ?? null;
  }
}

/** Runs on a file's rows, as they arrive, the migrations that it does not list. */
export class ImportMigrations {
  arrival: Arrival;
  readonly #app: HostedApp;
  readonly #destination: Destination;
  #isListed = false;
  #hasMigrated = false;

  constructor(app: HostedApp, destination: Destination) {
    this.#app = app;
    this.#destination = destination;
    this.arrival = arrivalOf(app, [], destination);
  }

  /** Takes the file's `migrations`. */
  readonly list = (given: unknown): void => {
    const { data } = Listed.safeParse(given);
    if (!data) throw new BadExport('"migrations" lists the names of those that the rows have had, such as ["inCents"]');
    if (this.#hasMigrated) throw new BadExport('"migrations" must come before "hiddenTables"');
    const tableOf = (name: string) => this.#destination.known.find((ran) => ran.name === name)?.table ?? "";
    const ledger = data.map((ran) => (typeof ran === "string" ? { name: ran, table: tableOf(ran), hash: "" } : ran));
    this.arrival = arrivalOf(this.#app, ledger, this.#destination);
    this.#isListed = true;
  };

  changes(table: string): boolean {
    return this.arrival.migrator?.changes(table) ?? false;
  }

  /** Changes the rows in place. `store` has the live schema. */
  async migrate(rows: FileRow[], store: Store): Promise<void> {
    for (const [table, own] of Map.groupBy(rows, ({ table }) => table)) {
      this.#hasMigrated = true;
      const subjects = own.map(({ index, metadata, values, hidden }) => {
        const defaults = Object.fromEntries(
          Object.entries(values).filter(([, value]) => value !== null),
        ) as StoredFields;
        return { row: { ...defaults, ...hidden, ...metadata }, defaults, label: `row ${index + 1}` };
      });
      const migrated = await this.arrival.migrator?.migrate(table, subjects).catch((error) => {
        throw isMigrationError(error) ? new BadExport(error.message + this.#advice()) : error;
      });
      for (const [at, file] of own.entries()) if (migrated?.[at]) rewrite(file, migrated[at], store);
    }
  }

  #advice(): string {
    const names = JSON.stringify(declaredIn(this.#destination.build?.manifest).map(({ name }) => name));
    return this.#isListed ? "" : `. If the rows already have the new shape, put "migrations": ${names} before "tables"`;
  }

  /** A file that lists none may be an old export, or new rows that someone has written by hand. */
  async risks(space: string): Promise<Confirmation[]> {
    return (this.#isListed ? [] : await this.arrival.migratedIn(space)).map((name) => ({
      id: `migrate:${name}`,
      message: `The file does not say that its rows have had the migration ${name}, so it runs on them.`,
    }));
  }
}
