// Payers, banks and an owner act at random, events are shuffled, repeated and dropped, and the app is killed on the way.
import { expect, it } from "vitest";
import { deliver, liveShop, until, useStripe } from "../support/live-shop.ts";
import { TEST_KEY } from "../support/stripe/index.ts";

const CHECKOUTS = 3;
const STEPS = 120;

const stripe = useStripe();

function randomOf(seed: number) {
  let state = seed * 7919;
  return (below: number) => {
    state = (state * 48_271) % 2_147_483_647;
    return state % below;
  };
}

async function play(seed: number) {
  const random = randomOf(seed);
  const pick = <Item>(items: Item[]): Item | undefined => items[random(items.length || 1)];
  const key = TEST_KEY.replace("shop", `seed${seed}`);
  const account = stripe.account(key);
  const shop = await liveShop();
  await shop.connect(key);
  stripe.outbox.length = 0;
  for (let n = 0; n < CHECKOUTS; n++) await shop.start(`order ${n}`, n % 2 ? {} : { recurring: "month" });

  const clearing = new Set<string>();
  const running = () => account.subscriptions.filter(({ status }) => status !== "canceled");
  const refundable = () =>
    account.intents.filter((intent) => intent.status === "succeeded" && account.refundable(intent) > 0);
  const heard = () => shop.query("heard");
  let askedCents = 0;
  const steps = [
    function pay() {
      const session = pick(account.sessions.filter(({ status }) => status === "open"));
      const isDelayed = random(3) === 0;
      if (session) account.pay(session.id, { isDelayed });
      if (session && isDelayed) clearing.add(session.id);
    },
    function clear() {
      const id = pick([...clearing]);
      if (id && clearing.delete(id)) account.clear(id, true);
    },
    function renew() {
      const id = pick(running())?.id;
      const session = account.sessions.find(({ subscription }) => subscription === id);
      if (id && !clearing.has(session.id)) account.renew(session.id, random(3) > 0);
    },
    function refund() {
      const intent = pick(refundable());
      if (intent) account.refund(intent.id, { amount: 1 + random(300), status: random(3) ? undefined : "pending" });
    },
    function clearRefund() {
      const refund = pick(account.refunds.filter(({ status }) => status === "pending"));
      if (refund) account.clearRefund(refund.id, random(3) > 0);
    },
    async function refundInApp() {
      const [payment, cents] = [pick((await heard()).filter(({ hook }) => hook === "onPaid")), 1 + random(50)];
      if (payment) askedCents += await shop.mutation("refund", payment.paymentId, { cents }).then(() => cents);
    },
    function cancel() {
      const subscription = pick(running());
      if (subscription && random(6) === 0) account.cancel(subscription.id);
    },
    ...Array.from(
      { length: 3 },
      () =>
        async function send() {
          const index = random(stripe.outbox.length || 1);
          const [delivery, fate] = [stripe.outbox[index], random(4)];
          if (fate > 0) stripe.outbox.splice(index, 1);
          if (delivery && fate < 3) await deliver(delivery);
        },
    ),
    function troubleStripe() {
      const trouble = pick(["down", "lost", "failed", undefined, undefined] as const);
      let calls = 0;
      stripe.trouble = () => (++calls % 3 === 0 ? trouble : undefined);
    },
    () => shop.mutation("jam", ...pick([["onPaid"], ["onRefunded"], [], []])),
    () => shop.pass(random(20_000)),
    () => shop.kill(),
  ];
  for (let step = 0; step < STEPS; step++) await pick(steps)();

  stripe.trouble = () => undefined;
  stripe.forgetIdempotencyKeys();
  await shop.mutation("jam");
  const calls = await until(async () => {
    await shop.pass(3_600_000);
    const calls = await heard();
    const inApp = account.refunds.filter(({ metadata }) => metadata.capsule_refund);
    expect(inApp.reduce((sum, { amount }) => sum + amount, 0)).toBe(askedCents);
    for (const { id, client_reference_id: reference, subscription } of account.sessions) {
      const own = (hook: string) => calls.filter((call) => call.reference === reference && call.hook === hook);
      const intents = account.intentsOf(id);
      const refunds = account.refunds.filter(
        (each) => each.status === "succeeded" && intents.some(({ id }) => id === each.payment_intent),
      );
      expect(own("onPaid").map(({ isRenewal }) => isRenewal)).toEqual(intents.map((_, index) => index > 0));
      expect(
        own("onRefunded")
          .map(({ cents }) => cents)
          .sort(),
      ).toEqual(refunds.map(({ amount }) => amount).sort());
      const status =
        intents.length > 0 ? account.subscriptions.find(({ id }) => id === subscription)?.status : undefined;
      expect(own("onSubscriptionChanged").at(-1)?.status).toBe(status);
    }
    return calls;
  });

  expect(calls.length).toBeGreaterThan(10);
  const refunded = new Map<string, number>();
  const lastChange = new Map<string, string>();
  for (const { hook, paymentId, subscriptionId, cents, refundedCents, status, periodEnd, endsAt } of calls) {
    if (hook === "onSubscriptionChanged") {
      expect(lastChange.get(subscriptionId)).not.toBe([status, periodEnd, endsAt].join());
      lastChange.set(subscriptionId, [status, periodEnd, endsAt].join());
    } else {
      expect(refunded.has(paymentId)).toBe(hook === "onRefunded");
      if (hook === "onRefunded") expect(refundedCents).toBe(refunded.get(paymentId) + cents);
      refunded.set(paymentId, refundedCents ?? 0);
    }
  }
}

it.each([1, 2])("calls each hook exactly once, with seed %i", play);

it.each([3, 4, 5, 6, 7, 8, 9, 10])("and with seed %i", { tags: ["slow"] }, play);
