import { Accounts } from "../auth/accounts.ts";
import { randomId } from "../lib/digest.ts";
import type { Sql } from "../storage/sql.ts";
import type { Scratch } from "./scratch.ts";

/** A scratch app's accounts, which mail their codes to its inbox. */
export const scratchAccounts = (
  sql: Sql,
  space: string,
  { capsule, mail }: Pick<Scratch, "capsule" | "mail">,
): Accounts =>
  new Accounts({
    sql,
    space,
    secret: randomId(32),
    hasGoogle: true,
    hasTestUsers: true,
    app: () => capsule.app,
    canMail: () => mail.canDeliver(),
    sendMail: (message) => sql.transaction((transaction) => mail.send(transaction, message)),
    moveRows: (from, to) => capsule.upgradeGuest(from, to),
    deleteRows: (account, forget) => capsule.deleteAccount(account, forget),
    forgetPayer: async (transaction, userId) => capsule.code.payments?.forget(transaction, userId),
    // A simulated page asks who it is after each step, so only a deleted account's cancellations are left to do.
    onOutdated: async () => capsule.code.payments?.catchUp(),
  });
