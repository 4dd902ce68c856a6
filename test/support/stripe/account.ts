import type Stripe from "stripe";
import * as make from "./objects.ts";
import { API_VERSION, type CreateSession, type EVENT_TYPES } from "./params.ts";

const PERIOD_DAYS = { day: 1, week: 7, month: 30, year: 365 };

export class Refusal extends Error {
  readonly status: number;
  readonly code: string | undefined;

  constructor(message: string, status = 400, code?: string) {
    super(message);
    this.status = status;
    this.code = code;
  }
}

export function found<Item extends { id: string }>(items: Item[], id: unknown): Item {
  const item = items.find((each) => each.id === id);
  if (!item) throw new Refusal(`No such object: '${id}'`, 404, "resource_missing");
  return item;
}

/** One Stripe account in one mode, with what payers, banks and its owner do there. Each list has the oldest first. */
export class Account {
  readonly livemode: boolean;
  readonly sessions: Stripe.Checkout.Session[] = [];
  readonly intents: Stripe.PaymentIntent[] = [];
  readonly subscriptions: Stripe.Subscription[] = [];
  readonly invoices: Stripe.Invoice[] = [];
  readonly refunds: Stripe.Refund[] = [];
  readonly events: Stripe.EventBase[] = [];
  readonly endpoints: Stripe.WebhookEndpoint[] = [];
  /** By session. */
  readonly lines = new Map<string, make.Line[]>();
  readonly #onEvent: (event: Stripe.EventBase, account: Account) => void;

  constructor(livemode: boolean, onEvent: (event: Stripe.EventBase, account: Account) => void) {
    this.livemode = livemode;
    this.#onEvent = onEvent;
  }

  #emit(type: (typeof EVENT_TYPES)[number], object: object): void {
    const { payments: _, ...shown } = structuredClone(object) as { payments?: unknown };
    const event: Stripe.EventBase = {
      ...{ id: make.newId("evt"), object: "event", type, api_version: API_VERSION, created: make.seconds() },
      ...{ data: { object: shown }, livemode: this.livemode, pending_webhooks: this.endpoints.length, request: null },
    };
    this.events.push(event);
    this.#onEvent(event, this);
  }

  createSession(params: CreateSession, origin: string): Stripe.Checkout.Session {
    const {
      mode,
      success_url,
      cancel_url = null,
      client_reference_id = null,
      customer_email = null,
      metadata = {},
    } = params;
    const lines = params.line_items.map(
      ({ quantity, price_data: { currency, unit_amount, product_data, recurring } }) => ({
        ...{ name: product_data.name, amount: unit_amount, quantity, currency, interval: recurring?.interval },
      }),
    );
    const isRecurring = mode === "subscription";
    if (lines.some(({ interval }) => Boolean(interval) !== isRecurring))
      throw new Refusal(`These prices cannot be used in ${mode} mode`);
    if (isRecurring ? params.payment_intent_data : params.subscription_data)
      throw new Refusal(`That data cannot be passed in ${mode} mode`);
    const amount_total = lines.reduce((sum, { amount, quantity }) => sum + amount * quantity, 0);
    if (amount_total < 50)
      throw new Refusal("The total amount must convert to at least 50 cents", 400, "amount_too_small");
    const id = make.newId(this.livemode ? "cs_live" : "cs_test");
    const session = make.session({
      ...{ id, mode, amount_total, success_url, cancel_url, client_reference_id, customer_email, metadata },
      ...{ livemode: this.livemode, currency: lines[0]?.currency ?? null, url: `${origin}/c/pay/${id}` },
    });
    this.sessions.push(session);
    this.lines.set(id, lines);
    return session;
  }

  #charge({ amount_total, currency }: Stripe.Checkout.Session): Stripe.PaymentIntent {
    const intent = make.paymentIntent({
      livemode: this.livemode,
      amount: amount_total ?? 0,
      currency: currency ?? "",
      metadata: {},
    });
    this.intents.push(intent);
    return intent;
  }

  /** Begins a subscription's next period, with an open invoice. */
  #bill(session: Stripe.Checkout.Session, subscription: Stripe.Subscription): void {
    const days = PERIOD_DAYS[this.lines.get(session.id)?.[0]?.interval ?? "month"];
    for (const item of subscription.items.data) {
      item.current_period_start = item.current_period_end;
      item.current_period_end += days * 86_400;
    }
    const invoice = make.invoice(subscription, this.#charge(session));
    this.invoices.push(invoice);
    subscription.latest_invoice = invoice.id;
  }

  #collect(subscription: Stripe.Subscription, isPaid: boolean): void {
    const invoice = found(this.invoices, subscription.latest_invoice);
    for (const payment of invoice.payments?.data ?? []) {
      found(this.intents, payment.payment.payment_intent).status = isPaid ? "succeeded" : "requires_payment_method";
      if (isPaid) Object.assign(payment, { status: "paid", amount_paid: invoice.total });
    }
    if (isPaid) Object.assign(invoice, { status: "paid", amount_paid: invoice.total, amount_remaining: 0 });
    if (isPaid) invoice.status_transitions.paid_at = make.seconds();
    this.#emit(isPaid ? "invoice.paid" : "invoice.payment_failed", invoice);
  }

  #settle(session: Stripe.Checkout.Session, isPaid: boolean): void {
    if (isPaid) session.payment_status = "paid";
    if (session.subscription) this.#collect(found(this.subscriptions, session.subscription), isPaid);
    else found(this.intents, session.payment_intent).status = isPaid ? "succeeded" : "requires_payment_method";
  }

  /** A delayed method, such as a bank debit, completes the session unpaid. `clear` follows. */
  pay(id: string, { isDelayed = false, email = "payer@example.test" } = {}): void {
    const session = found(this.sessions, id);
    if (session.status !== "open") throw new Refusal(`This session is ${session.status}`);
    Object.assign(session, {
      status: "complete",
      url: null,
      customer_details: make.customerDetails(session.customer_email ?? email),
    });
    if (session.mode === "subscription") {
      const given = { livemode: this.livemode, currency: session.currency ?? "", metadata: session.metadata ?? {} };
      const subscription = make.subscription(this.lines.get(id) ?? [], given);
      this.subscriptions.push(subscription);
      this.#bill(session, subscription);
      Object.assign(session, { subscription: subscription.id, invoice: subscription.latest_invoice });
      this.#emit("customer.subscription.created", subscription);
    } else session.payment_intent = this.#charge(session).id;
    if (!isDelayed) this.#settle(session, true);
    this.#emit("checkout.session.completed", session);
  }

  /** The bank's answer to a delayed payment. */
  clear(id: string, isPaid: boolean): void {
    const session = found(this.sessions, id);
    this.#settle(session, isPaid);
    // The subscription stays active, as "How subscriptions work" in Stripe's docs says.
    if (session.invoice && !isPaid) found(this.invoices, session.invoice).status = "void";
    this.#emit(isPaid ? "checkout.session.async_payment_succeeded" : "checkout.session.async_payment_failed", session);
  }

  expire(id: string): Stripe.Checkout.Session {
    const session = found(this.sessions, id);
    if (session.status !== "open") throw new Refusal(`This session is ${session.status}`);
    this.#emit("checkout.session.expired", Object.assign(session, { status: "expired", url: null }));
    return session;
  }

  /** Ends the period of a session's subscription. One that is past due has its invoice tried again instead. */
  renew(id: string, isPaid = true): void {
    const session = found(this.sessions, id);
    const subscription = this.#running(session.subscription);
    if (subscription.cancel_at_period_end) return void this.cancel(subscription.id);
    if (subscription.status === "active") this.#bill(session, subscription);
    this.#collect(subscription, isPaid);
    subscription.status = isPaid ? "active" : "past_due";
    this.#emit("customer.subscription.updated", subscription);
  }

  #running(id: unknown): Stripe.Subscription {
    const subscription = found(this.subscriptions, id);
    if (subscription.status === "canceled") throw new Refusal("A canceled subscription cannot be changed");
    return subscription;
  }

  cancel(id: string): Stripe.Subscription {
    const subscription = this.#running(id);
    Object.assign(subscription, {
      status: "canceled",
      canceled_at: make.seconds(),
      ended_at: subscription.cancel_at ?? make.seconds(),
    });
    this.#emit("customer.subscription.deleted", subscription);
    return subscription;
  }

  cancelAtPeriodEnd(id: string, isSet: boolean): Stripe.Subscription {
    const subscription = this.#running(id);
    subscription.cancel_at_period_end = isSet;
    subscription.cancel_at = isSet ? (subscription.items.data[0]?.current_period_end ?? null) : null;
    this.#emit("customer.subscription.updated", subscription);
    return subscription;
  }

  /** The payments of a session that have succeeded. */
  intentsOf(id: string): Stripe.PaymentIntent[] {
    const { payment_intent, subscription } = found(this.sessions, id);
    const invoices = this.invoices.filter(({ parent }) => parent?.subscription_details?.subscription === subscription);
    const ids = [payment_intent, ...invoices.map(({ payments }) => payments?.data[0]?.payment.payment_intent)];
    return this.intents.filter((intent) => ids.includes(intent.id) && intent.status === "succeeded");
  }

  refundable({ id, amount }: Stripe.PaymentIntent): number {
    const refunds = this.refunds.filter(({ payment_intent, status }) => payment_intent === id && status !== "failed");
    return refunds.reduce((left, refund) => left - refund.amount, amount);
  }

  refund(
    intentId: string,
    options: { amount?: number; metadata?: Stripe.Metadata; status?: "pending" } = {},
  ): Stripe.Refund {
    const intent = found(this.intents, intentId);
    const left = intent.status === "succeeded" ? this.refundable(intent) : 0;
    const { amount = left, metadata = {}, status = "succeeded" } = options;
    if (left === 0) throw new Refusal("This charge has already been refunded", 400, "charge_already_refunded");
    if (amount > left) throw new Refusal("The refund is greater than the unrefunded amount on the charge");
    const refund = make.refund({ amount, metadata, status, currency: intent.currency, payment_intent: intentId });
    this.refunds.push(refund);
    this.#emit("refund.created", refund);
    return refund;
  }

  /** The bank's answer to a refund. */
  clearRefund(id: string, isDone: boolean): void {
    const changes = isDone ? { status: "succeeded" } : { status: "failed", failure_reason: "expired_or_canceled_card" };
    this.#emit(isDone ? "refund.updated" : "refund.failed", Object.assign(found(this.refunds, id), changes));
  }
}
