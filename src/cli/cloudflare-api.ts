import * as z from "zod";
import { withoutSecret } from "../lib/redact.ts";
import { messageOf } from "../protocol/errors.ts";
import type { Credentials } from "./wrangler.ts";

const ANSWER_MS = 30_000;

const Reply = z.object({
  success: z.boolean(),
  errors: z.array(z.object({ code: z.number(), message: z.string() })).nullish(),
  result: z.unknown().optional(),
  result_info: z.object({ total_pages: z.number().optional() }).nullish(),
});

/** A request that failed. Its message is fit to print. */
export class CloudflareError extends Error {}

export interface Operation {
  path: string;
  /** These words follow "Could not". */
  purpose: string;
  /** What a token needs for it, as the dashboard names that. */
  permission: string;
}

/** Cloudflare's REST API, for what wrangler has no safe command for. It can add things, and cannot change or delete any. */
export class CloudflareApi {
  readonly #credentials: Credentials;

  constructor(credentials: Credentials) {
    this.#credentials = credentials;
  }

  /** Every page of a list. */
  async list<Item>(operation: Operation, item: z.ZodType<Item>, query: Record<string, string> = {}): Promise<Item[]> {
    const items: Item[] = [];
    for (let page = 1; ; page++) {
      const search = new URLSearchParams(page === 1 ? query : { ...query, page: String(page) });
      const reply = await this.#send(operation, `?${search}`);
      const found = z.array(item).safeParse(reply.result).data;
      if (!found) throw this.#failure(operation, "Cloudflare's reply has an unknown form.");
      items.push(...found);
      if (page >= (reply.result_info?.total_pages ?? 1)) return items;
    }
  }

  async create(operation: Operation, body: object): Promise<void> {
    await this.#send(operation, "", { method: "POST", body: JSON.stringify(body) });
  }

  async #send(operation: Operation, search: string, init: RequestInit = {}) {
    const base =
      process.env.CLOUDFLARE_API_BASE_URL || process.env.CF_API_BASE_URL || "https://api.cloudflare.com/client/v4";
    const response = await fetch(base + operation.path + search, {
      ...init,
      headers: { ...this.#headers(), "content-type": "application/json" },
      redirect: "manual",
      signal: AbortSignal.timeout(ANSWER_MS),
    }).catch((error: Error) => {
      throw this.#failure(operation, `Cloudflare gave no answer: ${messageOf(error.cause ?? error)}.`);
    });
    const reply = Reply.safeParse(await response.json().catch(() => undefined)).data;
    if (reply?.success) return reply;
    const said = reply?.errors?.map(({ code, message }) => `${message} (error ${code})`).join("; ") || response.status;
    const isRefused = response.status === 401 || response.status === 403;
    throw this.#failure(operation, `Cloudflare answered: ${said}.${isRefused ? ` ${this.#advice(operation)}` : ""}`);
  }

  #headers(): Record<string, string> {
    const credentials = this.#credentials;
    return credentials.type === "api_key"
      ? { "x-auth-key": credentials.key, "x-auth-email": credentials.email }
      : { authorization: `Bearer ${credentials.token}` };
  }

  #advice({ permission }: Operation): string {
    return this.#credentials.type === "oauth"
      ? `wrangler's login may not do that. A token in CLOUDFLARE_API_TOKEN may, with the permission ${permission}.`
      : `The token needs the permission ${permission}.`;
  }

  #failure({ purpose }: Operation, reason: string): CloudflareError {
    const secret = this.#credentials.type === "api_key" ? this.#credentials.key : this.#credentials.token;
    return new CloudflareError(withoutSecret(`Could not ${purpose}. ${reason}`, secret));
  }
}
