import pLimit from "p-limit";
import { clock } from "../../lib/clock.ts";
import { isLoopback } from "../../lib/sites.ts";
import { modeOfKey, type WebhookInfo } from "../../protocol/payments.ts";
import { storedValue } from "../../storage/values.ts";
import { StripeApi, stripeErrorOf } from "../../stripe/api.ts";
import { type Endpoint, registerEndpoint, removeEndpoints } from "../../stripe/events.ts";
import type { HostedApp } from "../hosted-app.ts";
import { closeSessions, endTestSubscriptions } from "./keys.ts";

export const WEBHOOK_PATH = "/__lakebed/stripe";

const RETRY_MINUTES = [1, 5, 30, 360];
const LOCAL = "The builder is at a local address, which Stripe cannot reach";

/** What was last asked of Stripe, and what came of it. The key is kept so that its endpoint can be removed. */
interface Registration {
  format: 1;
  key: string;
  url: string;
  endpoint?: Endpoint;
  info: WebhookInfo;
  failures: number;
  retryAt?: number;
}

const stored = storedValue<Registration>("stripe webhook");

/** Keeps one endpoint at Stripe for a live app, whatever becomes of its key and its address. */
export class Webhook {
  readonly #app: HostedApp;
  readonly #oneAtATime = pLimit(1);
  #current: Registration | undefined;

  constructor(app: HostedApp) {
    this.#app = app;
  }

  async load(): Promise<void> {
    this.#current = await stored.get(this.#app.sql);
  }

  get secret(): string | undefined {
    return this.#current?.endpoint?.secret;
  }

  get info(): WebhookInfo {
    return this.#current?.info ?? { state: "waiting" };
  }

  /** It is under the builder's own address, which outlasts a rename and every domain. */
  get #wanted(): { key: string; url: string } | undefined {
    const key = this.#app.connections.payments?.key;
    const root = this.#app.addresses.publicFramedUrl;
    return key && root ? { key, url: root + WEBHOOK_PATH.slice(1) } : undefined;
  }

  get dueAt(): number | undefined {
    const [wanted, current] = [this.#wanted, this.#current];
    return wanted?.key === current?.key && wanted?.url === current?.url ? current?.retryAt : 0;
  }

  /** With `anyway`, it also mends an endpoint that someone has changed or deleted at Stripe. */
  update({ anyway = false } = {}): Promise<void> {
    return this.#oneAtATime(async () => {
      if (!anyway && (this.dueAt ?? Number.POSITIVE_INFINITY) > clock.now()) return;
      const wanted = this.#wanted;
      if (wanted?.key !== this.#current?.key) await this.#changeKey(wanted?.key);
      if (!wanted) return;
      const registration = await this.#register(wanted.key, wanted.url);
      await stored.set(this.#app.sql, registration);
      this.#current = registration;
    });
  }

  /** For an app that is being deleted. */
  remove(): Promise<void> {
    return this.#oneAtATime(() => this.#remove());
  }

  /** It is done again after a crash, since the registration is the last to change. */
  async #changeKey(key: string | undefined): Promise<void> {
    const { payments } = this.#app;
    await this.#remove(key);
    if (key && modeOfKey(key) === "live") await endTestSubscriptions(payments.desk.book);
    if (key) await payments.poller.hurry();
    payments.changed();
  }

  /** The key may have been revoked. The next key of the same account then removes what is left. */
  async #remove(nextKey?: string): Promise<void> {
    const { sql, settings, keys, payments } = this.#app;
    if (!this.#current) return;
    await closeSessions(payments.desk.book, settings.STRIPE_API_ORIGIN, this.#current.key, nextKey);
    await removeEndpoints(new StripeApi(settings.STRIPE_API_ORIGIN, this.#current.key), keys.id).catch(stripeErrorOf);
    await stored.delete(sql);
    this.#current = undefined;
  }

  async #register(key: string, url: string): Promise<Registration> {
    const { settings, keys } = this.#app;
    const { endpoint, failures = 0 } = this.#current ?? {};
    const base = { format: 1, key, url, endpoint, failures: 0 } as const;
    const unreachable: Registration = { ...base, info: { state: "unreachable", reason: LOCAL } };
    if (isLoopback(url) && !isLoopback(settings.STRIPE_API_ORIGIN)) return unreachable;
    try {
      const api = new StripeApi(settings.STRIPE_API_ORIGIN, key);
      return {
        ...base,
        endpoint: await registerEndpoint(api, keys.id, url, endpoint),
        info: { state: "registered", url },
      };
    } catch (thrown) {
      const error = stripeErrorOf(thrown);
      if (error.isFinal && isLoopback(url)) return unreachable;
      const minutes = RETRY_MINUTES[Math.min(failures, RETRY_MINUTES.length - 1)] ?? 0;
      const info = { state: "failed", reason: error.message } as const;
      return { ...base, info, failures: failures + 1, retryAt: clock.now() + minutes * 60_000 };
    }
  }
}
