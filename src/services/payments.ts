import * as z from "zod";
import { type NewCheckout, type Payment, type PaymentBook, refundableOf, sumOf } from "../database/payments/book.ts";
import { randomId } from "../lib/digest.ts";
import { clip } from "../lib/words.ts";
import { CHECKOUT_PATH, INTERVALS } from "../protocol/checkouts.ts";
import { ApiError, parseInput } from "../protocol/errors.ts";
import { formatMoney, MAX_CENTS, minimumOf, stepOf } from "../protocol/money.ts";
import { CancelBody, RefundBody } from "../protocol/payments.ts";
import type { SqlExecutor } from "../storage/sql.ts";
import type { WriteOrigin } from "./held-writes.ts";
import type { HeldWrites } from "./service.ts";

const MAX_REQUESTS = 100;
const MAX_REFUNDS = 50;
/** These are Stripe's. */
const MAX_ITEMS = { once: 100, recurring: 20 };
const MAX_QUANTITY = 999_999;

/** Stands for the app while a path is resolved, so that no `..` can leave it. */
const ANY_ROOT = "https://app.invalid/";
const PATH_RULE = 'Give a path in the app, such as "/orders"';
const CENTS_RULE = "Give a whole number of the currency's smallest unit, such as 1250 for 12.50. Use Math.round";

const Options = z.strictObject({
  items: z
    .array(
      z.strictObject({
        name: z.string().trim().min(1, "Give the item a name").max(250),
        cents: z.int(CENTS_RULE).min(0).max(MAX_CENTS),
        quantity: z.int().min(1).max(MAX_QUANTITY).default(1),
      }),
      "Give a list, as in [{ name, cents }]",
    )
    .min(1, "Give at least one item")
    .max(MAX_ITEMS.once),
  reference: z.string("Give a text that the hooks get back, such as the order's id").min(1).max(200),
  returnTo: z.string(PATH_RULE).max(1000),
  cancelTo: z.string(PATH_RULE).max(1000).optional(),
  currency: z
    .string()
    .toLowerCase()
    .refine((code) => Intl.supportedValuesOf("currency").includes(code.toUpperCase()), 'Give a code such as "eur"')
    .default("usd"),
  recurring: z.enum(INTERVALS, 'Give "day", "week", "month" or "year"').optional(),
});

const Request = z.discriminatedUnion("op", [
  z.object({ op: z.literal("checkout"), options: z.unknown().optional() }),
  z.object({
    op: z.literal("refund"),
    id: z.string("Give the paymentId that onPaid got"),
    options: RefundBody.strict(),
  }),
  z.object({
    op: z.literal("cancel"),
    id: z.string("Give the subscriptionId that a hook got"),
    options: CancelBody.strict(),
  }),
]);

const refusal = (message: string) => new ApiError("bad_request", message);

/** Relative to the app's root. It also takes what `ctx.appUrl` gives. */
function pathIn(root: string, name: string, given: string): string {
  const path = given.startsWith(root) ? given.slice(root.length - 1) : given;
  if (!/^\/(?![/\\])/.test(path)) throw refusal(`${name}: ${PATH_RULE}, not ${clip(given, 100)}`);
  return new URL(ANY_ROOT + path.slice(1)).href.slice(ANY_ROOT.length).replace(/^\/+/, "");
}

function checkStep(cents: number, currency: string): void {
  if (cents % stepOf(currency) !== 0)
    throw refusal(`Stripe takes ${currency} only in multiples of ${stepOf(currency)} cents, and ${cents} is none`);
}

/** `ctx.payments` for one transaction. It only records, so that a mutation can use it. Stripe is asked after the commit. */
export class PaymentWrites implements HeldWrites {
  readonly #book: PaymentBook;
  readonly #origin: Pick<WriteOrigin, "who" | "now"> & { root: string | undefined };
  readonly committed: () => void;
  readonly #checkouts: NewCheckout[] = [];
  readonly #refunds: { payment: Payment; cents: number }[] = [];
  readonly #cancels: { checkout: string; when: "now" | "later" }[] = [];
  #requests = 0;

  constructor(
    book: PaymentBook,
    origin: Pick<WriteOrigin, "who" | "now"> & { root: string | undefined },
    committed: () => void,
  ) {
    this.#book = book;
    this.#origin = origin;
    this.committed = committed;
  }

  get isEmpty(): boolean {
    return this.#checkouts.length + this.#refunds.length + this.#cancels.length === 0;
  }

  async request(argument: unknown): Promise<unknown> {
    const request = parseInput(Request, argument);
    if (++this.#requests > MAX_REQUESTS)
      throw new ApiError("limit_reached", `One transaction calls ctx.payments at most ${MAX_REQUESTS} times`);
    if (request.op === "checkout") return this.#checkout(parseInput(Options, request.options));
    if (request.op === "refund") return this.#refund(request.id, request.options.cents);
    return this.#cancel(request.id, request.options.now ? "now" : "later");
  }

  async save(transaction: SqlExecutor): Promise<void> {
    const book = this.#book;
    if (this.#checkouts.length > 0) await book.add(transaction, this.#checkouts, this.#origin.now());
    for (const { payment, cents } of this.#refunds) await book.askRefund(transaction, randomId(16), payment, cents);
    for (const { checkout, when } of this.#cancels) await book.askCancel(transaction, checkout, when);
  }

  #checkout({ items, reference, returnTo, cancelTo = returnTo, currency, recurring }: z.infer<typeof Options>): string {
    const { root, who, now } = this.#origin;
    if (!root) throw new ApiError("refused", "This app has no address yet, so it cannot give a checkout one");
    if (recurring && items.length > MAX_ITEMS.recurring)
      throw refusal(`A subscription has at most ${MAX_ITEMS.recurring} items`);
    for (const item of items) checkStep(item.cents, currency);
    const cents = items.reduce((sum, item) => sum + item.cents * item.quantity, 0);
    const money = (amount: number) => formatMoney(amount, currency);
    if (cents < minimumOf(currency) || cents > MAX_CENTS)
      throw refusal(
        `The total is ${money(cents)}, and Stripe takes from ${money(minimumOf(currency))} to ${money(MAX_CENTS)}. Prices are in cents, and what is free needs no checkout`,
      );
    const paths = { returnTo: pathIn(root, "returnTo", returnTo), cancelTo: pathIn(root, "cancelTo", cancelTo) };
    const id = randomId(16);
    this.#checkouts.push({
      id,
      createdAt: now(),
      reference,
      userId: who?.userId ?? null,
      email: (who?.kind === "account" && who.email?.toLowerCase()) || null,
      terms: { format: 1, items, cents, currency, recurring: recurring ?? null, ...paths },
    });
    return root + CHECKOUT_PATH.slice(1) + id;
  }

  async #refund(id: string, asked: number | undefined): Promise<void> {
    const book = this.#book;
    const payment = await book.findPayment(book.sql, id);
    const checkout = payment && (await book.find(book.sql, payment.checkout));
    if (!payment || !checkout)
      throw new ApiError("not_found", `There is no payment "${clip(id, 100)}". Give the paymentId that onPaid got`);
    const { currency } = checkout.terms;
    const stored = (await book.refundsOf(book.sql, checkout.id)).filter((refund) => refund.payment === id);
    const held = this.#refunds.filter((refund) => refund.payment.id === id);
    const left = refundableOf(payment, stored) - sumOf(held);
    if (left <= 0) throw new ApiError("conflict", "This payment has been refunded in full already");
    const cents = asked ?? left;
    if (cents > left) throw refusal(`Only ${formatMoney(left, currency)} of this payment is left to refund`);
    checkStep(cents, currency);
    if (stored.length + held.length >= MAX_REFUNDS)
      throw new ApiError("limit_reached", `One payment has at most ${MAX_REFUNDS} refunds`);
    this.#refunds.push({ payment, cents });
  }

  /** Cancelling twice is no fault. */
  async #cancel(id: string, when: "now" | "later"): Promise<void> {
    const [checkout] = await this.#book.checkouts(this.#book.sql, "subscription_id = ?", id);
    if (!checkout)
      throw new ApiError(
        "not_found",
        `There is no subscription "${clip(id, 100)}". Give the subscriptionId that a hook got`,
      );
    if (checkout.subscription?.status !== "canceled") this.#cancels.push({ checkout: checkout.id, when });
  }
}
