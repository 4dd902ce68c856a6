import Stripe from "stripe";
import { Account, Refusal } from "./account.ts";
import { answer, BadCall } from "./api.ts";
import { answerPage } from "./pages.ts";
import { API_VERSION, decodeForm } from "./params.ts";

/** `sk_test_<account>_<anything>`. Keys with the same first three parts are of one account. */
export const TEST_KEY = "sk_test_shop_0123456789abcdef";
export const LIVE_KEY = "sk_live_shop_0123456789abcdef";

/** One event on its way to one endpoint. */
export interface Delivery {
  url: string;
  secret: string;
  event: Stripe.EventBase;
}

interface Saved {
  request: string;
  status: number;
  body: string;
}

const errorOf = (status: number, type: string, message: string, code?: string) => ({
  status,
  body: JSON.stringify({ error: { type, message, code } }),
});

/** Signed by the `stripe` package. `timestamp` is in seconds. */
export async function signedRequest({ url, secret, event }: Delivery, timestamp?: number): Promise<Request> {
  const payload = JSON.stringify(event, null, 2);
  const signature = await Stripe.webhooks.generateTestHeaderStringAsync({ payload, secret, timestamp });
  return new Request(url, {
    method: "POST",
    body: payload,
    headers: { "stripe-signature": signature, "content-type": "application/json" },
  });
}

/** A strict stand-in for the parts of Stripe that the builder uses. It sends no event by itself: they wait in `outbox`. */
export class StripeStandIn {
  /** Calls that were not as Stripe's types and docs ask. */
  readonly faults: unknown[] = [];
  /** The method and the path of each call. */
  readonly calls: string[] = [];
  readonly outbox: Delivery[] = [];
  readonly revokedKeys = new Set<string>();
  refusesLocalUrls = false;
  /**
   * `down` does nothing, `lost` does it and drops the reply, and `failed` is a 500 that its idempotency key repeats. A number
   * is the status of a refusal for too many requests.
   */
  trouble: (route: string) => "down" | "lost" | "failed" | 400 | 429 | undefined = () => undefined;
  onEvent: () => void = () => {};
  readonly #accounts = new Map<string, Account>();
  readonly #saved = new Map<string, Saved>();

  account(key = TEST_KEY): Account {
    const name = key.split("_").slice(1, 3).join();
    const account =
      this.#accounts.get(name) ??
      new Account(name.startsWith("live"), (event, { endpoints }) => {
        for (const { url, secret = "", status, enabled_events } of endpoints)
          if (status === "enabled" && enabled_events.includes(event.type)) this.outbox.push({ url, secret, event });
        this.onEvent();
      });
    this.#accounts.set(name, account);
    return account;
  }

  /** As Stripe may after a day. */
  forgetIdempotencyKeys(): void {
    this.#saved.clear();
  }

  readonly handle = async (request: Request): Promise<Response> => {
    const { pathname } = new URL(request.url);
    if (!pathname.startsWith("/v1/"))
      return answerPage([...this.#accounts.values()], request).catch(
        (error) => new Response(String(error), { status: 400 }),
      );
    const route = `${request.method} ${pathname}`;
    const form =
      request.method === "POST" ? new TextDecoder().decode(await request.arrayBuffer()) : new URL(request.url).search;
    this.calls.push(route);
    const trouble = this.trouble(route);
    if (typeof trouble === "number")
      return new Response(errorOf(trouble, "invalid_request_error", "Too many requests", "rate_limit").body, {
        status: trouble,
      });
    const reply = trouble === "down" ? undefined : this.#call(request, route, form, trouble === "failed");
    if (!reply || trouble === "lost") return new Response("Bad gateway", { status: 502 });
    return new Response(reply.body, { status: reply.status, headers: { "content-type": "application/json" } });
  };

  #call({ headers, method, url }: Request, route: string, form: string, fails: boolean): Omit<Saved, "request"> {
    const key = headers.get("authorization")?.replace(/^Bearer /, "") ?? "";
    if (!/^[sr]k_(?:test|live)_\w+_/.test(key) || this.revokedKeys.has(key))
      return errorOf(401, "invalid_request_error", `Invalid API Key provided: ${key.slice(0, 8)}****${key.slice(-4)}`);
    // Its restricted keys can do all but manage webhooks.
    if (key.startsWith("rk_") && route.includes("webhook_endpoints"))
      return errorOf(
        403,
        "invalid_request_error",
        `The provided key '${key.slice(0, 8)}****${key.slice(-4)}' does not have the required permissions`,
      );
    const idempotencyKey = method === "POST" ? headers.get("idempotency-key") : null;
    const [slot, request] = [`${key.split("_").slice(1, 3)} ${idempotencyKey}`, route + form];
    const saved = idempotencyKey ? this.#saved.get(slot) : undefined;
    if (saved?.request === request) return saved;
    try {
      if (saved) throw new BadCall("Keys for idempotent requests can only be used with the same parameters");
      if (headers.get("stripe-version") !== API_VERSION)
        throw new BadCall(`${route}: only ${API_VERSION} is spoken here`);
      if (method === "POST" && !headers.get("content-type")?.startsWith("application/x-www-form-urlencoded"))
        throw new BadCall(`${route}: the body must be a form`);
      const params = decodeForm(new URLSearchParams(form));
      const call = {
        account: this.account(key),
        origin: new URL(url).origin,
        route,
        params,
        refusesLocalUrls: this.refusesLocalUrls,
      };
      const reply = fails
        ? errorOf(500, "api_error", "An unknown error occurred")
        : { status: 200, body: JSON.stringify(answer(call)) };
      if (idempotencyKey) this.#saved.set(slot, { ...reply, request });
      return reply;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      if (error instanceof BadCall) this.faults.push(error);
      return errorOf(error.status, "invalid_request_error", error.message, error.code);
    }
  }
}
