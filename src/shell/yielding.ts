import { clock } from "../lib/clock.ts";

// SQLite and QuickJS answer without leaving the microtask queue, so long work on them holds up every other request
// to the object, Stop included, unless it yields.
import type { Sql } from "../storage/sql.ts";

const LONG_STEP_MS = 100;
/** A request makes several calls to the object, and one pause must let them all through. */
const PAUSE_MS = 20;
/** Production freezes the clock while code computes, so there only a count says when to yield. */
const STEPS_BETWEEN_YIELDS = 25;

let yieldedAt = 0;
let steps = 0;

/** A request has just come in, so the time since the last pause was not spent working. */
export function startWork(): void {
  yieldedAt = clock.now();
}

async function yieldNow(): Promise<void> {
  await clock.wait(0);
  if (clock.now() - yieldedAt > LONG_STEP_MS) await clock.wait(PAUSE_MS);
  yieldedAt = clock.now();
}

/** For steps that are many and mostly short. */
export async function yieldNowAndThen(): Promise<void> {
  if (++steps % STEPS_BETWEEN_YIELDS === 0 || clock.now() - yieldedAt > LONG_STEP_MS) await yieldNow();
}

/** The database for commands. It yields before each write, as between one test and the next. */
export const yieldingSql = (sql: Sql): Sql => ({
  get: (query, ...values) => sql.get(query, ...values),
  all: (query, ...values) => sql.all(query, ...values),
  exec: (query) => sql.exec(query),
  close: () => sql.close(),
  run: (query, ...values) => yieldNow().then(() => sql.run(query, ...values)),
  runCounted: (query, ...values) => yieldNow().then(() => sql.runCounted(query, ...values)),
  transaction: (work) => yieldNow().then(() => sql.transaction(work)),
});
