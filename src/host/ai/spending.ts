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
  /** A call that has failed and cost nothing is not counted. */
  isForgiving?: boolean;
  /** No call begins that could pass it. */
  dollars?: number;
  /** No call begins once it is passed. */
  dollarsBefore?: number;
  refusal: string;
  /** For the app's log. */
  advice?: string;
}

interface Refusal {
  refusedBy: Allowance;
  /** The allowance has calls left, and too little money. */
  isTooDear: boolean;
}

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

/** Stores a call with the most that it can cost, unless that passes an allowance. */
async function reserve(
  transaction: SqlExecutor,
  day: number,
  allowances: Allowance[],
  micros: number,
): Promise<Refusal | undefined> {
  const rows = [];
  for (const allowance of allowances) {
    const { payer, calls = Infinity, dollars = Infinity, dollarsBefore = Infinity } = allowance;
    const used = await spendOf(transaction, day, payer);
    if (used.calls >= calls) return { refusedBy: allowance, isTooDear: false };
    if (used.micros + micros > microsOf(dollars) || used.micros >= microsOf(dollarsBefore))
      return { refusedBy: allowance, isTooDear: true };
    rows.push([day, payer, used.calls + Number(calls < Infinity), used.micros + micros]);
  }
  for (const row of rows) await transaction.run("REPLACE INTO ai_spend VALUES (?, ?, ?, ?)", ...row);
  const old = `SELECT day, payer FROM ai_spend WHERE day < ? LIMIT ${SWEPT_AT_ONCE}`;
  await transaction.run(`DELETE FROM ai_spend WHERE (day, payer) IN (${old})`, day);
  return undefined;
}

/** An app's spend on its model. The most that a call can cost is stored first, so calls at once and a crash pass no limit. */
export class Spending {
  readonly #sql: Sql;
  readonly #unsettled = new Set<Promise<unknown>>();
  #migrated: Promise<void> | undefined;

  constructor(sql: Sql) {
    this.#sql = sql;
  }

  /** `call` gives what it has cost, if that is known, and `failure` if it has failed. It throws only before it has sent anything. */
  async spend<Outcome extends { dollars: number | undefined }>(
    allowances: Allowance[],
    most: number,
    call: () => Promise<Outcome>,
  ): Promise<Outcome | Refusal> {
    this.#migrated ??= migrate(this.#sql, PART, SCHEMA);
    await this.#migrated;
    for (;;) {
      const day = today();
      const refusal = await this.#sql.transaction((transaction) =>
        reserve(transaction, day, allowances, microsOf(most)),
      );
      if (!refusal) return this.#settleAfter(call(), day, allowances, most);
      if (!refusal.isTooDear || this.#unsettled.size === 0) return refusal;
      // Most calls give back nearly all that they have reserved.
      await Promise.race(this.#unsettled).catch(() => {});
    }
  }

  #settleAfter<Outcome extends { dollars: number | undefined }>(
    call: Promise<Outcome>,
    day: number,
    allowances: Allowance[],
    most: number,
  ): Promise<Outcome> {
    const settle = (dollars = most, hasFailed = false) =>
      this.#sql.transaction(async (transaction) => {
        const update = "UPDATE ai_spend SET calls = calls - ?, micros = micros + ? WHERE day = ? AND payer = ?";
        for (const { payer, calls, isForgiving } of allowances) {
          const isForgiven = isForgiving === true && calls !== undefined && hasFailed && dollars === 0;
          await transaction.run(update, Number(isForgiven), microsOf(dollars) - microsOf(most), day, payer);
        }
      });
    const settled = call
      .then(
        (outcome) => settle(outcome.dollars, "failure" in outcome).then(() => outcome),
        (error) => settle(0, true).then(() => Promise.reject(error)),
      )
      .finally(() => this.#unsettled.delete(settled));
    this.#unsettled.add(settled);
    return settled;
  }
}
