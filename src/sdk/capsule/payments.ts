export interface CheckoutItem {
  name: string;
  /** The price of one, in the currency's smallest unit: 1250 is $12.50, and ¥1,250. Never take it from the caller. */
  cents: number;
  quantity?: number;
}

export interface CheckoutOptions {
  items: readonly CheckoutItem[];
  /** The hooks get it back. Use the id of the row that is paid for. */
  reference: string;
  /** A path in the app, for after paying. Arriving there proves nothing. */
  returnTo: string;
  /** Where someone goes who does not pay. It is `returnTo` unless given. */
  cancelTo?: string;
  /** Such as "eur". It is "usd" unless given. */
  currency?: string;
  /** Makes it a subscription, which is charged this often. */
  recurring?: "day" | "week" | "month" | "year";
}

/** Each call commits with the transaction. In an action or a job, it is a transaction of its own. */
export interface Payments {
  /** Gives the URL to send the visitor to. It can be opened for 24 hours, and paid once. */
  checkout(options: CheckoutOptions): Promise<string>;
  /** Pays back `cents`, or all that is left. `onRefunded` follows. Check who is asking first. */
  refund(paymentId: string, options?: { cents?: number }): Promise<void>;
  /** Ends it with the period that is paid for, or `now`. `onSubscriptionChanged` follows. Check who is asking first. */
  cancel(subscriptionId: string, options?: { now?: boolean }): Promise<void>;
}

interface PaymentEvent {
  reference: string;
  /** Who called `checkout`. A guest who has signed up since is their account. */
  userId: string | null;
  cents: number;
  currency: string;
  /** No real money moved: it is Preview, a test, or Stripe's test mode. */
  isTest: boolean;
}

export interface Paid extends PaymentEvent {
  paymentId: string;
  subscriptionId: string | null;
  /** It is a subscription's payment, and not the first. */
  isRenewal: boolean;
  /** As the payer gave it. It is not verified. */
  email: string | null;
}

/** `cents` is this refund's. */
export interface Refunded extends PaymentEvent {
  paymentId: string;
  /** Of that payment so far, with this refund. */
  refundedCents: number;
  isFull: boolean;
}

/** `cents` is the price of one period. Times are epoch milliseconds. */
export interface SubscriptionChanged extends PaymentEvent {
  subscriptionId: string;
  /** `past_due` means that a renewal has failed, and may yet be paid. */
  status: "active" | "past_due" | "canceled";
  periodEnd: number;
  /** Set once it has been cancelled: when it ends, or ended. */
  endsAt: number | null;
}

/** Each runs as a mutation with no session, exactly once for each event. One that throws is tried again. */
export interface PaymentHooks<Context> {
  /** For a checkout, and for each renewal. */
  onPaid?(ctx: Context, payment: Paid): unknown;
  onRefunded?(ctx: Context, refund: Refunded): unknown;
  /** After the first payment, and whenever `status`, `periodEnd` or `endsAt` changes. */
  onSubscriptionChanged?(ctx: Context, subscription: SubscriptionChanged): unknown;
}
