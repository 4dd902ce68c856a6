import type { Context } from "hono";
import * as z from "zod";
import { AppKind } from "../protocol/data.ts";
import { ApiError } from "../protocol/errors.ts";
import { SerialNumber } from "../protocol/hosting.ts";
import {
  CancelBody,
  modeOfKey,
  PaymentsConnection,
  PaymentsOverview,
  PretendBody,
  RefundBody,
  StripeKey,
} from "../protocol/payments.ts";
import { StripeApi, stripeErrorOf } from "../stripe/api.ts";
import { checkKey } from "../stripe/checkouts.ts";
import { hostOf, type InProject, liveHostOf, ownerOnly } from "./env.ts";
import { route } from "./route.ts";

const params = { app: AppKind };
const Count = z.object({ count: z.int() });

/** Real money is the owner's to move. */
function ownerIfLive(c: Context<InProject>): void {
  if (c.req.param("app") !== "preview") ownerOnly(c);
}

async function requireWorking(c: Context<InProject>, key: string): Promise<void> {
  const failure = await checkKey(new StripeApi(c.var.settings.STRIPE_API_ORIGIN, key)).catch(stripeErrorOf);
  if (!failure) return;
  const isTheKeys = failure.status === 401 || failure.status === 403;
  throw new ApiError(isTheKeys ? "refused" : "busy", isTheKeys ? failure.message : `${failure.message}. Try again`);
}

/** It waits for the live app to bring its webhook up to date. */
async function connectionOf(c: Context<InProject>, { anyway = false } = {}): Promise<PaymentsConnection> {
  const [key, { live }] = [await c.var.session.stripeKey(), await c.var.session.state()];
  const webhook = live ? await liveHostOf(c).stripeWebhook(anyway) : ({ state: "waiting" } as const);
  const subscriptions = (live && (await liveHostOf(c).countSubscriptions())) || undefined;
  return { isConnected: key !== undefined, ...(key && { mode: modeOfKey(key), webhook }), subscriptions };
}

/** The payments of a project's Preview or of its live app, and its connection to Stripe. No route gives a key back. */
export const payments = [
  route(
    "GET /v1/projects/{id}/connections/payments",
    { id: "getPaymentsConnection", summary: "Whether Stripe is connected, and its webhook", reply: PaymentsConnection },
    (c) => connectionOf(c),
  ),
  route(
    "PUT /v1/projects/{id}/connections/payments",
    {
      id: "connectPayments",
      summary: "Check a Stripe key, keep it, and register the webhook",
      guard: ownerOnly,
      body: z.object({ key: StripeKey }),
      reply: PaymentsConnection,
    },
    async (c, { body: { key } }) => {
      await requireWorking(c, key);
      await c.var.session.setStripeKey(key);
      return connectionOf(c, { anyway: true });
    },
  ),
  route(
    "DELETE /v1/projects/{id}/connections/payments",
    { id: "disconnectPayments", summary: "Forget the Stripe key, and remove the webhook", guard: ownerOnly },
    async (c) => {
      await c.var.session.setStripeKey(undefined);
      await connectionOf(c);
    },
  ),
  route(
    "POST /v1/projects/{id}/connections/payments/test",
    { id: "testPayments", summary: "Check the Stripe key, and mend the webhook", reply: PaymentsConnection },
    async (c) => {
      const key = await c.var.session.stripeKey();
      if (!key) throw new ApiError("conflict", "Payments are not connected. Paste a Stripe key first");
      await requireWorking(c, key);
      return connectionOf(c, { anyway: true });
    },
  ),
  route(
    "GET /v1/projects/{id}/apps/{app}/payments",
    {
      id: "listPayments",
      summary: "Its checkouts with their payments, and the hooks that are stuck",
      params,
      query: z.object({ before: SerialNumber.optional(), search: z.string().trim().max(300).optional() }),
      reply: PaymentsOverview,
    },
    (c, { params, query }) => hostOf(c, params).payments(query),
  ),
  route(
    "POST /v1/projects/{id}/apps/{app}/payments/{payment}/refund",
    {
      id: "refundPayment",
      summary: "Pay back a part, or all that is left",
      guard: ownerIfLive,
      params,
      body: RefundBody.extend({
        left: z.int().optional().describe("Refuses unless this much is left to refund, so that a repeat is safe"),
      }),
    },
    (c, { params, body }) => hostOf(c, params).refundPayment(params.payment, body),
  ),
  route(
    "POST /v1/projects/{id}/apps/{app}/subscriptions/{subscription}/cancel",
    {
      id: "cancelSubscription",
      summary: "End it with its period, or now",
      guard: ownerIfLive,
      params,
      body: CancelBody,
    },
    (c, { params, body }) => hostOf(c, params).cancelSubscription(params.subscription, body),
  ),
  route(
    "POST /v1/projects/{id}/apps/{app}/payment-hooks/retry",
    {
      id: "retryPaymentHooks",
      summary: "Run a stuck hook now, or all of them",
      params,
      body: z.object({ id: z.int().optional() }),
      reply: Count,
    },
    async (c, { params, body }) => ({ count: await hostOf(c, params).retryPaymentHooks(body.id) }),
  ),
  route(
    "DELETE /v1/projects/{id}/apps/{app}/payment-hooks/{hook}",
    {
      id: "skipPaymentHook",
      summary: "Never run a stuck hook",
      guard: ownerIfLive,
      params: { ...params, hook: SerialNumber },
    },
    (c, { params }) => hostOf(c, params).skipPaymentHook(params.hook),
  ),
  route(
    "POST /v1/projects/{id}/apps/{app}/checkouts/{checkout}/pretend",
    { id: "pretendPayment", summary: "Pay, decline, refund, renew or cancel in Preview", params, body: PretendBody },
    (c, { params, body }) => hostOf(c, params).pretendPayment(params.checkout, body),
  ),
  route(
    "POST /v1/projects/{id}/apps/{app}/payments/sync",
    { id: "syncPayments", summary: "Ask Stripe now what has changed", params },
    (c, { params }) => hostOf(c, params).syncPayments(),
  ),
];
