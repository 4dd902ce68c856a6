import Stripe from "stripe";
import { afterAll, expect, it } from "vitest";
import { API_VERSION } from "../../src/stripe/api.ts";
import { until } from "../support/agent.ts";
import { startProduct } from "../support/product.ts";
import { SHOP, shopServer } from "../support/shop.ts";
import { signedRequest, TEST_KEY } from "../support/stripe/index.ts";
import { startStripe } from "../support/stripe/serve.ts";

const standIn = await startStripe();
afterAll(standIn.stop);

it("has a stand-in that the official client can use, on the version that the builder pins", async () => {
  const key = TEST_KEY.replace("shop", "client");
  const { hostname: host, port } = new URL(standIn.origin);
  const stripe = new Stripe(key, { host, port, protocol: "http", telemetry: false });
  const account = standIn.account(key);
  expect(API_VERSION).toBe(Stripe.API_VERSION);
  const price_data = {
    currency: "eur",
    unit_amount: 900,
    product_data: { name: "Club" },
    recurring: { interval: "month" },
  } as const;
  const params = {
    mode: "subscription",
    line_items: [{ quantity: 2, price_data }],
    success_url: "https://app.test/",
  } as const;
  const { id } = await stripe.checkout.sessions.create(params, { idempotencyKey: "one" });
  expect((await stripe.checkout.sessions.create(params, { idempotencyKey: "one" })).id).toBe(id);
  account.pay(id);
  for (const _ of [1, 2]) account.renew(id);
  const { subscription } = await stripe.checkout.sessions.retrieve(id);
  const invoices = await stripe.invoices
    .list({ subscription, limit: 2, expand: ["data.payments"] })
    .autoPagingToArray({ limit: 9 });
  expect(invoices.map((invoice) => invoice.amount_paid)).toEqual([1800, 1800, 1800]);
  const { payment_intent } = invoices[0].payments.data[0].payment;
  await stripe.refunds.create({ payment_intent });
  await expect(stripe.refunds.create({ payment_intent })).rejects.toMatchObject({ code: "charge_already_refunded" });
  expect((await stripe.subscriptions.cancel(subscription)).status).toBe("canceled");

  const signed = await signedRequest({ url: "https://app.test/", secret: "whsec_1", event: account.events[0] });
  const event = stripe.webhooks.constructEvent(await signed.text(), signed.headers.get("stripe-signature"), "whsec_1");
  expect(event.type).toBe("customer.subscription.created");
  expect(standIn.faults).toEqual([]);
  await expect(stripe.checkout.sessions.create({ ...params, locale: "de" })).rejects.toThrow("locale");
  standIn.faults.length = 0;
});

it("counts a payment that was made while the builder was down, with no webhook and no visitor", async ({
  onTestFinished,
}) => {
  standIn.refusesLocalUrls = true;
  const product = await startProduct({ ...standIn.settings, APPS_DOMAIN: "none" });
  onTestFinished(product.stop);
  const { owner } = product;
  const endpoint =
    'endpoints: { buy: endpoint({ method: "POST", path: "/buy" }, (ctx) => ctx.payments.checkout(PACK)) },';
  const server = shopServer().replace("capsule,", "capsule, endpoint,").replace("actions:", `${endpoint} actions:`);
  const project = await owner.createProject({ files: { ...SHOP, "server/index.ts": server } });
  const { url } = JSON.parse(await project.run("deploy --force --json"));
  const { webhook } = await owner.json("PUT", `${project.path}/connections/payments`, { key: TEST_KEY });
  expect(webhook).toEqual({ state: "unreachable", reason: expect.stringContaining("local address") });

  await fetch(await (await fetch(new URL(`${url}buy`, product.origin), { method: "POST" })).text());
  const account = standIn.account();
  await product.crashAndRestart({}, async () => {
    account.pay(account.sessions[0].id);
    account.refund(account.intents[0].id, { amount: 100 });
    standIn.calls.length = 0;
  });
  await until(() => expect(standIn.calls).toContain("GET /v1/refunds"));
  await product.crashAndRestart();
  const hooks = async () =>
    (await owner.json("GET", `${project.path}/apps/live/tables/heard`)).rows.map(({ hook }) => hook);
  await until(async () => expect((await hooks()).sort()).toEqual(["onPaid", "onRefunded"]));
  expect(product.output()).not.toContain(TEST_KEY);
  expect(standIn.faults).toEqual([]);
});
