import * as z from "zod";
import { authDataOf, type Identity } from "../protocol/app.ts";
import { sha256Hex } from "../protocol/digest.ts";
import { ApiError, messageOf, parseInput } from "../protocol/errors.ts";
import type { Capsule, Receipt } from "./capsule.ts";
import type { Change, Reads } from "./changes.ts";

const MAX_FRAME_CHARACTERS = 2_000_000;
const MAX_SUBSCRIPTIONS = 200;
const MAX_QUERY_ARGUMENT_CHARACTERS = 70_000;

const id = z.union([z.number(), z.string().max(100)]).optional();
const call = { id, name: z.string(), args: z.array(z.unknown()).default([]) };

/** Lakebed's protocol. `key` is this host's addition: a mutation that is sent again with it does not run again. */
const Frame = z.discriminatedUnion("op", [
  z.object({ op: z.literal("auth.get"), id }),
  z.object({ op: z.literal("query.subscribe"), ...call }),
  z.object({ op: z.literal("query.unsubscribe"), id, subscriptionId: z.string() }),
  z.object({ op: z.literal("mutation.run"), ...call, key: z.string().max(100).optional() }),
  z.object({ op: z.literal("action.run"), ...call }),
]);
type FrameId = z.infer<typeof id>;

export interface Client {
  readonly identity: Identity;
  send(frame: string): void;
}

export interface Subscription {
  subscriptionId: string;
  name: string;
  args: unknown[];
}

/** What a host does for the server: it keeps what must outlast hibernation, and limits clients. */
export interface LiveHost<C> {
  /** Throws to refuse a client's message. */
  admit(client: C): void;
  subscribed(client: C, subscription: Subscription): Promise<void>;
  unsubscribed(client: C, subscriptionId: string): Promise<void>;
  receipt(client: C, key: string): Receipt;
}

/** One query as one user sees it, shared by all of that user's tabs. */
interface Watch<C> extends Subscription {
  identity: Identity;
  clients: Set<C>;
  /** Clients that have yet to get their first result. */
  asking: { client: C; id: FrameId }[];
  /** Unknown after a wake, and then any write reruns it. */
  reads?: Reads;
  lastSent?: string;
  stale: boolean;
  /** What was written during the current run. */
  missed: Change[];
  running?: Promise<void>;
}

/** Answers a capsule's clients and keeps their queries current. It knows nothing of sockets. */
export class LiveServer<C extends Client = Client> {
  readonly #capsule: () => Capsule;
  readonly #host: LiveHost<C> | undefined;
  readonly #watches = new Map<string, Watch<C>>();
  readonly #byClient = new Map<C, Map<string, Watch<C>>>();

  constructor(capsule: () => Capsule, host?: LiveHost<C>) {
    this.#capsule = capsule;
    this.#host = host;
  }

  greet(client: C, id?: FrameId): void {
    client.send(JSON.stringify({ op: "auth.result", id, ok: true, auth: authDataOf(client.identity) }));
  }

  /** Never rejects: every failure is a frame. */
  async receive(client: C, text: string): Promise<void> {
    let frameId: FrameId;
    try {
      if (text.length > MAX_FRAME_CHARACTERS) throw new ApiError("too_large", "A message holds at most 2 MB");
      const parsed: unknown = JSON.parse(text);
      frameId = z.object({ id }).safeParse(parsed).data?.id;
      this.#host?.admit(client);
      await this.#answer(client, parseInput(Frame, parsed));
    } catch (error) {
      client.send(JSON.stringify({ op: "error", id: frameId, ok: false, error: messageOf(error) }));
    }
  }

  /** Takes up a subscription from before a hibernation, whose client already has its result. */
  restore(client: C, subscription: Subscription): void {
    this.#join(client, subscription);
  }

  disconnect(client: C): void {
    for (const subscriptionId of this.#byClient.get(client)?.keys() ?? []) this.#leave(client, subscriptionId);
    this.#byClient.delete(client);
  }

  /** Reruns the queries that these changes can affect, or all of them. */
  invalidate(changes?: readonly Change[]): void {
    for (const watch of this.#watches.values()) {
      if (changes && watch.running) watch.missed.push(...changes);
      else if (!changes || (watch.reads?.affectedBy(changes) ?? true)) void this.#refresh(watch);
    }
  }

  /** Resolves once every subscriber has the current result. */
  async settled(): Promise<void> {
    await Promise.all([...this.#watches.values()].map(({ running }) => running));
  }

  async #answer(client: C, frame: z.infer<typeof Frame>): Promise<void> {
    const reply = (op: string, fields = {}) => client.send(JSON.stringify({ op, id: frame.id, ok: true, ...fields }));
    if (frame.op === "auth.get") return this.greet(client, frame.id);
    if (frame.op === "query.unsubscribe") {
      this.#leave(client, frame.subscriptionId);
      await this.#host?.unsubscribed(client, frame.subscriptionId);
      return reply("query.unsubscribed");
    }
    const { name, args } = frame;
    if (frame.op === "action.run")
      return reply("action.result", { result: await this.#capsule().action(name, args, client.identity) });
    if (frame.op === "mutation.run") {
      const receipt = frame.key === undefined ? undefined : this.#host?.receipt(client, frame.key);
      return reply("mutation.result", { result: await this.#capsule().mutation(name, args, client.identity, receipt) });
    }

    const asked = JSON.stringify([name, args]);
    if (asked.length > MAX_QUERY_ARGUMENT_CHARACTERS) {
      throw new ApiError("too_large", `A query's arguments hold at most ${MAX_QUERY_ARGUMENT_CHARACTERS} characters`);
    }
    if ((this.#byClient.get(client)?.size ?? 0) >= MAX_SUBSCRIPTIONS) {
      throw new ApiError("limit_reached", `One page has at most ${MAX_SUBSCRIPTIONS} live queries`);
    }
    this.#capsule().admit("query", name, client.identity);
    const subscription = { subscriptionId: sha256Hex(asked).slice(0, 24), name, args };
    const watch = this.#join(client, subscription);
    watch.asking.push({ client, id: frame.id });
    await Promise.all([this.#refresh(watch), this.#host?.subscribed(client, subscription)]);
  }

  #join(client: C, subscription: Subscription): Watch<C> {
    const key = keyOf(client, subscription.subscriptionId);
    const watch = this.#watches.get(key) ?? {
      ...subscription,
      identity: client.identity,
      clients: new Set(),
      asking: [],
      missed: [],
      stale: false,
    };
    this.#watches.set(key, watch);
    watch.clients.add(client);
    this.#byClient.set(client, (this.#byClient.get(client) ?? new Map()).set(subscription.subscriptionId, watch));
    return watch;
  }

  #leave(client: C, subscriptionId: string): void {
    const watch = this.#byClient.get(client)?.get(subscriptionId);
    this.#byClient.get(client)?.delete(subscriptionId);
    watch?.clients.delete(client);
    if (watch?.clients.size === 0) this.#watches.delete(keyOf(client, subscriptionId));
  }

  #refresh(watch: Watch<C>): Promise<void> {
    watch.stale = true;
    watch.running ??= this.#runUntilCurrent(watch);
    return watch.running;
  }

  async #runUntilCurrent(watch: Watch<C>): Promise<void> {
    do {
      watch.stale = false;
      watch.missed = [];
      const asking = watch.asking.splice(0);
      const observed = await this.#capsule()
        .observe(watch.name, watch.args, watch.identity)
        .catch((error: unknown) => ({ error, reads: undefined }));
      watch.reads = observed.reads;
      if (watch.missed.length > 0 && (observed.reads?.affectedBy(watch.missed) ?? true)) watch.stale = true;

      const { name, args, subscriptionId } = watch;
      const outcome =
        "error" in observed
          ? { op: "query.error", error: messageOf(observed.error) }
          : { op: "query.result", data: observed.value ?? null };
      const pushed = { ...outcome, name, args, subscriptionId };
      for (const { client, id } of asking) client.send(JSON.stringify({ ...pushed, id, ok: !("error" in observed) }));
      const frame = JSON.stringify(pushed);
      const digest = sha256Hex(frame);
      if (digest !== watch.lastSent) {
        const answered = new Set([...asking, ...watch.asking].map(({ client }) => client));
        for (const client of watch.clients) if (!answered.has(client)) client.send(frame);
      }
      watch.lastSent = digest;
    } while (watch.stale && watch.clients.size + watch.asking.length > 0);
    watch.running = undefined;
  }
}

const keyOf = ({ identity }: Client, subscriptionId: string) => `${subscriptionId}${JSON.stringify(identity)}`;
