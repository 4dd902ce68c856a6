import { sha256Hex } from "../lib/digest.ts";
import type { Confirmation } from "../protocol/api.ts";
import { type FieldSpec, typeOfField } from "../protocol/field-types.ts";
import { fits, isRequired, isScalar, misfitOf, readAs } from "../protocol/field-values.ts";
import type { SchemaSpec } from "../protocol/manifest.ts";
import { rowsIn } from "./batches.ts";
import { rowsByTable } from "./spaces.ts";
import type { Store } from "./store.ts";
import type { StoredRow, Table } from "./table.ts";

/** One way in which rows could lose by a schema change. Its id holds no count, since a live app's rows keep changing. */
interface Risk {
  id: string;
  table: string;
  /** Without one, every row of the table is at risk. */
  hits?(row: StoredRow): boolean;
  describe(rows: string): string;
}

const valueIn = (row: StoredRow, field: string) => (Object.hasOwn(row, field) ? (row[field] ?? null) : null);
export const rowsOf = (count: number) => `${count} live ${count === 1 ? "row" : "rows"}`;
const readsAs = (field: FieldSpec) => JSON.stringify(readAs(field, undefined)) ?? "empty";
const insideOf = ({ choices, item, fields }: FieldSpec) => JSON.stringify(choices ?? item ?? fields);

/** Choices, items or members have changed. Consent to one such change is none to another, so the id has its hash. */
function misfitRisk(table: string, field: string, spec: FieldSpec): Risk {
  let example = "";
  return {
    id: `retype:${table}.${field}:${spec.kind}:${sha256Hex(insideOf(spec)).slice(0, 8)}`,
    table,
    hits(row) {
      const value = valueIn(row, field);
      const misfit = value !== null && misfitOf(spec, value);
      example ||= misfit || "";
      return Boolean(misfit);
    },
    describe: (rows) =>
      `This changes what ${table}.${field} holds. Its value in ${rows} does not fit (${field}${example}), and ${isScalar(spec) ? `would read as ${readsAs(spec)}` : "what does not fit would be left out or read as its default"}.`,
  };
}

function* risksIn(tables: Table[], next: SchemaSpec): Generator<Risk> {
  for (const { name: table, fields } of tables) {
    const kept = Object.hasOwn(next, table) ? next[table]?.fields : undefined;
    if (!kept)
      yield { id: `drop:${table}`, table, describe: (rows) => `This drops the table ${table}, which has ${rows}.` };
    for (const field of Object.keys(fields).filter((name) => kept && !Object.hasOwn(kept, name))) {
      yield {
        id: `drop:${table}.${field}`,
        table,
        hits: (row) => valueIn(row, field) !== null,
        describe: (rows) => `This drops the field ${table}.${field}, which has a value in ${rows}.`,
      };
    }
  }

  for (const [table, { fields }] of Object.entries(next)) {
    const before = new Map(Object.entries(tables.find(({ name }) => name === table)?.fields ?? {}));
    for (const [field, spec] of Object.entries(fields)) {
      const old = before.get(field);
      const type = typeOfField(spec).valueType;
      if (insideOf(spec)) {
        if (!old || insideOf(old) !== insideOf(spec)) yield misfitRisk(table, field, spec);
      } else if (!old || typeOfField(old).valueType !== type) {
        yield {
          id: `retype:${table}.${field}:${type}`,
          table,
          hits: (row) => valueIn(row, field) !== null && !fits(spec, row[field]),
          describe: (rows) =>
            `This makes ${table}.${field} a ${type}. Its value in ${rows} is not one, and would read as ${readsAs(spec)}.`,
        };
      }
      if (isRequired(spec) && !(old && isRequired(old))) {
        yield {
          id: `require:${table}.${field}`,
          table,
          hits: (row) => valueIn(row, field) === null,
          describe: (rows) =>
            `This requires ${table}.${field}, which is missing from ${rows} and would read as ${readsAs(spec)}. Give it .default() or .optional() to avoid that.`,
        };
      }
    }
  }
}

const confirmationsOf = (risks: (Risk & { rows: number; isWritten: boolean })[]): Confirmation[] =>
  risks.flatMap(({ id, rows, isWritten, describe }) =>
    rows > 0 || isWritten ? { id, message: describe(rowsOf(rows || 1)) } : [],
  );

export interface RiskCount {
  /** `isAgain` is for a row that may have been added before. */
  add(table: string, row: StoredRow, isAgain: boolean): void;
  found(): Confirmation[];
}

/** For rows that are on their way from a store to another schema, and that the caller goes through itself. */
export function countRisks(store: Store, next: SchemaSpec): RiskCount {
  const risks = [...risksIn(store.tables, next)].map((risk) => ({ ...risk, rows: 0, isWritten: false }));
  const byTable = Map.groupBy(risks, ({ table }) => table);
  return {
    add(table, row, isAgain) {
      for (const risk of byTable.get(table) ?? []) {
        if (risk.hits?.(row) === false) continue;
        if (isAgain) risk.isWritten = true;
        else risk.rows++;
      }
    },
    found: () => confirmationsOf(risks),
  };
}

export interface SchemaRisks {
  /** The ids of all that could come to be, whether or not a row is at risk now. */
  possible: string[];
  /** Those that a row has been seen to run. */
  found(): Confirmation[];
}

/** Gives `work` what a store's rows would lose under another schema. That includes rows written until it ends. */
export async function withSchemaRisks<T>(
  store: Store,
  next: SchemaSpec,
  work: (risks: SchemaRisks) => Promise<T>,
): Promise<T> {
  const risks = [...risksIn(store.tables, next)].map((risk) => ({ ...risk, rows: 0, isWritten: false }));
  const byTable = Map.groupBy(risks, ({ table }) => table);
  const observer = (table: string, row: StoredRow | undefined) => {
    for (const risk of byTable.get(table) ?? []) risk.isWritten ||= row !== undefined && (risk.hits?.(row) ?? true);
  };
  store.observers.add(observer);
  try {
    const counts = risks.length > 0 ? await rowsByTable(store.sql, store.space) : undefined;
    for (const [table, own] of byTable) {
      for (const risk of own) if (!risk.hits) risk.rows = counts?.get(table) ?? 0;
      if (!counts?.has(table) || !own.some(({ hits }) => hits)) continue;
      for await (const rows of rowsIn(store.sql, store.space, table))
        for (const risk of own) risk.rows += risk.hits ? rows.filter(risk.hits).length : 0;
    }
    return await work({ possible: risks.map(({ id }) => id), found: () => confirmationsOf(risks) });
  } finally {
    store.observers.delete(observer);
  }
}
