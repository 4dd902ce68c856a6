import { isLoopback } from "../../../src/lib/sites.ts";
import { serveLoopback } from "../loopback.ts";
import { StripeStandIn, signedRequest } from "./index.ts";

/** The stand-in on loopback. It sends each event once, and only to this computer. */
export async function startStripe() {
  const stripe = new StripeStandIn();
  const { origin, stop } = await serveLoopback(stripe.handle, stripe.faults);
  stripe.onEvent = async () => {
    for (const delivery of stripe.outbox.splice(0))
      if (isLoopback(delivery.url)) await fetch(await signedRequest(delivery)).catch(() => {});
  };
  return Object.assign(stripe, { origin, stop, settings: { STRIPE_API_ORIGIN: origin } });
}
