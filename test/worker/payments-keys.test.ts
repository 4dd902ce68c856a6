// What becomes of payments that are under way when the key, the payer's account or the project goes.
import { runInDurableObject } from "cloudflare:test";
import { beforeAll, beforeEach, expect, it } from "vitest";
import { liveShop, stepsOf, until, useStripe } from "../support/live-shop.ts";
import { browserAt } from "../support/members.ts";
import { SHOP, shopServer } from "../support/shop.ts";
import { connect } from "../support/socket.ts";
import { LIVE_KEY, TEST_KEY } from "../support/stripe/index.ts";
import { anonymous, owner } from "../support/worker.ts";

const HOUR = 3_600_000;
const stripe = useStripe();
const account = stripe.account();
let shop: Awaited<ReturnType<typeof liveShop>>;
const { deliverAll, expectHooks, checkoutOf, connection, paid } = stepsOf(stripe, () => shop);

const statusOf = (session: string, key = TEST_KEY) =>
  stripe.account(key).sessions.find(({ id }) => id === session).status;

beforeAll(async () => {
  shop = await liveShop({ ...SHOP, "server/index.ts": shopServer().replace("  schema,", "$& auth: { email: true },") });
});
beforeEach(() => {
  stripe.outbox.length = 0;
});

it("stops asking another account about a payment, and starts again with the right key", async () => {
  await shop.connect(TEST_KEY);
  const [unheard, left] = [await shop.start("unheard"), await shop.start("left behind")];
  account.pay(unheard.session);
  await shop.connect(TEST_KEY.replace("shop", "other"));
  expect([statusOf(left.session), (await anonymous(left.url)).status]).toEqual(["expired", 410]);
  const asked = () => stripe.calls.filter((route) => route.endsWith(unheard.session)).length;
  await until(async () => {
    await shop.pass(HOUR);
    expect(asked()).toBeGreaterThanOrEqual(9);
  });
  for (let day = 0; day < 5; day++) await shop.pass(24 * HOUR).then(() => scheduler.wait(10));
  expect(asked()).toBeLessThan(12);
  expect((await checkoutOf("unheard")).problem).toContain("does not know it");
  await shop.connect(TEST_KEY);
  await expectHooks("unheard", ["onPaid"]);
});

it("leaves a checkout open when a key is rolled, and asks about it at once", async () => {
  const { session } = await shop.start("rolled");
  stripe.revokedKeys.add(TEST_KEY);
  await shop.pass(HOUR);
  await until(async () => expect((await checkoutOf("rolled")).problem).toContain("does not know this key"));
  stripe.revokedKeys.clear();
  await shop.connect(`${TEST_KEY}2`);
  await until(async () => expect((await checkoutOf("rolled")).problem).toBeNull());
  account.pay(session);
  await deliverAll();
  await expectHooks("rolled", ["onPaid"]);
});

it("finds payments, refunds and renewals by asking, ever less often, where there is no webhook", async () => {
  const { webhook } = await shop.connect("rk_test_shop_restricted");
  expect([webhook.state, account.endpoints]).toEqual(["failed", []]);
  expect(webhook.reason).toMatch(/\[redacted\].*permissions/);
  const { session } = await shop.start("asked", { recurring: "year" });
  const asked = () => stripe.calls.filter((route) => route.endsWith(session)).length;
  for (let second = 0; second < 60; second += 3) await shop.pass(3000).then(() => scheduler.wait(5));
  expect(asked()).toBeLessThan(10);
  account.pay(session);
  await shop.pass(60_000);
  await expectHooks("asked", ["onPaid", "onSubscriptionChanged"]);
  account.refund(account.intentsOf(session)[0].id, { amount: 100 });
  account.renew(session);
  await shop.pass(HOUR / 4);
  await expectHooks("asked", ["onPaid", "onSubscriptionChanged", "onPaid", "onRefunded", "onSubscriptionChanged"]);
});

it("forgets a deleted account's address, and has its subscription end", async () => {
  await shop.connect(TEST_KEY);
  const ann = browserAt(anonymous, shop.live.url);
  await ann.signUp("ann@example.test");
  const socket = await connect(shop.live.url, ann.token);
  const club = await shop.open(await socket.mutation("buy", { reference: "club", recurring: "month" }));
  const debit = await shop.open(await socket.mutation("buy", { reference: "debit" }));
  account.pay(club);
  account.pay(debit, { isDelayed: true });
  await deliverAll();
  await expectHooks("club", ["onPaid", "onSubscriptionChanged"]);
  expect((await shop.overview("ann@example.test")).checkouts).toHaveLength(2);
  expect((await connection("GET")).subscriptions).toBe(2);

  await shop.call("DELETE", `/users/${(await checkoutOf("club")).userId}`);
  account.clear(debit, true);
  await deliverAll();
  await until(async () => expect(await shop.heard("debit")).toMatchObject([{ hook: "onPaid", email: null }]));
  await until(async () => expect((await connection("GET")).subscriptions).toBe(1));
  expect(account.subscriptions.map((each) => each.cancel_at_period_end)).toEqual([false, true]);
  const stored = await runInDurableObject(shop.host(), (_, { storage }) =>
    ["app_checkouts", "app_hook_calls"].map((table) => storage.sql.exec(`SELECT * FROM ${table}`).toArray()),
  );
  expect(JSON.stringify(stored)).not.toContain("ann@");
});

it("keeps test money and real money apart, and ends test subscriptions on going live", async () => {
  const { paymentId } = await paid("test money");
  const unpaid = await shop.start("left open");
  expect((await shop.connect(LIVE_KEY)).mode).toBe("live");
  expect([account.endpoints.length, stripe.account(LIVE_KEY).endpoints.length]).toEqual([0, 1]);
  expect([statusOf(unpaid.session), (await anonymous(unpaid.url)).status]).toEqual(["expired", 410]);
  for (const reference of ["asked", "club"])
    await until(async () => expect((await shop.heard(reference)).at(-1).status).toBe("canceled"));
  await shop.mutation("refund", paymentId);
  expect((await checkoutOf("test money")).problem).toContain("test mode, and the key is for live mode");
  stripe.account(LIVE_KEY).pay((await shop.start("real money", { recurring: "month" })).session);
  await deliverAll();
  await until(async () =>
    expect(await shop.heard("real money")).toMatchObject([{ isTest: false }, { status: "active" }]),
  );
});

it("lets nobody pay an app that is disconnected or deleted", async () => {
  const first = await shop.start("disconnected");
  await connection("DELETE");
  expect([statusOf(first.session, LIVE_KEY), stripe.account(LIVE_KEY).endpoints]).toEqual(["expired", []]);
  expect(await connection("GET")).toEqual({ isConnected: false, subscriptions: 1 });
  await shop.connect(LIVE_KEY);
  const second = await shop.start("deleted");
  await owner.json("DELETE", shop.project.path);
  await until(() => expect(statusOf(second.session, LIVE_KEY)).toBe("expired"));
});
