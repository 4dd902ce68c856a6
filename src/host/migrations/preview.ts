// In Preview a migration is still being written: it is edited, renamed and taken back. So there each row keeps what its
// migrations replaced, and a build undoes those that have changed before it runs them again.
import type { Store } from "../../database/store.ts";
import type { StoredFields, StoredRow, Table } from "../../database/table.ts";
import { fits } from "../../protocol/field-values.ts";
import { type Migrated, type Subject, subjectOf } from "../../runtime/migrator.ts";
import type { HostedApp } from "../hosted-app.ts";
import type { Build } from "../releases.ts";
import type { Ledger, Ran } from "./ledger.ts";
import { declaredIn, isSameCode } from "./plan.ts";

/** Where a row keeps its `Past`, as JSON. No field's name starts with $. A change of that shape needs another name. */
const PAST = "$migrated1";

interface Undo {
  /** The fields that it set, and of those the ones that had a value. */
  set: string[];
  was: StoredFields;
  defaults: StoredFields;
}

/** By migration. `true` stands for one that cannot be undone, as when the row was made in the new shape. */
type Past = Record<string, Undo | true>;

const isUnchanged = (a: Ran, b: Ran | undefined) => a.name === b?.name && isSameCode(a, b);

/** What to undo in one table, the last first, and what to run then. */
function planTable(ledger: Ledger, declared: Ledger) {
  const isListed = (ran: Ran) => declared.some((spec) => spec.name === ran.name || isSameCode(spec, ran));
  // One that is removed from before others has been tidied away, and they still build on what it did.
  const tidied = ledger.filter((ran, index) => !isListed(ran) && ledger.slice(index).some(isListed));
  const ran = ledger.filter((one) => !tidied.includes(one));
  const differs = ran.findIndex((one, index) => !isUnchanged(one, declared[index]));
  const same = differs < 0 ? ran.length : differs;
  const due = declared.slice(same);
  const undone = ran.slice(same).map((one) => ({
    name: one.name,
    successor: (due.find(({ name }) => name === one.name) ?? due.find((spec) => isSameCode(spec, one)))?.name,
  }));
  return { tidied, undone: undone.toReversed(), due };
}

function revert(row: StoredRow, { set, was }: Undo, keptBy: Table | undefined): void {
  for (const name of set) {
    const [field, value] = [keptBy?.field(name), was[name]];
    if (field && !fits(field, value)) continue;
    if (value === undefined) delete row[name];
    else row[name] = value;
  }
}

function rewind(
  { [PAST]: json, ...stored }: StoredRow,
  { tidied, undone }: ReturnType<typeof planTable>,
  tables: { old?: Table; next?: Table },
): Subject & { past: Past } {
  const row = stored as StoredRow;
  const past: Past = JSON.parse(typeof json === "string" ? json : "{}");
  let defaults: StoredFields | undefined;
  for (const { name } of tidied) past[name] = true;
  for (const { name, successor } of undone) {
    const undo = Object.hasOwn(past, name) && past[name];
    delete past[name];
    if (!undo || undo === true) past[successor ?? name] = true;
    else {
      // Where it is gone for good, a value that the schema still needs stays.
      revert(row, undo, successor ? undefined : tables.next);
      ({ defaults } = undo);
    }
  }
  return { row, defaults: defaults ?? subjectOf(tables.old, row).defaults, past, had: Object.keys(past) };
}

function withPast({ row, effects }: Migrated, before: Past | undefined): StoredRow {
  const past = { ...before };
  for (const { step, old, stored, patch } of effects) {
    const only = (values: StoredFields, isWanted: (name: string) => boolean) =>
      Object.fromEntries(Object.entries(values).filter(([name]) => isWanted(name)));
    past[step.name] = {
      set: Object.keys(patch),
      was: only(stored, (name) => Object.hasOwn(patch, name)),
      defaults: only(old, (name) => (stored[name] ?? null) === null),
    };
  }
  return Object.keys(past).length > 0 ? { ...row, [PAST]: JSON.stringify(past) } : row;
}

export const isCurrent = (ledger: Ledger, { manifest }: Build): boolean =>
  JSON.stringify(ledger) === JSON.stringify(declaredIn(manifest));

/** Brings Preview's rows from one ledger to a build's migrations. `source` has their schema, where that is known. */
export function previewConverter(app: HostedApp, ledger: Ledger, build: Build | undefined, source?: Store) {
  const declared = declaredIn(build?.manifest);
  const plans = new Map(
    [...new Set([...ledger, ...declared].map(({ table }) => table))].map((table) => {
      const own = (all: Ledger) => all.filter((ran) => ran.table === table);
      return [table, planTable(own(ledger), own(declared))];
    }),
  );
  const steps = [...plans.values()].flatMap(({ due }) =>
    due.map(({ name, table }) => ({ name, table, isReplay: false })),
  );
  const migrator = build && app.migratorOf(build, steps);
  const [oldTables, nextTables] = [source?.tables, app.store.under(build?.manifest.schema ?? {}).tables];

  return async (table: string, rows: StoredRow[]): Promise<StoredRow[]> => {
    const plan = plans.get(table);
    if (!plan || !migrator) return rows;
    const [old, next] = [oldTables, nextTables].map((tables) => tables?.find(({ name }) => name === table));
    const subjects = rows.map((row) => rewind(row, plan, { old, next }));
    return (await migrator.migrate(table, subjects)).map((migrated, at) => withPast(migrated, subjects[at]?.past));
  };
}
