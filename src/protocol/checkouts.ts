// What an app's code, its tests and its pages know of payments. It is bundled into pages, so it has no schemas.

/** A checkout's address in its app is this and its id. */
export const CHECKOUT_PATH = "/__lakebed/pay/";

export const PAYMENT_HOOKS = ["onPaid", "onRefunded", "onSubscriptionChanged"] as const;
export type PaymentHook = (typeof PAYMENT_HOOKS)[number];

export const INTERVALS = ["day", "week", "month", "year"] as const;
export type Interval = (typeof INTERVALS)[number];

/** `new` has not been opened. `processing` is a delayed method, such as a bank debit, whose money has yet to come. */
export const CHECKOUT_STATES = ["new", "open", "processing", "paid", "declined", "expired"] as const;
export type CheckoutState = (typeof CHECKOUT_STATES)[number];

export const PRETEND_ACTIONS = ["pay", "decline", "refund", "renew", "cancel"] as const;
export type PretendAction = (typeof PRETEND_ACTIONS)[number];

/** A checkout, as a test lists it. */
export interface ListedCheckout {
  url: string;
  reference: string;
  userId: string | null;
  cents: number;
  currency: string;
  recurring: Interval | null;
  state: CheckoutState;
  refundedCents: number;
}
