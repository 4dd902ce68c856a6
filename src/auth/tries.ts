import { clock } from "../lib/clock.ts";
import { sha256Hex } from "../lib/digest.ts";
import type { Sql } from "../storage/sql.ts";
import { AccountRefusal } from "./refusal.ts";

const MINUTE = 60_000;

/**
 * `pair` is one email address from one network, so a stranger's tries use up their own share first. A
 * network may be a whole class on one wifi. In a day it cannot use up the mail that an app has by default.
 */
const LIMITS = {
  passwordsByNetwork: { most: 150, ms: 15 * MINUTE },
  passwordsByPair: { most: 10, ms: 15 * MINUTE },
  passwordsByEmail: { most: 50, ms: 60 * MINUTE },
  passwordsByAccount: { most: 10, ms: 15 * MINUTE },
  codesByNetwork: { most: 100, ms: 60 * MINUTE },
  codesByNetworkInDay: { most: 200, ms: 24 * 60 * MINUTE },
  codesByPair: { most: 5, ms: 15 * MINUTE },
  codesByEmail: { most: 20, ms: 60 * MINUTE },
};

/** The oldest then go. Each costs a hash or a message, so nobody can push a count out within its time. */
const MAX_COUNTS = 100_000;

/** A limit, and whom it counts. Nobody is counted under an empty name, which is the network of a check. */
export type Counter = [limit: keyof typeof LIMITS, ...names: string[]];

const keyOf = (counter: Counter) => sha256Hex(counter.join(" ")).slice(0, 32);

export function tooManyTries(ms: number): AccountRefusal {
  const minutes = Math.ceil(ms / MINUTE);
  const wait = minutes === 1 ? "a minute" : minutes > 60 ? `${Math.ceil(minutes / 60)} hours` : `${minutes} minutes`;
  return new AccountRefusal("too_many_tries", `There have been too many tries. Try again in ${wait}`);
}

/** Counts tries, whether or not an address has an account. The counts are stored, so a restart gives no new ones. */
export class Tries {
  readonly #sql: Sql;
  readonly #space: string;

  constructor(sql: Sql, space: string) {
    this.#sql = sql;
    this.#space = space;
  }

  /** How long until this counter has room, or 0. */
  async waitOf(counter: Counter): Promise<number> {
    const query = "SELECT ends_at AS endsAt FROM app_tries WHERE space = ? AND key = ? AND count >= ?";
    const full = await this.#sql.get<{ endsAt: number }>(query, this.#space, keyOf(counter), LIMITS[counter[0]].most);
    return Math.max(0, (full?.endsAt ?? 0) - clock.now());
  }

  /** Counts a try before it is made, on all of these or on none. A refused one counts nothing, so it prolongs no wait. */
  spend(...counters: Counter[]): Promise<void> {
    const now = clock.now();
    return this.#sql.transaction(async (transaction) => {
      await transaction.run("DELETE FROM app_tries WHERE ends_at <= ?", now);
      for (const counter of counters.filter((names) => names.every(Boolean))) {
        const { most, ms } = LIMITS[counter[0]];
        const counted = await transaction.get<{ count: number; endsAt: number }>(
          `INSERT INTO app_tries (space, key, count, ends_at) VALUES (?, ?, 1, ?)
           ON CONFLICT (space, key) DO UPDATE SET count = app_tries.count + 1 RETURNING count, ends_at AS endsAt`,
          ...[this.#space, keyOf(counter), now + ms],
        );
        if (counted && counted.count > most) throw tooManyTries(counted.endsAt - now);
      }
      await transaction.run("DELETE FROM app_tries WHERE num <= (SELECT max(num) FROM app_tries) - ?", MAX_COUNTS);
    });
  }

  /** Takes back the one try that was right. The wrong ones stay, since anyone can have a right one at any address. */
  async refund(...counters: Counter[]): Promise<void> {
    const query = "UPDATE app_tries SET count = count - 1 WHERE space = ? AND key = ? AND count > 0";
    for (const counter of counters) await this.#sql.run(query, this.#space, keyOf(counter));
  }

  forget(counter: Counter): Promise<void> {
    return this.#sql.run("DELETE FROM app_tries WHERE space = ? AND key = ?", this.#space, keyOf(counter));
  }
}
