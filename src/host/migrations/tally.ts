import { type RiskCount, rowsOf } from "../../database/schema-risks.ts";
import type { Store } from "../../database/store.ts";
import type { StoredRow, Table } from "../../database/table.ts";
import { clip } from "../../lib/words.ts";
import type { Confirmation } from "../../protocol/api.ts";
import { isSameValue } from "../../protocol/field-values.ts";
import type { MigrationReport } from "../../protocol/migrations.ts";
import { METADATA_FIELDS } from "../../protocol/schema.ts";
import type { Effect, Migrated, Step } from "../../runtime/migrator.ts";

const SAMPLE = { rows: 3, fields: 8, characters: 120 };

const shown = (value: unknown) =>
  value === undefined || value === null ? undefined : clip(JSON.stringify(value), SAMPLE.characters);

const writes = ({ patch }: Effect) => Object.keys(patch).length > 0;

function sampleOf({ old, read, patch }: Effect, table: Table): MigrationReport["samples"][number] {
  const used = read.filter((name) => name in old && !METADATA_FIELDS.includes(name));
  // Where there are too many, those that it set matter most.
  const names = [...new Set([...used.filter((name) => !(name in patch)), ...Object.keys(patch)])].slice(-SAMPLE.fields);
  const after = (name: string) => (name in patch ? patch[name] : table.field(name) && old[name]);
  const fields = names.map((name) => ({ name, before: shown(old[name]), after: shown(after(name)) }));
  return { id: String(old.id), fields };
}

/** For each field that the schema lacks, the first effect that read it and set something. */
export function carriedIn({ effects }: Migrated, table: Table): Map<string, Effect> {
  const carried = new Map<string, Effect>();
  for (const effect of effects.filter(writes).toReversed()) {
    for (const name of effect.read)
      if (!table.field(name) && !METADATA_FIELDS.includes(name)) carried.set(name, effect);
  }
  return carried;
}

/** What migrations do to an app's rows, counted as those go by: what to report, and what a person must confirm. */
export class Tally {
  readonly #stores: { old: Store; next: Store };
  readonly #risks: RiskCount;
  readonly #reports: Map<Step, MigrationReport>;
  readonly #taken = new Map<string, { rows: number; describe(rows: string): string }>();

  constructor(old: Store, next: Store, steps: Step[], risks: RiskCount) {
    this.#stores = { old, next };
    this.#risks = risks;
    this.#reports = new Map(steps.map((step) => [step, { name: step.name, table: step.table, rows: 0, samples: [] }]));
  }

  /** `isAgain` is for a row that was written meanwhile, and so may have been counted. */
  add(name: string, migrated: Migrated, isAgain: boolean): void {
    const before = migrated.effects[0]?.stored;
    this.#risks.add(name, before ? this.#note(name, before, migrated, isAgain) : migrated.row, isAgain);
  }

  /** Gives the row without the fields that were carried over, which are at no risk. */
  #note(name: string, before: StoredRow, migrated: Migrated, isAgain: boolean): StoredRow {
    const { row, effects } = migrated;
    const table = this.#stores.next.table(name);
    const count = (rows: number) => (isAgain ? Math.max(rows, 1) : rows + 1);
    const take = (field: string, describe: (rows: string) => string) => {
      const id = `migrate:${name}.${field}`;
      const taken = this.#taken.get(id) ?? { rows: 0, describe };
      this.#taken.set(id, { ...taken, rows: count(taken.rows) });
    };
    const has = (field: string) => Object.hasOwn(before, field) && before[field] !== null;

    const replacers = new Map<string, Step>();
    for (const effect of effects.filter(writes)) {
      for (const field of Object.keys(effect.patch))
        if (has(field) && !isSameValue(before[field], row[field])) replacers.set(field, effect.step);
      const report = this.#reports.get(effect.step);
      if (!report || (isAgain && report.rows > 0)) continue;
      if (report.rows++ < SAMPLE.rows) report.samples.push(sampleOf(effect, table));
    }
    for (const [field, step] of replacers)
      take(field, (rows) => `The migration ${step.name} replaces the value of ${name}.${field} in ${rows}.`);

    const judged: StoredRow = { ...row };
    for (const [field, { step, patch }] of carriedIn(migrated, table)) {
      delete judged[field];
      if (!has(field) || replacers.has(field) || !this.#stores.old.schema[name]?.fields[field]) continue;
      const into = Object.keys(patch).join(" and ");
      take(
        field,
        (rows) =>
          `The migration ${step.name} carries ${name}.${field} over into ${into}, in ${rows}. The app then no longer sees ${field}.`,
      );
    }
    return judged;
  }

  get reports(): MigrationReport[] {
    return [...this.#reports.values()];
  }

  /** Where migrations replace values, or carry them over. */
  get changes(): Confirmation[] {
    return [...this.#taken].map(([id, { rows, describe }]) => ({ id, message: describe(rowsOf(rows)) }));
  }
}
