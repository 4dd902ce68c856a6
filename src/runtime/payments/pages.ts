// The pages at a checkout's address. They may be on the builder's origin, so the app's words are only ever text in them.
import { html, raw } from "hono/html";
import { type Checkout, refundableOf, stateAt, sumOf } from "../../database/payments/book.ts";
import { CHECKOUT_PATH, type PretendAction } from "../../protocol/checkouts.ts";
import { ERROR_STATUS, isApiError, parseInput } from "../../protocol/errors.ts";
import { formatMoney } from "../../protocol/money.ts";
import { PretendBody } from "../../protocol/payments.ts";
import type { PaymentDesk } from "./desk.ts";

type Markup = ReturnType<typeof html>;

const STYLE = `:root { color-scheme: light dark; font: 1rem/1.5 system-ui, sans-serif }
body { max-width: 26rem; margin: 8vh auto; padding: 0 1.25rem; overflow-wrap: anywhere }
h1 { font-size: 1.4rem; margin: 1.25rem 0 .5rem }
.mark { padding: .75rem 1rem; border: 2px dashed #a16207; border-radius: .5rem; background: #fef9c3; color: #422006 }
table { width: 100%; border-collapse: collapse }
td, th { padding: .5rem 0; border-bottom: 1px solid #8884; text-align: left }
td:last-child { padding-left: 1rem; text-align: right; white-space: nowrap }
form { display: flex; flex-wrap: wrap; gap: .5rem; margin: 1.25rem 0 }
button { flex: auto; min-height: 2.75rem; padding: 0 1rem; border: 1px solid #888; border-radius: .5rem; background: none; color: inherit; font: inherit; cursor: pointer }
button[value=pay] { border-color: #1d4ed8; background: #1d4ed8; color: #fff }`;

const HEADERS = {
  "cache-control": "no-store",
  "referrer-policy": "no-referrer",
  "x-content-type-options": "nosniff",
  "x-robots-tag": "noindex",
};

/** No script of the page's can run. `allow-scripts` is for those that a browser's tools put into it, as the checks do. */
const POLICY =
  "sandbox allow-forms allow-scripts; default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'self'";

export const EXPIRED = "This payment link has expired. Go back, and start again.";
export const NO_SUCH_LINK = "This payment link is not known, or is too old. Go back, and start again.";

export const seeOther = (location: string): Response =>
  new Response(null, { status: 303, headers: { ...HEADERS, location } });

async function page(status: number, title: string, body: Markup, back: string): Promise<Response> {
  const text = await html`<!doctype html>
<html lang="en">
<head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}</title><style>${raw(STYLE)}</style></head>
<body><main>${body}<p><a href="${back}">Back to the app</a></p></main></body>
</html>`;
  const headers = { ...HEADERS, "content-type": "text/html; charset=utf-8", "content-security-policy": POLICY };
  return new Response(String(text), { status, headers });
}

export const noticePage = (status: number, text: string, back: string): Promise<Response> =>
  page(status, "Payment", html`<h1>Payment</h1><p>${text}</p>`, back);

/** What a checkout's state is called, and what can be done next. */
async function choicesOf({ book }: PaymentDesk, checkout: Checkout): Promise<[string, [PretendAction, string][]]> {
  const { state, subscription, terms, id } = checkout;
  if (state !== "paid")
    return [
      state === "declined" ? "The card was declined. Nothing was paid." : "",
      [
        ["pay", "Pay"],
        ["decline", "Decline"],
      ],
    ];
  const [payments, refunds] = [await book.paymentsOf(book.sql, id), await book.refundsOf(book.sql, id)];
  const money = (amounts: { cents: number }[]) => formatMoney(sumOf(amounts), terms.currency);
  const words = [`Paid: ${money(payments)}.`];
  const choices: [PretendAction, string][] = [];
  if (refunds.length > 0) words.push(`Refunded: ${money(refunds)}.`);
  if (payments.some((payment) => refundableOf(payment, refunds) > 0)) choices.push(["refund", "Refund"]);
  if (subscription) words.push(`The subscription is ${subscription.status.replace("_", " ")}.`);
  if (subscription && subscription.status !== "canceled") {
    if (subscription.endsAt !== null) choices.push(["renew", "End the period"]);
    else choices.push(["renew", "Renew"], ["decline", "Fail a renewal"]);
    choices.push(["cancel", "Cancel subscription"]);
  }
  return [words.join(" "), choices];
}

async function pretendPage(desk: PaymentDesk, checkout: Checkout, root: string, name: string): Promise<Response> {
  const { items, cents, currency, recurring, returnTo, cancelTo } = checkout.terms;
  const [standing, choices] = await choicesOf(desk, checkout);
  const rows = items.map(
    (item) =>
      html`<tr><td>${item.name}${item.quantity > 1 && ` × ${item.quantity}`}</td><td>${formatMoney(item.cents * item.quantity, currency)}</td></tr>`,
  );
  const body = html`<p class="mark"><strong>Pretend checkout.</strong> No card is needed, and no money moves. The live app sends people to Stripe.</p>
<h1>${name}</h1>
<table>${rows}<tr><th scope="row">Total${recurring && `, each ${recurring}`}</th><td><strong>${formatMoney(cents, currency)}</strong></td></tr></table>
${standing && html`<p role="status">${standing}</p>`}
<form method="post" action="${root + CHECKOUT_PATH.slice(1) + checkout.id}">${choices.map(([action, label]) => html`<button name="action" value="${action}">${label}</button>`)}</form>`;
  return page(200, "Pretend checkout", body, root + (checkout.state === "paid" ? returnTo : cancelTo));
}

interface PretendVisit {
  id: string;
  /** The app's URL as this request has it, ending in a slash. */
  root: string;
  appName: string;
  /** The body of a POST. */
  form?: string;
}

export async function answerPretendCheckout(
  desk: PaymentDesk,
  { id, root, appName, form }: PretendVisit,
): Promise<Response> {
  const checkout = await desk.book.find(desk.book.sql, id);
  if (!checkout) return noticePage(404, NO_SUCH_LINK, root);
  const { returnTo, cancelTo } = checkout.terms;
  if (stateAt(checkout, desk.now()) === "expired") return noticePage(410, EXPIRED, root + cancelTo);
  if (form === undefined) return pretendPage(desk, checkout, root, appName);
  try {
    const { action } = parseInput(PretendBody, Object.fromEntries(new URLSearchParams(form)));
    // A second click on Pay must not end on an error.
    if (action !== "pay" || checkout.state !== "paid") await desk.pretend(id, { action });
    return seeOther(root + (action === "pay" ? returnTo : CHECKOUT_PATH.slice(1) + id));
  } catch (error) {
    if (!isApiError(error)) throw error;
    return noticePage(ERROR_STATUS[error.code], `${error.message}.`, root + returnTo);
  }
}
