import { redact, withoutSecret } from "../lib/redact.ts";
import { clip } from "../lib/words.ts";
import { AI_CALL } from "../protocol/ai-calls.ts";
import type { FakeAnswer, OutsideAnswer, OutsideRequest } from "../protocol/outside-calls.ts";
import { CheckedAi } from "./checked-ai.ts";
import { networkOf } from "./network.ts";

const MAX_DIFFERENT_CALLS = 100;
const MAX_CALL_CHARACTERS = 200;

/** Calls by method, host and path, each with how often it was made. */
export class CallList {
  /** It only grows. */
  total = 0;
  readonly #counts = new Map<string, number>();

  add(call: string): void {
    this.total++;
    const key = this.#counts.has(call) || this.#counts.size < MAX_DIFFERENT_CALLS ? call : "other calls";
    this.#counts.set(key, (this.#counts.get(key) ?? 0) + 1);
  }

  /** Empties it. */
  take(): string[] {
    const lines = [...this.#counts].map(([call, count]) => (count > 1 ? `${call} (${count} times)` : call));
    this.#counts.clear();
    return lines;
  }
}

/** A key may be a part of a path, and a webhook's whole address may be the secret. */
function pathWithout(secrets: string[], { pathname }: URL): string {
  const paths = secrets.flatMap((secret) => URL.parse(secret)?.pathname ?? []);
  const parts = withoutSecret(pathname, ...secrets, ...paths).split("/");
  return redact(parts.map((part) => (part && secrets.includes(part) ? "[redacted]" : part)).join("/"));
}

export interface OutsidePolicy {
  /** No call leaves the builder. */
  isClosed: boolean;
  /** The real ones, where the app's code has them. */
  secrets: string[];
  onSent(call: string): void;
}

/** Decides on each `fetch` that an app's server makes during one check, and lists them. */
export class OutsideCalls {
  /** Those that went to the network. */
  readonly sent = new CallList();
  /** Those that failed for want of a fake. */
  readonly unfaked = new CallList();
  /** The hosts that were called, and that the live app may not call. */
  readonly #unallowedHosts = new Set<string>();
  readonly ai = new CheckedAi(() => this.unfaked.add(AI_CALL));
  readonly network = networkOf((request) => this.answer(request));
  /** Gives nothing for a request that it has no fake for. */
  fake: ((request: OutsideRequest) => Promise<FakeAnswer | undefined>) | undefined;
  readonly #policy: OutsidePolicy;

  constructor(policy: OutsidePolicy) {
    this.#policy = policy;
  }

  async answer(request: OutsideRequest): Promise<OutsideAnswer> {
    const { isClosed, secrets, onSent } = this.#policy;
    const url = new URL(request.url);
    const place = clip(url.host + pathWithout(secrets, url), MAX_CALL_CHARACTERS);
    const call = `${request.method} ${place}`;
    if (!isClosed) {
      if (request.isAllowed) this.sent.add(call);
      if (request.isAllowed) onSent(call);
      return { send: true };
    }
    // A made-up secret stands for an address whose host is not known here.
    const isUnallowed = !request.isAllowed && url.host !== "made-up.test";
    if (isUnallowed && this.#unallowedHosts.size < MAX_DIFFERENT_CALLS) this.#unallowedHosts.add(url.host);
    const faked = await this.fake?.(request);
    if (faked) return faked;
    this.unfaked.add(call);
    const address = `${url.protocol}//${place}`;
    return {
      unfaked: `No check reaches another host, and ${call} was not faked. In a test, call app.fakeFetch("${address}", answer). In browse, add the step: fake ${address} ANSWER`,
    };
  }

  /** What to tell of the hosts that were called since the last time, and that a person has yet to allow. */
  takeHostNotes(): string[] {
    const hosts = [...this.#unallowedHosts];
    this.#unallowedHosts.clear();
    return hosts.map(
      (host) => `Preview and the live app cannot call ${host} until a person adds it to the allowed hosts`,
    );
  }
}
