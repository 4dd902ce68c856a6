import { Hono } from "hono";
import { type Checkout, stateAt } from "../../database/payments/book.ts";
import { readCapped } from "../../http/streams.ts";
import { clock } from "../../lib/clock.ts";
import { CHECKOUT_PATH } from "../../protocol/checkouts.ts";
import { ApiError } from "../../protocol/errors.ts";
import { answerPretendCheckout, EXPIRED, NO_SUCH_LINK, noticePage, seeOther } from "../../runtime/payments/pages.ts";
import { RETURN_PATH } from "../../stripe/checkouts.ts";
import { StripeEvent, verifySignature } from "../../stripe/events.ts";
import { type AppContext, baseOf, type InApp } from "../context.ts";
import { WEBHOOK_PATH } from "./webhook.ts";

const MAX_FORM_BYTES = 1000;
const MAX_EVENT_BYTES = 1_000_000;
/** A payer who comes back waits this long at most, so that the page can already show what they bought. */
const RETURN_WAIT_MS = 4000;
/** Reloading the page that Stripe sends them to asks Stripe only so often. */
const MAX_HINTS = 20;

const CHECKOUT = `${CHECKOUT_PATH}:id`;

async function openAtStripe(c: AppContext, checkout: Checkout): Promise<Response> {
  const { payments, connections } = c.env.app;
  const { returnTo, cancelTo } = checkout.terms;
  const say = (status: number, text: string, path = cancelTo) => noticePage(status, text, baseOf(c) + path);
  const state = stateAt(checkout, clock.now());
  if (state === "paid") return say(200, "This has been paid already.", returnTo);
  if (state === "processing") return say(200, "Your payment is on its way. There is nothing more to do.", returnTo);
  if (state === "declined") return say(410, "This payment has failed. Go back, and start again.");
  if (state === "expired") return say(410, EXPIRED);
  const key = connections.payments?.key;
  if (!key) {
    await payments.noteNotConnected(checkout);
    return say(503, "This app cannot take payments yet: its owner has not connected them. You have not been charged.");
  }
  if (checkout.mode && checkout.mode !== payments.mode) return say(410, EXPIRED);
  const url = await payments.open(checkout, key);
  return url ? seeOther(url) : say(502, "The payment could not be started. You have not been charged. Try again soon.");
}

async function visit(c: AppContext): Promise<Response> {
  const { payments, sql, isLive, capsule } = c.env.app;
  const [id, root, isPost] = [c.req.param("id") ?? "", baseOf(c), c.req.method === "POST"];
  if (!isLive) {
    const form = isPost ? new TextDecoder().decode(await readCapped(c.req.raw, MAX_FORM_BYTES, "A form")) : undefined;
    return answerPretendCheckout(payments.desk, { id, root, appName: capsule.manifest.name, form });
  }
  if (isPost) return c.notFound();
  const checkout = await payments.desk.book.find(sql, id);
  return checkout ? openAtStripe(c, checkout) : noticePage(404, NO_SUCH_LINK, root);
}

/** Anyone can come here, so it proves nothing. It is only a good moment to ask Stripe. */
async function comeBack(c: AppContext): Promise<Response> {
  const { payments, sql } = c.env.app;
  const { book } = payments.desk;
  const checkout = await book.find(sql, c.req.param("id") ?? "");
  if (!checkout) return noticePage(404, NO_SUCH_LINK, baseOf(c));
  if (checkout.state === "open" && checkout.hints < MAX_HINTS)
    await sql.transaction((transaction) => book.hint(transaction, checkout.id));
  await payments.settled(RETURN_WAIT_MS);
  return seeOther(baseOf(c) + checkout.terms.returnTo);
}

async function takeEvent(c: AppContext): Promise<Response> {
  const { payments } = c.env.app;
  const { secret } = payments.webhook;
  if (!secret) return c.notFound();
  const body = await readCapped(c.req.raw, MAX_EVENT_BYTES, "An event");
  verifySignature(body, c.req.header("stripe-signature") ?? "", secret, clock.now());
  const event = StripeEvent.safeParse(await new Response(body).json().catch(() => undefined)).data;
  if (!event) throw new ApiError("bad_request", "This is no event of Stripe's");
  await payments.poller.take(event);
  await payments.review();
  return c.json({ received: true });
}

/** A checkout's address, the way back from Stripe, and Stripe's webhook. */
export const paymentRoutes = new Hono<InApp>()
  .on(["GET", "POST"], CHECKOUT, visit)
  .get(CHECKOUT + RETURN_PATH, comeBack)
  .post(WEBHOOK_PATH, takeEvent);
