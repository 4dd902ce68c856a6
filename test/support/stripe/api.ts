import type Stripe from "stripe";
import * as z from "zod";
import { type Account, found, Refusal } from "./account.ts";
import { listOf, newId, seconds } from "./objects.ts";
import * as Params from "./params.ts";

const MAX_ENDPOINTS = 16;

export interface ApiCall {
  account: Account;
  origin: string;
  /** The method and the path. */
  route: string;
  params: unknown;
  /** As the real one does, it refuses a webhook's URL on this computer. */
  refusesLocalUrls: boolean;
}

/** The caller has sent what Stripe's types do not allow, or what the stand-in does not know. */
export class BadCall extends Refusal {}

function page<Item extends { id: string }>(oldestFirst: Item[], url: string, paging: Stripe.PaginationParams) {
  const { limit = 10, starting_after } = paging;
  const items = oldestFirst.toReversed();
  const start = starting_after ? items.indexOf(found(items, starting_after)) + 1 : 0;
  return listOf(items.slice(start, start + limit), url, items.length > start + limit);
}

const withoutSecret = ({ secret: _, ...endpoint }: Stripe.WebhookEndpoint): Stripe.WebhookEndpoint => endpoint;

export function answer({ account, origin, route, params, refusesLocalUrls }: ApiCall): object {
  const [id = ""] = /\b(?:cs|sub|we)_\w+/.exec(route) ?? [];
  const url = route.replace(/^\w+ /, "");
  function read<Schema extends z.ZodType>(schema: Schema): z.output<Schema> {
    const parsed = schema.safeParse(params);
    if (!parsed.success) throw new BadCall(`${route}: ${z.prettifyError(parsed.error)}`);
    return parsed.data;
  }
  function checkUrl(given = ""): void {
    if (refusesLocalUrls && /^http:|^https:\/\/(?:127\.|[^/]*localhost)/.test(given))
      throw new Refusal("Invalid URL: URL must be publicly accessible");
  }

  switch (route.replace(id, "")) {
    case "POST /v1/checkout/sessions":
      return account.createSession(read(Params.CreateSession), origin);
    case "GET /v1/checkout/sessions":
      return page(account.sessions, url, read(Params.Paging));
    case "GET /v1/checkout/sessions/": {
      const session = found(account.sessions, id);
      const isExpanded = read(Params.GetSession).expand && session.payment_intent;
      return isExpanded ? { ...session, payment_intent: found(account.intents, session.payment_intent) } : session;
    }
    case "POST /v1/checkout/sessions//expire":
      return read(Params.None) && account.expire(id);
    case "GET /v1/payment_intents":
      return page(account.intents, url, read(Params.Paging));
    case "GET /v1/subscriptions":
      return page(account.subscriptions, url, read(Params.Paging));
    case "GET /v1/subscriptions/":
      return read(Params.None) && found(account.subscriptions, id);
    case "POST /v1/subscriptions/":
      return account.cancelAtPeriodEnd(id, read(Params.UpdateSubscription).cancel_at_period_end);
    case "DELETE /v1/subscriptions/":
      return read(Params.None) && account.cancel(id);
    case "GET /v1/invoices": {
      const { subscription, status, expand, ...paging } = read(Params.ListInvoices);
      const invoices = account.invoices
        .filter((invoice) => !subscription || invoice.parent?.subscription_details?.subscription === subscription)
        .filter((invoice) => !status || invoice.status === status);
      return page(expand ? invoices : invoices.map(({ payments: _, ...invoice }) => invoice), url, paging);
    }
    case "GET /v1/refunds": {
      const { payment_intent: intent, ...paging } = read(Params.ListRefunds);
      if (intent) found(account.intents, intent);
      return page(
        account.refunds.filter((refund) => !intent || refund.payment_intent === intent),
        url,
        paging,
      );
    }
    case "POST /v1/refunds": {
      const { payment_intent, ...options } = read(Params.CreateRefund);
      return account.refund(payment_intent, options);
    }
    case "GET /v1/events": {
      const { types, created, ...paging } = read(Params.ListEvents);
      const since = Math.max(created?.gte ?? 0, seconds() - 30 * 86_400);
      const events = account.events.filter(
        (event) => event.created >= since && (types?.some((type) => type === event.type) ?? true),
      );
      return page(events, url, paging);
    }
    case "GET /v1/webhook_endpoints":
      return page(account.endpoints.map(withoutSecret), url, read(Params.Paging));
    case "POST /v1/webhook_endpoints": {
      const given = read(Params.CreateEndpoint);
      checkUrl(given.url);
      if (account.endpoints.length >= MAX_ENDPOINTS)
        throw new Refusal(`You have reached the maximum of ${MAX_ENDPOINTS} webhook endpoints`);
      const endpoint: Stripe.WebhookEndpoint = {
        ...{
          id: newId("we"),
          object: "webhook_endpoint",
          created: seconds(),
          livemode: account.livemode,
          status: "enabled",
        },
        ...{ application: null, description: null, metadata: {}, secret: newId("whsec"), ...given },
      };
      account.endpoints.push(endpoint);
      return endpoint;
    }
    case "POST /v1/webhook_endpoints/": {
      const { disabled, ...changes } = read(Params.UpdateEndpoint);
      checkUrl(changes.url);
      const status = disabled === undefined ? {} : { status: disabled ? "disabled" : "enabled" };
      return withoutSecret(Object.assign(found(account.endpoints, id), changes, status));
    }
    case "DELETE /v1/webhook_endpoints/":
      account.endpoints.splice(account.endpoints.indexOf(found(account.endpoints, id)), 1);
      return { id, object: "webhook_endpoint", deleted: true } satisfies Stripe.DeletedWebhookEndpoint;
    default:
      throw new BadCall(`Unrecognized request URL (${route})`, 404);
  }
}
