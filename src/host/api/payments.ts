import { refundableOf } from "../../database/payments/book.ts";
import type { PaymentsApi } from "../../protocol/app-host.ts";
import { ApiError } from "../../protocol/errors.ts";
import { hooksOf } from "../../runtime/payments/hooks.ts";
import { overviewOf } from "../../runtime/payments/overview.ts";
import type { HostedApp } from "../hosted-app.ts";
import type { Methods } from "./methods.ts";

/** A person's request is answered once it is done, or after this long. */
const WAIT_MS = 5000;

/** As `ctx.payments` would, in a turn, so that an app's own refund cannot pass the same check meanwhile. */
async function askAsApp({ payments, store }: HostedApp, request: object, check?: () => Promise<void>): Promise<void> {
  const writes = payments.desk.writes({ who: null, now: () => payments.desk.now() });
  await store.turn(async () => {
    await check?.();
    await writes.request(request);
    await store.sql.transaction((transaction) => writes.save(transaction));
  });
  writes.committed();
  await payments.settled(WAIT_MS);
}

/** In a turn, so that the hook is not running meanwhile. */
async function changeCalls(
  { payments, store }: HostedApp,
  change: () => Promise<number>,
  id?: number,
): Promise<number> {
  const count = await store.turn(change);
  if (count === 0 && id !== undefined)
    throw new ApiError("not_found", "No such hook is stuck. It may have run already");
  payments.changed();
  await payments.settled(WAIT_MS);
  return count;
}

export const paymentsApi: Methods<PaymentsApi> = {
  async payments(app, filter) {
    const { desk, mode } = app.payments;
    const overview = await overviewOf(
      desk.book,
      { hooks: hooksOf(app.build?.manifest), mode, now: desk.now() },
      filter,
    );
    // An error was cleaned when it was stored, but a value may have been made a secret since.
    return {
      ...overview,
      stuck: overview.stuck.map((call) => ({ ...call, ...app.withoutSecrets({ error: call.error }) })),
    };
  },
  refundPayment: (app, id, { left, ...options }) =>
    askAsApp(app, { op: "refund", id, options }, async () => {
      const { book } = app.payments.desk;
      const payment = left === undefined ? undefined : await book.findPayment(app.sql, id);
      if (payment && refundableOf(payment, await book.refundsOf(app.sql, payment.checkout)) !== left)
        throw new ApiError("conflict", "This payment has had another refund meanwhile, so nothing more was refunded");
    }),
  cancelSubscription: (app, id, options) => askAsApp(app, { op: "cancel", id, options }),
  retryPaymentHooks: (app, id) => changeCalls(app, () => app.payments.desk.calls.retry(id), id),
  skipPaymentHook: async (app, id) => void (await changeCalls(app, () => app.payments.desk.calls.skip(id), id)),
  async pretendPayment({ payments, isLive }, id, request) {
    if (isLive) throw new ApiError("refused", "A live app never pretends");
    await payments.desk.pretend(id, request);
  },
  countSubscriptions: ({ payments }) => payments.desk.book.countRenewing(),
  async syncPayments({ payments }) {
    if (!payments.mode) throw new ApiError("conflict", "Payments are not connected");
    await payments.poller.hurry();
    await payments.settled(WAIT_MS);
  },
  async stripeWebhook({ payments }, anyway) {
    await payments.webhook.update({ anyway });
    await payments.review();
    return payments.webhook.info;
  },
};
