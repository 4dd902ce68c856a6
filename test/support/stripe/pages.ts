// The stand-in's checkout page, and a dashboard for using it by hand.
import { html } from "hono/html";
import type Stripe from "stripe";
import { type Account, found } from "./account.ts";

type Session = Stripe.Checkout.Session;

const LABELS = {
  pay: "Pay",
  debit: "Pay by bank debit",
  expire: "Expire",
  clear: "Clear the debit",
  bounce: "Bounce the debit",
  refund: "Refund",
  half: "Refund half",
  renew: "Renew",
  fail: "Fail a renewal",
  cancel: "Cancel subscription",
};
type Action = keyof typeof LABELS;

async function page(title: string, body: unknown): Promise<Response> {
  const text =
    await html`<!doctype html><html lang="en"><meta charset="utf-8"><title>${title}</title><h1>${title}</h1>${body}</html>`;
  // Stripe's checkout does not work in a frame.
  return new Response(String(text), {
    headers: { "content-type": "text/html", "content-security-policy": "frame-ancestors 'none'" },
  });
}

function entryOf(account: Account, session: Session, actions: Action[], target: string) {
  const names = account.lines.get(session.id)?.map(({ name, quantity }) => `${quantity} x ${name}`);
  const subscription = account.subscriptions.find(({ id }) => id === session.subscription);
  return html`<form method="post" action="${target}">
<p>${names?.join(", ")}: ${session.amount_total} ${session.currency} (${session.status}, ${session.payment_status} ${subscription?.status})</p>
${actions.map((action) => html`<button name="action" value="${action}">${LABELS[action]}</button> `)}</form>`;
}

function act(account: Account, { id, subscription }: Session, action: string | null): void {
  const intent = account.intentsOf(id).findLast((each) => account.refundable(each) > 0);
  if (action === "pay" || action === "debit") account.pay(id, { isDelayed: action === "debit" });
  if (action === "expire") account.expire(id);
  if (action === "clear" || action === "bounce") account.clear(id, action === "clear");
  if (action === "refund" && intent) account.refund(intent.id);
  if (action === "half" && intent) account.refund(intent.id, { amount: Math.ceil(account.refundable(intent) / 2) });
  if (action === "renew" || action === "fail") account.renew(id, action === "renew");
  if (action === "cancel") account.cancel(String(subscription));
}

function actionsOn({ status, payment_status, subscription }: Session): Action[] {
  if (status !== "complete") return status === "open" ? ["pay", "debit", "expire"] : [];
  if (payment_status === "unpaid") return ["clear", "bounce"];
  return subscription ? ["refund", "half", "renew", "fail", "cancel"] : ["refund", "half"];
}

/** `/c/pay/<session>` is a checkout, and `/` the dashboard, whose forms post to `/<session>`. */
export async function answerPage(accounts: Account[], request: Request): Promise<Response> {
  const { pathname } = new URL(request.url);
  if (pathname === "/") {
    const entries = accounts.flatMap((account) =>
      account.sessions.map((each) => entryOf(account, each, actionsOn(each), `/${each.id}`)),
    );
    const endpoints = accounts.flatMap((account) => account.endpoints.map(({ url }) => html`<p>Webhook: ${url}</p>`));
    return page("Stand-in for Stripe", [endpoints, entries.reverse()]);
  }
  const id = pathname.replace(/.*\//, "");
  const account = accounts.find(({ sessions }) => sessions.some((session) => session.id === id));
  if (!account) return new Response("Not found", { status: 404 });
  const session = found(account.sessions, id);
  if (request.method === "POST") {
    act(account, session, new URLSearchParams(await request.text()).get("action"));
    const location = pathname.startsWith("/c/") ? String(session.success_url) : "/";
    return new Response(null, { status: 303, headers: { location } });
  }
  const entry = entryOf(account, session, session.status === "open" ? ["pay", "debit"] : [], pathname);
  return page("Stand-in checkout", html`${entry}<p><a href="${session.cancel_url}">Back</a></p>`);
}
