import * as z from "zod";
import { readCapped } from "../http/streams.ts";
import { clock } from "../lib/clock.ts";
import { jsonIn } from "../lib/json-in.ts";
import { clip } from "../lib/words.ts";

/** Replies and events have this version's shapes, whichever the account is on. It is that of the `stripe` package's types. */
export const API_VERSION = "2026-12-16.endive";

const TIMEOUT_MS = 15_000;
const MAX_REPLY_BYTES = 4_000_000;
const PAGE_SIZE = 100;
const MAX_PAGES = 10;

/** Stripe quotes a part of a key that it refuses. */
const KEY = /\b(?:[sr]k_(?:test|live)|whsec)_[\w*]+/g;

const Refusal = z.object({ error: z.object({ message: z.string().default(""), code: z.string().nullish() }) });

/** Stripe has refused, or has not answered. Its message holds no key. */
export class StripeError extends Error {
  override name = "StripeError";
  /** It is 0 where there was no usable answer. */
  readonly status: number;
  readonly code: string | undefined;

  constructor(status: number, message: string, code?: string) {
    super(clip(message.replace(KEY, "[redacted]"), 400));
    this.status = status;
    this.code = code;
  }

  /** The request itself is at fault, so neither waiting nor another key would help. */
  get isFinal(): boolean {
    // Stripe's own client takes this code with a 400 for a 429.
    return (this.status === 400 || this.status === 402) && this.code !== "rate_limit" && !this.isUnknown;
  }

  /** The key's account has no such object. */
  get isUnknown(): boolean {
    return this.status === 404 || this.code === "resource_missing";
  }
}

/** For `catch`: gives Stripe's failure, and throws any other. */
export function stripeErrorOf(error: unknown): StripeError {
  if (error instanceof StripeError) return error;
  throw error;
}

/** Stripe's form encoding, as in `line_items[0][quantity]=2`. */
function* pairsOf(name: string, value: unknown): Generator<[string, string]> {
  if (value === undefined) return;
  if (typeof value !== "object" || value === null) return yield [name, String(value ?? "")];
  for (const [key, member] of Object.entries(value)) yield* pairsOf(name ? `${name}[${key}]` : key, member);
}

/** One account's API. The `stripe` package is too large for the Worker, so callers hold their parameters to its types. */
export class StripeApi {
  readonly #origin: string;
  readonly #key: string;

  constructor(origin: string, key: string) {
    this.#origin = origin;
    this.#key = key;
  }

  async call<Schema extends z.ZodType>(
    route: `${"GET" | "POST" | "DELETE"} /v1/${string}`,
    params: object,
    reply: Schema,
    idempotencyKey?: string,
  ): Promise<z.output<Schema>> {
    const [method, path] = route.split(" ");
    const form = new URLSearchParams([...pairsOf("", params)]);
    const headers = new Headers({ authorization: `Bearer ${this.#key}`, "stripe-version": API_VERSION });
    if (idempotencyKey) headers.set("idempotency-key", idempotencyKey);
    const { status, body } = await fetch(
      this.#origin + path + (method === "POST" || form.size === 0 ? "" : `?${form}`),
      {
        method,
        headers,
        body: method === "POST" ? form : undefined,
        redirect: "manual",
        signal: clock.timeout(TIMEOUT_MS),
      },
    )
      .then(async (response) => ({
        status: response.status,
        body: jsonIn(new TextDecoder().decode(await readCapped(response, MAX_REPLY_BYTES, "Stripe's reply"))),
      }))
      .catch(() => Promise.reject(new StripeError(0, "Stripe did not answer")));
    if (status === 401)
      throw new StripeError(status, "Stripe does not know this key. It may have been rolled or deleted");
    if (status !== 200) {
      const error = Refusal.safeParse(body).data?.error;
      if (!error) throw new StripeError(0, `Stripe answered with the status ${status}`);
      throw new StripeError(status, `Stripe says: ${error.message}`, error.code ?? undefined);
    }
    const parsed = reply.safeParse(body);
    if (parsed.success) return parsed.data;
    throw new StripeError(
      0,
      `Stripe's reply to ${route} has an unknown shape at ${parsed.error.issues[0]?.path.join(".")}`,
    );
  }

  /** The newest 1,000 at most, oldest first. */
  async list<Item extends { id: string }>(
    path: `/v1/${string}`,
    params: object,
    item: z.ZodType<Item>,
  ): Promise<{ items: Item[]; isWhole: boolean }> {
    const Page = z.object({ data: z.array(item), has_more: z.boolean() });
    const items: Item[] = [];
    let isWhole = false;
    for (let pages = 0; pages < MAX_PAGES && !isWhole; pages++) {
      const page = await this.call(
        `GET ${path}`,
        { ...params, limit: PAGE_SIZE, starting_after: items.at(-1)?.id },
        Page,
      );
      items.push(...page.data);
      isWhole = !page.has_more;
    }
    return { items: items.reverse(), isWhole };
  }
}

/** An id goes into a path. */
export const Id = z.string().regex(/^\w{1,255}$/);
export const WithId = z.object({ id: Id });
