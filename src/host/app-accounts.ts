import { Accounts } from "../auth/accounts.ts";
import { hasGoogle } from "../protocol/settings.ts";
import type { HostedApp } from "./hosted-app.ts";

export const ACCOUNTS_SPACE = "app";

export function accountsOf(app: HostedApp): Accounts {
  const onChange = () => app.tell("users");
  return new Accounts({
    sql: app.sql,
    space: ACCOUNTS_SPACE,
    secret: app.keys.secret,
    // A check's result does not depend on how the builder is set up.
    hasGoogle: app.checked !== undefined || hasGoogle(app.settings),
    hasTestUsers: !app.isLive,
    app: () => app.build && app.capsule.app,
    canMail: () => app.mail.canDeliver(),
    sendMail: (message) => app.sql.transaction((transaction) => app.mail.send(transaction, message)),
    moveRows: (from, to) => app.upgradeGuest(from, to),
    deleteRows: (account, forget) => app.capsule.deleteAccount(account, forget),
    forgetPayer: (transaction, userId) => app.payments.desk.forget(transaction, userId),
    onOutdated(userId) {
      onChange();
      return app.sockets.closeAccount(userId);
    },
    onChange,
  });
}
