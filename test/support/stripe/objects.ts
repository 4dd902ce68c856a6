// Stripe's objects, whole. `tsc` fails here when the `stripe` package has a field that one of them lacks.
import { randomBytes } from "node:crypto";
import type Stripe from "stripe";

export const newId = (prefix: string): string => `${prefix}_${randomBytes(12).toString("hex")}`;
export const seconds = (): number => Math.floor(Date.now() / 1000);

type Words<Text> = Text extends `${infer Word} ${infer Rest}` ? Word | Words<Rest> : Text;

/** An object in which each of these words is `null`. */
const nulls = <const Text extends string>(names: Text) =>
  Object.fromEntries(names.split(" ").map((name) => [name, null])) as Record<Words<Text>, null>;

export const listOf = <Item>(data: Item[], url: string, has_more = false): Stripe.ApiList<Item> => ({
  object: "list",
  data,
  has_more,
  url,
});

type Given<Whole, Names extends keyof Whole> = Pick<Whole, Names>;

export const customerDetails = (email: string): Stripe.Checkout.Session.CustomerDetails => ({
  ...nulls("address business_name individual_name name phone tax_ids"),
  email,
  tax_exempt: "none",
});

export const session = (
  given: Given<
    Stripe.Checkout.Session,
    | "id"
    | "livemode"
    | "mode"
    | "amount_total"
    | "currency"
    | "url"
    | "success_url"
    | "cancel_url"
    | "client_reference_id"
    | "customer_email"
    | "metadata"
  >,
): Stripe.Checkout.Session => ({
  ...nulls(
    "adaptive_pricing after_expiration allow_promotion_codes allowed_payment_method_types client_secret consent",
  ),
  ...nulls("billing_address_collection collected_information consent_collection currency_conversion customer locale"),
  ...nulls("customer_account customer_creation customer_details discounts integration_identifier invoice permissions"),
  ...nulls("invoice_creation managed_payments origin_context payment_intent payment_link payment_method_collection"),
  ...nulls("payment_method_configuration_details payment_method_options recovered_from saved_payment_method_options"),
  ...nulls("setup_intent shipping_address_collection shipping_cost submit_type subscription total_details ui_mode"),
  wallet_options: null,
  object: "checkout.session",
  amount_subtotal: given.amount_total,
  automatic_tax: { enabled: false, ...nulls("liability provider status") },
  created: seconds(),
  custom_fields: [],
  custom_text: nulls("after_submit shipping_address submit terms_of_service_acceptance"),
  expires_at: seconds() + 86_400,
  payment_method_types: ["card", "sepa_debit"],
  payment_status: "unpaid",
  shipping_options: [],
  status: "open",
  ...given,
});

export const paymentIntent = (
  given: Given<Stripe.PaymentIntent, "livemode" | "amount" | "currency" | "metadata">,
): Stripe.PaymentIntent => ({
  ...nulls(
    "allowed_payment_method_types application application_fee_amount automatic_payment_methods canceled_at review",
  ),
  ...nulls(
    "cancellation_reason client_secret customer customer_account description excluded_payment_method_types source",
  ),
  ...nulls("last_payment_error latest_charge managed_payments next_action on_behalf_of payment_method payment_record"),
  ...nulls("payment_method_configuration_details payment_method_options processing receipt_email setup_future_usage"),
  ...nulls("shipping statement_descriptor statement_descriptor_suffix transfer_group"),
  id: newId("pi"),
  object: "payment_intent",
  amount_capturable: 0,
  amount_received: 0,
  capture_method: "automatic_async",
  confirmation_method: "automatic",
  created: seconds(),
  payment_method_types: ["card"],
  status: "processing",
  ...given,
});

export const refund = (
  given: Given<Stripe.Refund, "amount" | "currency" | "payment_intent" | "metadata" | "status">,
): Stripe.Refund => ({
  ...nulls("application balance_transaction charge customer customer_account payment_method reason receipt_number"),
  ...nulls("source_transfer_reversal transfer_reversal"),
  id: newId("re"),
  object: "refund",
  created: seconds(),
  ...given,
});

export interface Line {
  name: string;
  amount: number;
  quantity: number;
  currency: string;
  interval?: "day" | "week" | "month" | "year";
}

function subscriptionItem(subscription: string, line: Line, livemode: boolean): Stripe.SubscriptionItem {
  const { amount, currency, quantity, interval = "month" } = line;
  const [created, period] = [seconds(), { interval, interval_count: 1, usage_type: "licensed" } as const];
  const priced = {
    id: newId("price"),
    active: false,
    billing_scheme: "per_unit",
    created,
    currency,
    livemode,
    metadata: {},
    product: newId("prod"),
  } as const;
  return {
    ...nulls("billing_thresholds current_trial tax_rates"),
    ...{ id: newId("si"), object: "subscription_item", created, quantity, subscription, discounts: [], metadata: {} },
    ...{ current_period_start: created, current_period_end: created },
    plan: {
      ...nulls("amount_decimal meter nickname tiers_mode transform_usage trial_period_days"),
      ...priced,
      ...period,
      object: "plan",
      amount,
    },
    price: {
      ...nulls("custom_unit_amount lookup_key nickname tax_behavior tiers_mode transform_quantity unit_amount_decimal"),
      ...{ ...priced, object: "price", type: "recurring", unit_amount: amount },
      recurring: { ...period, ...nulls("meter trial_period_days") },
    },
  };
}

export function subscription(
  lines: Line[],
  given: Given<Stripe.Subscription, "livemode" | "currency" | "metadata">,
): Stripe.Subscription {
  const [id, created] = [newId("sub"), seconds()];
  return {
    ...nulls(
      "application application_fee_percent billing_cycle_anchor_config billing_thresholds cancel_at canceled_at",
    ),
    ...nulls("cancellation_details customer_account days_until_due default_payment_method default_source description"),
    ...nulls(
      "ended_at latest_invoice managed_payments next_pending_invoice_item_invoice on_behalf_of pause_collection",
    ),
    ...nulls("payment_settings pending_invoice_item_interval pending_setup_intent pending_update schedule test_clock"),
    ...nulls("transfer_data trial_end trial_settings trial_start"),
    ...{ id, object: "subscription", created, billing_cycle_anchor: created, start_date: created },
    automatic_tax: { enabled: false, ...nulls("disabled_reason liability") },
    billing_mode: { type: "flexible", flexible: null },
    billing_schedules: [],
    cancel_at_period_end: false,
    collection_method: "charge_automatically",
    customer: newId("cus"),
    discounts: [],
    invoice_settings: { ...nulls("account_tax_ids custom_fields description footer"), issuer: { type: "self" } },
    items: listOf(
      lines.map((line) => subscriptionItem(id, line, given.livemode)),
      "/v1/subscription_items",
    ),
    status: "active",
    ...given,
  };
}

/** It is open. Its `payments` are sent only to a caller who expands them. */
export function invoice(of: Stripe.Subscription, intent: Stripe.PaymentIntent): Stripe.Invoice {
  const [id, created, { amount, currency, livemode }] = [newId("in"), seconds(), intent];
  const payment: Stripe.InvoicePayment = {
    ...{ id: newId("inpay"), object: "invoice_payment", created, currency, livemode, invoice: id, is_default: true },
    ...{ amount_paid: null, amount_requested: amount, status: "open" },
    payment: { type: "payment_intent", payment_intent: intent.id },
    status_transitions: nulls("canceled_at paid_at"),
  };
  return {
    ...nulls(
      "account_country account_name account_tax_ids application automatically_finalizes_at custom_fields footer",
    ),
    ...nulls(
      "customer_account customer_address customer_email customer_name customer_phone customer_shipping due_date",
    ),
    ...nulls(
      "customer_tax_exempt default_payment_method default_source description effective_at ending_balance number",
    ),
    ...nulls("from_invoice last_finalization_error latest_revision next_payment_attempt on_behalf_of receipt_number"),
    ...nulls(
      "rendering shipping_cost shipping_details statement_descriptor subtotal_excluding_tax test_clock total_taxes",
    ),
    ...nulls("total_discount_amounts total_excluding_tax total_pretax_credit_amounts webhooks_delivered_at"),
    ...{ id, object: "invoice", created, currency, livemode, customer: of.customer, metadata: {}, status: "open" },
    ...{ amount_due: amount, amount_remaining: amount, subtotal: amount, total: amount, starting_balance: 0 },
    ...{ amount_paid: 0, amount_overpaid: 0, amount_shipping: 0, attempt_count: 1, attempted: true },
    ...{ post_payment_credit_notes_amount: 0, pre_payment_credit_notes_amount: 0 },
    ...{ period_start: created, period_end: created, default_tax_rates: [], discounts: [] },
    automatic_tax: { enabled: false, ...nulls("disabled_reason liability provider status") },
    billing_reason: of.latest_invoice ? "subscription_cycle" : "subscription_create",
    collection_method: "charge_automatically",
    issuer: { type: "self" },
    lines: listOf([], `/v1/invoices/${id}/lines`),
    parent: {
      type: "subscription_details",
      quote_details: null,
      subscription_details: { metadata: of.metadata, subscription: of.id },
    },
    payment_settings: nulls("default_mandate payment_method_options payment_method_types"),
    payments: listOf([payment], "/v1/invoice_payments"),
    status_transitions: { finalized_at: created, ...nulls("marked_uncollectible_at paid_at voided_at") },
  };
}
