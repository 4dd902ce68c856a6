// Stripe's side of one checkout: making its session, and reading what has come of it.
import type Stripe from "stripe";
import * as z from "zod";
import type { Checkout, Payment, Refund } from "../database/payments/book.ts";
import type { Facts } from "../database/payments/settle.ts";
import { sha256Hex } from "../lib/digest.ts";
import { CHECKOUT_PATH } from "../protocol/checkouts.ts";
import type { RefundState, Subscription } from "../protocol/payments.ts";
import { Id, type StripeApi, WithId } from "./api.ts";

/** After a checkout's address, where Stripe sends its payer. */
export const RETURN_PATH = "/return";

const Created = z.object({ id: Id, url: z.url({ protocol: /^https?$/ }) });

const AnyList = z.object({ data: z.array(z.unknown()) });

const Session = z.object({
  status: z.string().nullable(),
  payment_status: z.string(),
  amount_total: z.int().nullable(),
  customer_details: z.object({ email: z.string().nullable() }).nullable(),
  payment_intent: z.object({ id: Id, status: z.string() }).nullable(),
  subscription: Id.nullable(),
});

const StripeSubscription = z.object({
  status: z.string(),
  cancel_at: z.number().nullable(),
  cancel_at_period_end: z.boolean(),
  ended_at: z.number().nullable(),
  items: z.object({ data: z.array(z.object({ current_period_end: z.number() })).min(1) }),
});

const Invoice = z.object({
  id: Id,
  amount_paid: z.int(),
  status_transitions: z.object({ paid_at: z.number().nullable() }),
  payments: z.object({
    data: z.array(z.object({ status: z.string(), payment: z.object({ payment_intent: Id.nullish() }) })),
  }),
});

const StripeRefund = z.object({
  id: Id,
  amount: z.int(),
  status: z.string().nullable(),
  failure_reason: z.string().nullish(),
  metadata: z.record(z.string(), z.string()).nullable(),
});

const STATUSES: Record<string, Subscription["status"]> = {
  active: "active",
  trialing: "active",
  canceled: "canceled",
  incomplete_expired: "canceled",
};
const REFUND_STATES: Record<string, RefundState> = { succeeded: "done", failed: "failed", canceled: "failed" };

/**
 * Nobody is told a session's URL before it is stored, so one whose reply was lost can never be paid. The key only spares
 * making it again. It changes with the parameters and after a failure, which Stripe would refuse and repeat.
 */
export function createSession(api: StripeApi, checkout: Checkout, app: { id: string; root: string }) {
  const { id, reference, email, terms, failures } = checkout;
  const { currency, recurring } = terms;
  const metadata = { capsule_app: app.id, reference };
  const params: Stripe.Checkout.SessionCreateParams = {
    mode: recurring ? "subscription" : "payment",
    line_items: terms.items.map(({ name, cents, quantity }) => ({
      quantity,
      price_data: {
        currency,
        unit_amount: cents,
        product_data: { name },
        recurring: recurring ? { interval: recurring } : undefined,
      },
    })),
    client_reference_id: reference,
    // Stripe might refuse the address, and a payer can type another.
    customer_email: (failures === 0 && email) || undefined,
    success_url: app.root + CHECKOUT_PATH.slice(1) + id + RETURN_PATH,
    cancel_url: app.root + terms.cancelTo,
    metadata,
    ...(recurring ? { subscription_data: { metadata } } : { payment_intent_data: { metadata } }),
  };
  return api.call("POST /v1/checkout/sessions", params, Created, sha256Hex(JSON.stringify([params, failures])));
}

export async function expireSession(api: StripeApi, { sessionId }: Checkout): Promise<void> {
  await api.call(`POST /v1/checkout/sessions/${sessionId}/expire`, {}, WithId);
}

/** When a subscription's first bank debit fails, Stripe voids its invoice and leaves it active. */
async function hasVoidInvoice(api: StripeApi, subscription: string): Promise<boolean> {
  const params: Stripe.InvoiceListParams = { subscription, status: "void", limit: 1 };
  return (await api.call("GET /v1/invoices", params, AnyList)).data.length > 0;
}

/** The subscription is read before its invoices, so that no renewal shows before its payment. */
async function readSubscription(api: StripeApi, id: string, now: number): Promise<Facts> {
  const found = await api.call(`GET /v1/subscriptions/${id}`, {}, StripeSubscription);
  const params: Stripe.InvoiceListParams = { subscription: id, status: "paid", expand: ["data.payments"] };
  const { items } = await api.list("/v1/invoices", params, Invoice);
  const status = STATUSES[found.status] ?? "past_due";
  const periodEnd = Math.min(...found.items.data.map((item) => item.current_period_end));
  const endsAt = found.ended_at ?? found.cancel_at ?? (found.cancel_at_period_end ? periodEnd : null);
  const hasFailed = status === "canceled" || (items.length === 0 && (await hasVoidInvoice(api, id)));
  return {
    // Either counts only until there is a payment.
    state: hasFailed ? "declined" : "processing",
    subscriptionId: id,
    subscription:
      found.status === "incomplete"
        ? undefined
        : { status, periodEnd: periodEnd * 1000, endsAt: endsAt && endsAt * 1000 },
    payments: items.map((invoice) => ({
      id: invoice.id,
      intent: invoice.payments.data.find((each) => each.status === "paid")?.payment.payment_intent ?? null,
      cents: invoice.amount_paid,
      at: (invoice.status_transitions.paid_at ?? 0) * 1000 || now,
    })),
  };
}

/** All but its refunds. A subscription's payments are its invoices alone, so the first cannot count twice. */
export async function readCheckout(api: StripeApi, checkout: Checkout, now: number): Promise<Facts> {
  if (checkout.subscriptionId) return readSubscription(api, checkout.subscriptionId, now);
  if (checkout.state === "paid") return {};
  const params: Stripe.Checkout.SessionRetrieveParams = { expand: ["payment_intent"] };
  const session = await api.call(`GET /v1/checkout/sessions/${checkout.sessionId}`, params, Session);
  if (session.status !== "complete") return { state: session.status === "expired" ? "expired" : "open" };
  const email = session.customer_details?.email;
  if (session.subscription) return { ...(await readSubscription(api, session.subscription, now)), email };
  const intent = session.payment_intent;
  if (intent && session.payment_status === "paid")
    return { email, payments: [{ id: intent.id, intent: intent.id, cents: session.amount_total ?? 0, at: now }] };
  const hasFailed = intent?.status === "requires_payment_method" || intent?.status === "canceled";
  return { email, state: hasFailed ? "declined" : "processing" };
}

type Refundable = Pick<Payment, "id"> & { intent: string };

/** One that the app asked for goes by the id that it had before Stripe knew of it. */
function refundOf(payment: Refundable, refund: z.infer<typeof StripeRefund>): Refund {
  const state = REFUND_STATES[refund.status ?? ""] ?? "pending";
  const error = state === "failed" ? `Stripe says: ${refund.failure_reason ?? refund.status}` : null;
  return { id: refund.metadata?.capsule_refund ?? refund.id, payment: payment.id, cents: refund.amount, state, error };
}

export async function readRefunds(api: StripeApi, payment: Refundable): Promise<Refund[]> {
  const params: Stripe.RefundListParams = { payment_intent: payment.intent };
  return (await api.list("/v1/refunds", params, StripeRefund)).items.map((refund) => refundOf(payment, refund));
}

/** Stripe forgets an idempotency key after a day, so read the refunds first. */
export async function createRefund(api: StripeApi, payment: Refundable, { id, cents }: Refund): Promise<Refund> {
  const params: Stripe.RefundCreateParams = {
    payment_intent: payment.intent,
    amount: cents,
    metadata: { capsule_refund: id },
  };
  return refundOf(payment, await api.call("POST /v1/refunds", params, StripeRefund, id));
}

export async function cancelSubscription(api: StripeApi, id: string, when: "now" | "later"): Promise<void> {
  const later: Stripe.SubscriptionUpdateParams = { cancel_at_period_end: true };
  if (when === "now") await api.call(`DELETE /v1/subscriptions/${id}`, {}, WithId);
  else await api.call(`POST /v1/subscriptions/${id}`, later, WithId);
}

/** Throws unless the key can read all that the host asks about. Only using it shows whether it can write. */
export async function checkKey(api: StripeApi): Promise<void> {
  for (const path of ["checkout/sessions", "payment_intents", "refunds", "subscriptions", "invoices", "events"])
    await api.call(`GET /v1/${path}`, { limit: 1 }, AnyList);
}
