// What the stand-in accepts. Each schema's output must be a parameter type of the `stripe` package, and all else is refused.
import type Stripe from "stripe";
import * as z from "zod";

/** `satisfies` alone would let a schema have a member that Stripe lacks. */
type Known<Given, Official> = Given extends readonly (infer Item)[]
  ? Known<Item, Extract<Official, readonly unknown[]>[number]>[]
  : Given extends object
    ? {
        [Name in keyof Given]: Name extends keyof Extract<Official, object>
          ? Known<Given[Name], Extract<Official, object>[Name]>
          : never;
      }
    : Given;

const heldTo =
  <Official>() =>
  <Schema extends z.ZodType<Official>>(
    schema: Schema & (z.output<Schema> extends Known<z.output<Schema>, Official> ? unknown : never),
  ): Schema =>
    schema;

const int = z.string().regex(/^\d+$/).transform(Number);
const flag = z.enum(["true", "false"]).transform((text) => text === "true");
const metadata = z.record(z.string().max(40), z.string().max(500));
const expand = <const Path extends string>(path: Path) => z.array(z.literal(path)).optional();
const paging = { limit: int.pipe(z.number().min(1).max(100)).optional(), starting_after: z.string().optional() };

export const EVENT_TYPES = [
  "checkout.session.completed",
  "checkout.session.async_payment_succeeded",
  "checkout.session.async_payment_failed",
  "checkout.session.expired",
  "customer.subscription.created",
  "customer.subscription.updated",
  "customer.subscription.deleted",
  "invoice.paid",
  "invoice.payment_failed",
  "refund.created",
  "refund.updated",
  "refund.failed",
] as const satisfies Stripe.Event.Type[];

export const None = z.strictObject({});
export const Paging = heldTo<Stripe.PaginationParams>()(z.strictObject(paging));

const LineItem = z.strictObject({
  quantity: int.pipe(z.number().min(1).max(999_999)),
  price_data: z.strictObject({
    currency: z.string().regex(/^[a-z]{3}$/),
    unit_amount: int,
    product_data: z.strictObject({ name: z.string().min(1) }),
    recurring: z.strictObject({ interval: z.enum(["day", "week", "month", "year"]) }).optional(),
  }),
});

export const CreateSession = heldTo<Stripe.Checkout.SessionCreateParams>()(
  z.strictObject({
    mode: z.enum(["payment", "subscription"]),
    line_items: z.array(LineItem).min(1).max(100),
    success_url: z.url().max(5000),
    cancel_url: z.url().max(5000).optional(),
    client_reference_id: z.string().min(1).max(200).optional(),
    customer_email: z.email().optional(),
    metadata: metadata.optional(),
    payment_intent_data: z.strictObject({ metadata }).optional(),
    subscription_data: z.strictObject({ metadata }).optional(),
  }),
);
export type CreateSession = z.output<typeof CreateSession>;

export const GetSession = heldTo<Stripe.Checkout.SessionRetrieveParams>()(
  z.strictObject({ expand: expand("payment_intent") }),
);

export const UpdateSubscription = heldTo<Stripe.SubscriptionUpdateParams>()(
  z.strictObject({ cancel_at_period_end: flag }),
);

export const ListInvoices = heldTo<Stripe.InvoiceListParams>()(
  z.strictObject({
    ...paging,
    subscription: z.string().optional(),
    status: z.enum(["open", "paid", "void"]).optional(),
    expand: expand("data.payments"),
  }),
);

export const ListRefunds = heldTo<Stripe.RefundListParams>()(
  z.strictObject({ ...paging, payment_intent: z.string().optional() }),
);

export const CreateRefund = heldTo<Stripe.RefundCreateParams>()(
  z.strictObject({
    payment_intent: z.string(),
    amount: int.pipe(z.number().min(1)).optional(),
    metadata: metadata.optional(),
  }),
);

export const ListEvents = heldTo<Stripe.EventListParams>()(
  z.strictObject({
    ...paging,
    types: z.array(z.enum(EVENT_TYPES)).max(20).optional(),
    created: z.strictObject({ gte: int }).optional(),
  }),
);

const endpoint = {
  url: z.url(),
  enabled_events: z.array(z.enum(EVENT_TYPES)).min(1),
  description: z.string().optional(),
};

export const API_VERSION: Stripe.LatestApiVersion = "2026-12-16.endive";

export const CreateEndpoint = heldTo<Stripe.WebhookEndpointCreateParams>()(
  z.strictObject({ ...endpoint, api_version: z.literal(API_VERSION), metadata: metadata.optional() }),
);

export const UpdateEndpoint = heldTo<Stripe.WebhookEndpointUpdateParams>()(
  z.strictObject({ ...endpoint, disabled: flag }).partial(),
);

/** Stripe's form encoding, as in `line_items[0][quantity]=2`. */
export function decodeForm(form: URLSearchParams): unknown {
  const root: Record<string, unknown> = {};
  for (const [name, value] of form) {
    const keys = name.replaceAll("]", "").split("[");
    let holder = root;
    for (const [index, key] of keys.entries()) {
      const next = keys[index + 1];
      holder[key] ??= next === undefined ? value : /^\d+$/.test(next) ? [] : {};
      holder = holder[key] as Record<string, unknown>;
    }
  }
  return root;
}
