import * as z from "zod";
import { CHECKOUT_STATES, INTERVALS, PAYMENT_HOOKS, PRETEND_ACTIONS } from "./checkouts.ts";

/** Whose money it is: nobody's, Stripe's test money, or real. */
export const PaymentMode = z.enum(["pretend", "test", "live"]);
export type PaymentMode = z.infer<typeof PaymentMode>;

/** It is a stored format. Times are epoch milliseconds. */
export const Subscription = z.object({
  status: z.enum(["active", "past_due", "canceled"]),
  periodEnd: z.number(),
  endsAt: z.number().nullable(),
});
export type Subscription = z.infer<typeof Subscription>;

/** `asked` has yet to reach Stripe. */
export const RefundState = z.enum(["asked", "pending", "done", "failed"]);
export type RefundState = z.infer<typeof RefundState>;

const RefundInfo = z.object({ id: z.string(), cents: z.int(), state: RefundState, error: z.string().nullable() });

const PaymentInfo = z.object({ id: z.string(), cents: z.int(), at: z.number(), refunds: z.array(RefundInfo) });

const CheckoutInfo = z.object({
  id: z.string(),
  createdAt: z.number(),
  reference: z.string(),
  userId: z.string().nullable(),
  email: z.string().nullable(),
  /** Its items, in one line. */
  summary: z.string(),
  cents: z.int(),
  currency: z.string(),
  recurring: z.enum(INTERVALS).nullable(),
  state: z.enum(CHECKOUT_STATES),
  mode: PaymentMode.nullable(),
  subscription: Subscription.extend({ id: z.string(), isCancelAsked: z.boolean() }).nullable(),
  /** The latest, newest first. */
  payments: z.array(PaymentInfo),
  /** Why Stripe could not be asked about it. */
  problem: z.string().nullable(),
});
export type CheckoutInfo = z.infer<typeof CheckoutInfo>;

const HookCallInfo = z.object({
  id: z.int(),
  hook: z.enum(PAYMENT_HOOKS),
  reference: z.string(),
  cents: z.int(),
  currency: z.string(),
  at: z.number(),
  /** `undone`: a restore took its writes away. `no-hook`: the release that is served lacks the hook. */
  state: z.enum(["failed", "undone", "no-hook"]),
  tries: z.int(),
  nextTryAt: z.number().nullable(),
  error: z.string().nullable(),
});
export type HookCallInfo = z.infer<typeof HookCallInfo>;

export const PaymentsOverview = z.object({
  /** Unset for a live app that is not connected. */
  mode: PaymentMode.optional(),
  /** Newest first. */
  checkouts: z.array(CheckoutInfo),
  /** As `before`, this gives the next page. */
  next: z.int().optional(),
  /** The calls of hooks that are stuck, and how many there are in all. */
  stuck: z.array(HookCallInfo),
  stuckCount: z.int(),
});
export type PaymentsOverview = z.infer<typeof PaymentsOverview>;

export interface PaymentsFilter {
  before?: number;
  /** A reference, a payer's address or user id, or a payment's id. */
  search?: string;
}

const Cents = z.int("Give a whole number of cents").positive("Give a whole number of cents, above 0");

export const RefundBody = z.object({ cents: Cents.optional() });
export const CancelBody = z.object({ now: z.boolean().default(false) });

export const PretendBody = RefundBody.extend({ action: z.enum(PRETEND_ACTIONS) });
export type PretendBody = z.infer<typeof PretendBody>;

export const StripeKey = z
  .string()
  .trim()
  .refine((key) => !key.startsWith("pk_"), {
    message: "That is the publishable key. Paste the secret key",
    abort: true,
  })
  .regex(/^[sr]k_(?:test|live)_\w{8,250}$/, "A Stripe secret key starts with sk_test_, sk_live_, rk_test_ or rk_live_");

export const modeOfKey = (key: string): "test" | "live" => (/^.k_live_/.test(key) ? "live" : "test");

export const WebhookInfo = z.object({
  /** `waiting` is for a deploy. With any but `registered`, payments count only through the host's asking. */
  state: z.enum(["registered", "waiting", "unreachable", "failed"]),
  url: z.string().optional(),
  reason: z.string().optional(),
});
export type WebhookInfo = z.infer<typeof WebhookInfo>;

export const PaymentsConnection = z.object({
  isConnected: z.boolean(),
  mode: z.enum(["test", "live"]).optional(),
  webhook: WebhookInfo.optional(),
  subscriptions: z.int().optional().describe("How many Stripe will charge again, if any, connected or not"),
});
export type PaymentsConnection = z.infer<typeof PaymentsConnection>;
