import type { Connections } from "../protocol/connections.ts";
import type { Sql, SqlExecutor } from "../storage/sql.ts";
import { storedValue } from "../storage/values.ts";

const stored = storedValue<Connections & { format: 1 }>("connections");

export async function readConnections(sql: SqlExecutor): Promise<Connections> {
  const { format: _, ...connections } = (await stored.get(sql)) ?? { format: 1 };
  return connections;
}

/** Removes those that are `undefined`. Call `sendGrants` after it. */
export const changeConnections = (sql: Sql, changes: Connections): Promise<void> =>
  sql.transaction(async (transaction) =>
    stored.set(transaction, { ...(await readConnections(transaction)), ...changes, format: 1 }),
  );
