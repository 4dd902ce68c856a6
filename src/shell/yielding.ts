import { pause } from "../lib/pace.ts";
import type { Sql } from "../storage/sql.ts";

/** The database for commands. It pauses before each write, as between one test and the next. */
export const yieldingSql = (sql: Sql): Sql => ({
  get: (query, ...values) => sql.get(query, ...values),
  all: (query, ...values) => sql.all(query, ...values),
  exec: (query) => sql.exec(query),
  close: () => sql.close(),
  run: (query, ...values) => pause().then(() => sql.run(query, ...values)),
  runCounted: (query, ...values) => pause().then(() => sql.runCounted(query, ...values)),
  transaction: (work) => pause().then(() => sql.transaction(work)),
});
