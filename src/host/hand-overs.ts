import { BATCH_MS } from "../database/batches.ts";
import { type HandOver, handOverRest } from "../database/hand-over.ts";
import { Pace } from "../lib/pace.ts";
import { OWNERS_CHANGED } from "../services/uploads.ts";
import type { SqlExecutor } from "../storage/sql.ts";
import type { HostedApp } from "./hosted-app.ts";
import { passUploadsOn } from "./uploads.ts";

// A guest's rows and uploads pass to their account in batches. What a crash leaves undone is finished at the next start.

export const rememberHandOver = (transaction: SqlExecutor, { from, to }: HandOver): Promise<void> =>
  transaction.run("REPLACE INTO hand_overs VALUES (?, ?)", from, to);

export const owedHandOvers = (sql: SqlExecutor): Promise<HandOver[]> =>
  sql.all<HandOver>('SELECT guest AS "from", account AS "to" FROM hand_overs');

export async function finishHandOver({ sql, store, data, sockets }: HostedApp, handOver: HandOver): Promise<void> {
  const { from, to } = handOver;
  await handOverRest(store, handOver, (changes) => sockets.watches.invalidate(changes));
  const pace = new Pace();
  while (!(await data.changeUploads((transaction, space) => passUploadsOn(transaction, space, from, to))))
    await pace.spend(BATCH_MS);
  sockets.watches.invalidate([OWNERS_CHANGED]);
  await sql.run("DELETE FROM hand_overs WHERE guest = ?", from);
}
