// An event is only a hint of what to read again. So its order, its repeats and its contents decide nothing.
import { createHmac } from "node:crypto";
import type Stripe from "stripe";
import * as z from "zod";
import { sameSecret } from "../lib/digest.ts";
import { ApiError } from "../protocol/errors.ts";
import { API_VERSION, Id, type StripeApi, stripeErrorOf, WithId } from "./api.ts";

/** As in Stripe's own libraries. */
const TOLERANCE_SECONDS = 300;

const EVENT_TYPES = [
  "checkout.session.completed",
  "checkout.session.async_payment_succeeded",
  "checkout.session.async_payment_failed",
  "checkout.session.expired",
  "customer.subscription.updated",
  "customer.subscription.deleted",
  "invoice.paid",
  "refund.created",
  "refund.updated",
  "refund.failed",
] satisfies Stripe.Event.Type[];

const Named = z.string().nullish().catch(undefined);

/** A listed event has the shape of the account's own version, in which an invoice may name its subscription either way. */
export const StripeEvent = z
  .object({
    id: Id,
    data: z.object({
      object: z.object({
        id: Named,
        payment_intent: Named,
        subscription: Named,
        parent: z
          .object({ subscription_details: z.object({ subscription: Named }).nullish() })
          .nullish()
          .catch(undefined),
      }),
    }),
  })
  .transform(({ id, data: { object } }) => ({
    id,
    /** The sessions, subscriptions and payment intents that it may be about. */
    about: [
      object.id,
      object.payment_intent,
      object.subscription,
      object.parent?.subscription_details?.subscription,
    ].filter((each) => typeof each === "string"),
  }));
export type StripeEvent = z.output<typeof StripeEvent>;

export function listEvents(api: StripeApi, since: number) {
  const params: Stripe.EventListParams = { types: EVENT_TYPES, created: { gte: Math.floor(since / 1000) } };
  return api.list("/v1/events", params, StripeEvent);
}

/** Throws unless Stripe has signed these bytes, and lately. While a secret is being rolled there are two signatures. */
export function verifySignature(body: Uint8Array, header: string, secret: string, now: number): void {
  const valuesOf = (name: string) =>
    header.split(",").flatMap((pair) => (pair.startsWith(`${name}=`) ? pair.slice(name.length + 1) : []));
  const [time = ""] = valuesOf("t");
  const expected = createHmac("sha256", secret).update(`${time}.`).update(body).digest("hex");
  if (!valuesOf("v1").some((signature) => sameSecret(signature, expected)))
    throw new ApiError("bad_request", "The Stripe-Signature header does not match this body");
  if (!(Math.abs(now / 1000 - Number(time)) <= TOLERANCE_SECONDS))
    throw new ApiError("bad_request", `This was not signed within ${TOLERANCE_SECONDS} s of now`);
}

/** Stripe tells an endpoint's secret only as it is made. */
export interface Endpoint {
  id: string;
  secret: string;
}

const Listed = z.object({ id: Id, api_version: z.string().nullable(), metadata: z.record(z.string(), z.string()) });

/** Deletes this app's endpoints, but for the one to keep. Gives whether that is there. Other apps' are left alone. */
export async function removeEndpoints(api: StripeApi, appId: string, kept?: Endpoint): Promise<boolean> {
  const { items } = await api.list("/v1/webhook_endpoints", {}, Listed);
  let isKept = false;
  for (const { id, api_version, metadata } of items) {
    if (metadata.capsule_app !== appId) continue;
    if (id === kept?.id && api_version === API_VERSION) isKept = true;
    else
      await api.call(`DELETE /v1/webhook_endpoints/${id}`, {}, WithId).catch((error) => {
        if (!stripeErrorOf(error).isUnknown) throw error;
      });
  }
  return isKept;
}

/** Leaves the account with one endpoint for this app, at this URL. */
export async function registerEndpoint(
  api: StripeApi,
  appId: string,
  url: string,
  known?: Endpoint,
): Promise<Endpoint> {
  if ((await removeEndpoints(api, appId, known)) && known) {
    const changes: Stripe.WebhookEndpointUpdateParams = { url, enabled_events: EVENT_TYPES, disabled: false };
    await api.call(`POST /v1/webhook_endpoints/${known.id}`, changes, WithId);
    return known;
  }
  const params: Stripe.WebhookEndpointCreateParams = {
    url,
    enabled_events: EVENT_TYPES,
    api_version: API_VERSION,
    description: "Made by Capsule Builder, which keeps it up to date",
    metadata: { capsule_app: appId },
  };
  return api.call("POST /v1/webhook_endpoints", params, z.object({ id: Id, secret: z.string() }));
}
