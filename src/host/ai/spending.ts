import { clock } from "../../lib/clock.ts";
import { DAY_MS } from "../../lib/durations.ts";
import type { AiSpend } from "../../protocol/ai.ts";
import { hasPart, migrate, type Sql, type SqlExecutor } from "../../storage/sql.ts";

const PART = "app_ai";

// It belongs to the app and not to a space, so no restore gives money back. `micros` are millionths of a dollar.
const SCHEMA = [
  [
    `CREATE TABLE ai_spend (
      day INTEGER NOT NULL, payer TEXT NOT NULL, calls INTEGER NOT NULL, micros INTEGER NOT NULL,
      PRIMARY KEY (day, payer)
    ) STRICT, WITHOUT ROWID`,
  ],
];

export const WHOLE_APP = "app";
/** More than a call adds, so earlier days' rows never pile up. */
const SWEPT_AT_ONCE = 50;

/** What the app, a visitor or an address may use in a day. */
export interface Allowance {
  payer: string;
  /** Without it, this request is not counted as a call. */
  calls?: number;
  /** No call begins that could pass it. */
  dollars?: number;
  /** No call begins once it is passed. */
  dollarsBefore?: number;
  refusal: string;
  /** For the app's log. */
  advice?: string;
}

/** `settle` replaces what was reserved with what the call has cost. */
type Reserved = { settle(dollars: number): Promise<void> } | { refusedBy: Allowance };

const today = () => Math.floor(clock.now() / DAY_MS);
const microsOf = (dollars: number) => Math.ceil(Number((dollars * 1e6).toFixed(3)));

async function spendOf(sql: SqlExecutor, day: number, payer: string): Promise<{ calls: number; micros: number }> {
  const query = "SELECT calls, micros FROM ai_spend WHERE day = ? AND payer = ?";
  return (await sql.get<{ calls: number; micros: number }>(query, day, payer)) ?? { calls: 0, micros: 0 };
}

export async function spentToday(sql: Sql): Promise<AiSpend> {
  if (!(await hasPart(sql, PART))) return { calls: 0, dollars: 0 };
  const { calls, micros } = await spendOf(sql, today(), WHOLE_APP);
  return { calls, dollars: micros / 1e6 };
}

export const migrateSpending = (sql: Sql): Promise<void> => migrate(sql, PART, SCHEMA);

/** Stores the most that a call can cost before it is made, so calls at once and a crash cannot pass a limit. */
export function reserve(sql: Sql, allowances: Allowance[], most: number): Promise<Reserved> {
  const [day, reserved] = [today(), microsOf(most)];
  const settle = (dollars: number) =>
    sql.transaction(async (transaction) => {
      const update = "UPDATE ai_spend SET micros = micros + ? WHERE day = ? AND payer = ?";
      for (const { payer } of allowances) await transaction.run(update, microsOf(dollars) - reserved, day, payer);
    });
  return sql.transaction(async (transaction) => {
    const rows = [];
    for (const allowance of allowances) {
      const { payer, calls = Infinity, dollars = Infinity, dollarsBefore = Infinity } = allowance;
      const used = await spendOf(transaction, day, payer);
      const isTooDear = used.micros + reserved > microsOf(dollars) || used.micros >= microsOf(dollarsBefore);
      if (used.calls >= calls || isTooDear) return { refusedBy: allowance };
      rows.push([day, payer, used.calls + Number(calls < Infinity), used.micros + reserved]);
    }
    for (const row of rows) await transaction.run("REPLACE INTO ai_spend VALUES (?, ?, ?, ?)", ...row);
    const old = `SELECT day, payer FROM ai_spend WHERE day < ? LIMIT ${SWEPT_AT_ONCE}`;
    await transaction.run(`DELETE FROM ai_spend WHERE (day, payer) IN (${old})`, day);
    return { settle };
  });
}
