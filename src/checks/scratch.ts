import type { Accounts } from "../auth/accounts.ts";
import { clearAuth, migrateAuth } from "../auth/schema.ts";
import { Aside } from "../database/aside.ts";
import { clearQueues, JobQueue } from "../database/jobs/queue.ts";
import { clearOutboxes } from "../database/mail/schema.ts";
import { clearBooks, PaymentBook } from "../database/payments/book.ts";
import { migrateStores } from "../database/spaces.ts";
import { sweepIndexes, sweepSpace } from "../database/sweep.ts";
import { clock } from "../lib/clock.ts";
import { HEADLESS_ORIGIN } from "../protocol/headless.ts";
import type { Manifest } from "../protocol/manifest.ts";
import { Capsule } from "../runtime/capsule.ts";
import { PaymentDesk } from "../runtime/payments/desk.ts";
import type { CapsuleCode } from "../runtime/server-code.ts";
import { SocketServer } from "../runtime/socket-server.ts";
import type { Sql } from "../storage/sql.ts";
import { scratchAccounts } from "./scratch-accounts.ts";
import { ScratchMail } from "./scratch-mail.ts";

/** A capsule on data of its own, which is thrown away. */
export interface Scratch {
  capsule: Capsule;
  server: SocketServer;
  mail: ScratchMail;
  accounts: Accounts;
  empty(): Promise<void>;
}

const appUrl = () => `${HEADLESS_ORIGIN}/`;

async function deleteSpace(sql: Sql, space: string): Promise<void> {
  await sweepSpace(sql, space);
  await sweepIndexes(sql);
}

/** Call it once as a Session starts. It also removes what a crash left. */
export async function prepareScratch(sql: Sql): Promise<void> {
  await migrateStores(sql);
  await clearQueues(sql);
  await clearBooks(sql);
  await clearOutboxes(sql);
  await migrateAuth(sql);
  await clearAuth(sql);
  for (const { space } of await sql.all<{ space: string }>("SELECT space FROM app_spaces"))
    await deleteSpace(sql, space);
}

export async function withScratch<T>(
  sql: Sql,
  code: CapsuleCode,
  manifest: Manifest,
  work: (scratch: Scratch) => Promise<T>,
): Promise<T> {
  const newStore = async () => (await Aside.open(sql, { schema: manifest.schema })).store;
  const store = await newStore();
  const queue = new JobQueue(sql, store.space);
  const mail = new ScratchMail(sql, store.space, () => code.now?.() ?? clock.now());
  const heldWrites = { email: mail.writes };
  const accountSpace = store.space;
  let served: Capsule | undefined;
  const payments = new PaymentDesk(new PaymentBook(sql, store.space), { served: () => served, isPretend: true });
  const empty = () =>
    store.turn(async () => {
      await payments.book.clear();
      await queue.clear();
      await mail.clear();
      await clearAuth(sql, accountSpace);
      if (await store.isEmpty()) return;
      const { space } = store;
      const next = await newStore();
      await sql.transaction((transaction) => store.become(transaction, next));
      await deleteSpace(sql, space);
    });
  try {
    const server = new SocketServer(() => capsule);
    const capsule: Capsule = new Capsule({ ...code, appUrl, queue, payments, heldWrites }, manifest, store, (changes) =>
      server.watches.invalidate(changes),
    );
    const parts = { capsule, server, mail, empty };
    served = capsule;
    return await work({ ...parts, accounts: scratchAccounts(sql, accountSpace, parts) });
  } finally {
    await payments.book.clear();
    await queue.clear();
    await mail.clear();
    await clearAuth(sql, accountSpace);
    await deleteSpace(sql, store.space);
  }
}
