import { isPast, MAIL_KEPT, type StoredMail, together } from "../../database/mail/outbox.ts";
import { clock } from "../../lib/clock.ts";
import type { MailApi } from "../../protocol/app-host.ts";
import { ApiError } from "../../protocol/errors.ts";
import type { MailInfo, MailState } from "../../protocol/mail.ts";
import { findMail, infoOf, readAttachment, readMessage, requireMail } from "../../services/email/reading.ts";
import { expiryFrom, outboxFull } from "../../services/email/writes.ts";
import type { SqlExecutor } from "../../storage/sql.ts";
import type { HostedApp } from "../hosted-app.ts";
import { usedToday } from "../mail/allowance.ts";
import type { Methods } from "./methods.ts";

const conflict = (message: string) => new ApiError("conflict", message);
const isGoingOut = () => conflict("It is being sent now");

/** Gives why not, if it cannot be. */
async function retry({ mail: { outbox, courier } }: HostedApp, transaction: SqlExecutor, mail: StoredMail) {
  if (mail.id === courier.sending) return isGoingOut();
  if (mail.state === "captured") return conflict("Preview sends no mail");
  if (mail.state === "sent") return conflict("It has been sent already");
  if (mail.author === "host") return conflict("Sign-in mail is not sent again. Its recipient can ask for another");
  const waiting = await outbox.totals(transaction, "waiting", "app");
  if (mail.state === "failed" && isPast(together(waiting, { messages: 1, bytes: mail.bytes }), MAIL_KEPT.waiting))
    return outboxFull();
  return void (await outbox.requeue(transaction, mail, clock.now(), expiryFrom(clock.now())));
}

async function discard({ mail: { outbox, courier } }: HostedApp, transaction: SqlExecutor, mail: StoredMail) {
  return mail.id === courier.sending ? isGoingOut() : void (await outbox.remove(transaction, mail));
}

type Change = typeof retry;

const changeOne = (app: HostedApp, change: Change, id: number) =>
  app.sql.transaction(async (transaction) => {
    const refusal = await change(app, transaction, await requireMail(app.mail.outbox, id, transaction));
    if (refusal) throw refusal;
  });

const changeAll = (app: HostedApp, change: Change, state: MailState) =>
  app.mail.outbox.changeAll(state, async (transaction, mail) => !(await change(app, transaction, mail)));

/** Only what the app or the server wrote, since a secret may be spelt like a state or a time. */
const cleaned = <Info extends MailInfo>(app: HostedApp, info: Info): Info => {
  const { id, author, state, at, stateAt } = info;
  return { ...app.withoutSecrets(info), id, author, state, at, stateAt };
};

export const mailApi: Methods<MailApi> = {
  async listMail(app, query) {
    const { sql, mail, settings } = app;
    const found = await findMail(mail.outbox, { ...query, limit: query.limit + 1 });
    const count = async (state: MailState) => (await mail.outbox.totals(sql, state)).messages;
    const overview = {
      messages: found.slice(0, query.limit).map((each) => cleaned(app, infoOf(each))),
      hasMore: found.length > query.limit,
      counts: {
        waiting: await count("waiting"),
        sent: await count("sent"),
        failed: await count("failed"),
        captured: await count("captured"),
      },
    };
    if (mail.outbox.captures) return overview;
    const used = await usedToday(sql, clock.now());
    const today = { used: used.app + used.host, cap: settings.MAIL_PER_DAY };
    return { ...overview, hold: await mail.hold(), pausedBy: app.jobs.pausedBy, today };
  },
  readMail: async (app, id) => cleaned(app, await readMessage(app.mail.outbox, await requireMail(app.mail.outbox, id))),
  readMailAttachment: async ({ mail: { outbox } }, id, index) =>
    readAttachment(outbox, await requireMail(outbox, id), index),
  async retryMail(app, id) {
    await changeOne(app, retry, id);
    await app.mail.tryNow();
  },
  async discardMail(app, id) {
    await changeOne(app, discard, id);
    app.mail.review();
  },
  async retryAllMail(app, state) {
    const count = await changeAll(app, retry, state);
    await app.mail.tryNow();
    return count;
  },
  async discardAllMail(app, state) {
    const count = await changeAll(app, discard, state);
    app.mail.review();
    return count;
  },
};
