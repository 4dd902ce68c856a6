import { beforeAll, beforeEach, expect, it } from "vitest";
import { deliver, liveShop, stepsOf, until, useStripe } from "../support/live-shop.ts";
import { shopServer } from "../support/shop.ts";
import { signedRequest, TEST_KEY } from "../support/stripe/index.ts";
import { anonymous, ORIGIN, owner } from "../support/worker.ts";

const HOUR = 3_600_000;
const stripe = useStripe();
const account = stripe.account();
let shop: Awaited<ReturnType<typeof liveShop>>;

const { deliverAll, hooksOf, expectHooks, checkoutOf, connection, paid } = stepsOf(stripe, () => shop);

beforeAll(async () => {
  shop = await liveShop();
});
beforeEach(() => {
  stripe.trouble = () => undefined;
  stripe.outbox.length = 0;
});

it("never pretends, and says that it is not connected", async () => {
  const url = await shop.mutation("buy", { reference: "early" });
  const response = await anonymous(url);
  expect([response.status, await response.text()]).toEqual([503, expect.stringContaining("has not connected")]);
  expect((await anonymous(url, { method: "POST", body: "action=pay" })).status).toBe(404);
  await expect(shop.call("POST", `/checkouts/${url.slice(-32)}/pretend`, { action: "pay" })).rejects.toThrow(
    "never pretends",
  );
  expect(await shop.project.run("logs --live")).toContain("Payments are not connected");
  expect(await connection("GET")).toEqual({ isConnected: false });
});

it("checks a key, registers one webhook, and shows the key nowhere", async () => {
  stripe.revokedKeys.add("sk_test_shop_revoked00");
  await expect(shop.connect("sk_test_shop_revoked00")).rejects.toThrow("does not know this key");
  await expect(shop.connect("pk_test_0123456789")).rejects.toThrow("publishable key");
  const url = `${ORIGIN}${new URL(shop.live.url, ORIGIN).pathname}__lakebed/stripe`;
  stripe.trouble = (route) => (route === "POST /v1/webhook_endpoints" ? "lost" : undefined);
  await shop.connect(TEST_KEY);
  expect((await connection("GET")).webhook.state).toBe("failed");
  stripe.trouble = () => undefined;
  await shop.pass(HOUR);
  await until(async () =>
    expect(await connection("GET")).toEqual({ isConnected: true, mode: "test", webhook: { state: "registered", url } }),
  );
  await shop.connect(` ${TEST_KEY}\n`);
  await shop.live.call("PUT", "/slug", { slug: "renamed-shop" });
  await until(() => expect(account.endpoints).toMatchObject([{ url: `${ORIGIN}/a/renamed-shop/__lakebed/stripe` }]));
  account.endpoints.length = 0;
  await connection("POST", "/test");
  expect(account.endpoints).toHaveLength(1);
  const shown = JSON.stringify([
    await shop.query("env"),
    await shop.overview(),
    await shop.project.detail(),
    await shop.project.run("logs --live"),
  ]);
  expect(shown).not.toMatch(/sk_test|whsec/);
});

it("makes one session for a link, whatever becomes of the first request", async () => {
  const url = await shop.mutation("buy", { reference: "link", currency: "eur" });
  const before = account.sessions.length;
  for (const trouble of ["failed", "lost"] as const) {
    stripe.trouble = () => trouble;
    expect((await anonymous(url)).status).toBe(502);
  }
  stripe.trouble = () => undefined;
  const [first, second] = await Promise.all([shop.open(url), shop.open(url)]);
  expect([second, await shop.open(url)]).toEqual([first, first]);
  expect(account.sessions.slice(before)).toMatchObject([
    { id: first, amount_total: 9000, currency: "eur", client_reference_id: "link" },
  ]);
  account.expire(first);
  await deliverAll();
  await until(async () => expect((await anonymous(url)).status).toBe(410));
});

it("asks Stripe when the visitor comes back, and believes only Stripe", async () => {
  const { url, session } = await shop.start("back");
  expect((await anonymous(`${url}/return`)).headers.get("location")).toMatch(/\/thanks$/);
  expect(await hooksOf("back")).toEqual([]);
  account.pay(session);
  await anonymous(`${url}/return`);
  expect(await shop.heard("back")).toMatchObject([
    { hook: "onPaid", cents: 9000, isTest: true, email: "payer@example.test" },
  ]);
  expect(await (await anonymous(url)).text()).toContain("paid already");
});

it("takes only a webhook that is signed, and lately", async () => {
  const { session } = await shop.start("signed");
  account.pay(session);
  const [delivery] = stripe.outbox;
  const now = Date.now() / 1000;
  expect((await deliver({ ...delivery, secret: "whsec_other" })).status).toBe(400);
  for (const time of [now - 301, now + 301]) expect((await deliver(delivery, time)).status).toBe(400);
  expect((await anonymous(delivery.url, { method: "POST", body: JSON.stringify(delivery.event) })).status).toBe(400);
  expect(await hooksOf("signed")).toEqual([]);
  expect((await deliver(delivery, now - 300)).status).toBe(200);
  // While a secret is being rolled, Stripe signs with the old and the new.
  const signed = await signedRequest(delivery);
  const signature = signed.headers.get("stripe-signature").replace(",", `,v1=${"0".repeat(64)},`);
  const twice = { method: "POST", headers: { "stripe-signature": `${signature},v0=1` }, body: await signed.text() };
  expect((await anonymous(delivery.url, twice)).status).toBe(200);
  await expectHooks("signed", ["onPaid"]);
});

it("counts a delayed payment only once the bank has paid", async () => {
  for (const isPaid of [true, false]) {
    const { session } = await shop.start(`debit${isPaid}`);
    account.pay(session, { isDelayed: true });
    await deliverAll();
    await until(async () => expect((await checkoutOf(`debit${isPaid}`)).state).toBe("processing"));
    account.clear(session, isPaid);
    await deliverAll();
    await until(async () => expect((await checkoutOf(`debit${isPaid}`)).state).toBe(isPaid ? "paid" : "declined"));
    await expectHooks(`debit${isPaid}`, isPaid ? ["onPaid"] : []);
  }
});

it("ends a subscription whose first debit fails, which Stripe would leave running", async () => {
  const { url, session } = await shop.start("bounced", { recurring: "month" });
  account.pay(session, { isDelayed: true });
  await deliverAll();
  await until(async () => expect((await checkoutOf("bounced")).state).toBe("processing"));
  account.clear(session, false);
  await deliverAll();
  await until(async () => expect(await (await anonymous(url)).text()).toContain("This payment has failed"));
  expect([account.subscriptions.at(-1).status, await hooksOf("bounced")]).toEqual(["canceled", []]);
});

it.each([429, 400] as const)(
  "sends a refund again that Stripe was too busy for, with the status %i",
  async (status) => {
    const { paymentId } = await paid(`busy${status}`);
    stripe.trouble = (route) => (route === "POST /v1/refunds" ? status : undefined);
    await shop.mutation("refund", paymentId);
    await until(async () => expect((await checkoutOf(`busy${status}`)).problem).toContain("Too many requests"));
    stripe.trouble = () => undefined;
    await shop.pass(2000);
    await expectHooks(`busy${status}`, ["onPaid", "onRefunded"]);
  },
);

it("refunds once, though the reply is lost and Stripe forgets the request", async () => {
  const { paymentId } = await paid("refund");
  stripe.trouble = (route) => (route === "POST /v1/refunds" ? "lost" : undefined);
  await shop.mutation("refund", paymentId, { cents: 1000 });
  await until(async () => expect((await checkoutOf("refund")).problem).toContain("502"));
  stripe.trouble = () => undefined;
  stripe.forgetIdempotencyKeys();
  await shop.pass(2000);
  await expectHooks("refund", ["onPaid", "onRefunded"]);
  const refund = () => shop.call("POST", `/payments/${paymentId}/refund`, { cents: 3000, left: 8000 });
  await refund();
  await expect(refund()).rejects.toThrow("another refund meanwhile");
  expect(account.refunds.filter((each) => each.payment_intent === paymentId).map(({ amount }) => amount)).toEqual([
    1000, 3000,
  ]);

  // The owner has been quicker in Stripe's dashboard.
  account.refund(paymentId);
  await shop.mutation("refund", paymentId);
  await until(async () =>
    expect((await checkoutOf("refund")).payments[0].refunds.map(({ state }) => state)).toContain("failed"),
  );
  await deliverAll();
  await until(async () =>
    expect((await shop.heard("refund")).at(-1)).toMatchObject({ cents: 5000, refundedCents: 9000, isFull: true }),
  );
});

it("follows a subscription from its first invoice to its end", async () => {
  const { session, subscriptionId } = await paid("monthly", { recurring: "month" });
  const steps = [
    [() => account.renew(session, false), 3],
    [() => account.renew(session), 5],
    [() => shop.mutation("cancel", subscriptionId), 6],
    [() => shop.call("POST", `/subscriptions/${subscriptionId}/cancel`, { now: true }), 7],
  ] as const;
  for (const [step, count] of steps) {
    await step();
    await deliverAll();
    await until(async () => expect(await hooksOf("monthly")).toHaveLength(count));
  }
  expect(
    (await shop.heard("monthly")).map(({ status, isRenewal, endsAt }) =>
      status ? `${status} ${endsAt !== null}` : isRenewal,
    ),
  ).toEqual([false, "active false", "past_due false", true, "active false", "active true", "canceled true"]);
  await shop.mutation("cancel", subscriptionId);
});

it("hears of a renewal while a refund cannot be sent", async () => {
  const { session, paymentId } = await paid("blocked", { recurring: "week" });
  stripe.trouble = (route) => (route === "POST /v1/refunds" ? "down" : undefined);
  await shop.mutation("refund", paymentId);
  account.renew(session);
  await deliverAll();
  await until(async () => {
    await shop.pass(2000);
    expect(await hooksOf("blocked")).toEqual(["onPaid", "onSubscriptionChanged", "onPaid", "onSubscriptionChanged"]);
  });
});

it("tells the hook of the account that a guest has signed in to since", async () => {
  const { session } = await shop.start("guest");
  const ann = { kind: "account", userId: "google:usr_ann", displayName: "Ann" };
  await shop.host().upgradeGuest((await checkoutOf("guest")).userId, ann);
  account.pay(session);
  await deliverAll();
  await until(async () => expect(await shop.heard("guest")).toMatchObject([{ userId: "google:usr_ann" }]));
});

it("keeps a hook that throws in view, holds back what follows it, and tries it again", async () => {
  await shop.mutation("jam", "onPaid");
  const { session } = await shop.start("stuck");
  account.pay(session);
  account.refund(account.intentsOf(session)[0].id);
  await deliverAll();
  const expectTries = (tries: number) =>
    until(async () =>
      expect((await shop.overview()).stuck).toMatchObject([{ hook: "onPaid", state: "failed", tries }]),
    );
  await expectTries(1);
  await shop.pass(2000);
  await expectTries(2);
  expect(await shop.project.run("logs --live")).toMatch(/payments onPaid failed: The shelf is stuck/);
  expect(await hooksOf("stuck")).toEqual([]);
  await shop.mutation("jam");
  expect(await shop.call("POST", "/payment-hooks/retry", {})).toEqual({ count: 1 });
  expect(await hooksOf("stuck")).toEqual(["onPaid", "onRefunded"]);
});

it("keeps a payment through a release with no hook, and through a take-down", async () => {
  const [first, second] = [await shop.start("no hook"), await shop.start("down")];
  await shop.live.redeploy({ "server/index.ts": shopServer([]) }, { force: true });
  account.pay(first.session);
  await deliverAll();
  await until(async () =>
    expect((await shop.overview()).stuck).toMatchObject([{ reference: "no hook", state: "no-hook" }]),
  );
  await shop.live.call("DELETE", "");
  account.pay(second.session);
  await shop.pass(HOUR);
  await until(async () => expect((await checkoutOf("down")).state).toBe("paid"));
  await shop.live.call("POST", "/releases/1/rollback", {});
  await shop.kill();
  for (const reference of ["no hook", "down"]) await expectHooks(reference, ["onPaid"]);
});

it("asks a person about the hooks whose writes a restore took away, unless that is taken back", async () => {
  const restore = async (id: number) => (await shop.live.call("POST", `/backups/${id}/restore`, {})).backup;
  const stuck = async () => (await shop.overview()).stuck.map(({ reference, state }) => `${reference} ${state}`);
  await shop.pass(25 * HOUR);
  const [{ id: earlier }] = await until(async () => {
    const { daily } = await shop.live.call("GET", "/backups");
    return daily.length > 0 ? daily : Promise.reject(new Error("No backup yet"));
  });
  await shop.pass(1000);
  await paid("kept");
  await paid("dropped");
  await shop.pass(1000);
  const before = await restore(earlier);
  expect([await stuck(), await hooksOf("kept")]).toEqual([["kept undone", "dropped undone"], []]);
  await shop.pass(1000);
  await restore(before);
  expect([await stuck(), await hooksOf("kept")]).toEqual([[], ["onPaid"]]);
  await shop.pass(1000);
  await restore(earlier);
  await shop.call("DELETE", `/payment-hooks/${(await shop.overview()).stuck[1].id}`);
  await shop.call("POST", "/payment-hooks/retry", {});
  expect([await stuck(), await hooksOf("kept"), await hooksOf("dropped")]).toEqual([[], ["onPaid"], []]);
});

it("shares an account with another app, whose key came before its deploy", async () => {
  const project = await owner.createProject({
    files: { "server/index.ts": shopServer(), "client/index.tsx": "export const App = () => <p>Hello</p>;" },
  });
  expect((await owner.json("PUT", `${project.path}/connections/payments`, { key: TEST_KEY })).webhook).toEqual({
    state: "waiting",
  });
  await project.run("deploy");
  await until(() => expect(account.endpoints).toHaveLength(2));
  await paid("shared");
  expect((await owner.json("GET", `${project.path}/apps/live/payments`)).checkouts).toEqual([]);
  await owner.json("DELETE", project.path);
  await until(() => expect(account.endpoints).toMatchObject([{ url: expect.stringContaining("renamed-shop") }]));
});
