import { LRUCache } from "lru-cache";
import pLimit, { type LimitFunction } from "p-limit";
import * as z from "zod";
import { clock } from "../lib/clock.ts";
import { sha256Hex } from "../lib/digest.ts";
import { Pace } from "../lib/pace.ts";
import { authDataOf } from "../protocol/app.ts";
import { ApiError, isApiError, parseInput } from "../protocol/errors.ts";
import { formatMegabytes } from "../protocol/limits.ts";
import type { Capsule, Receipt } from "./capsule.ts";
import { type ChannelHooks, Channels, isMembership } from "./channels/channels.ts";
import { frameFailure } from "./faults.ts";
import {
  type Client,
  type FrameId,
  type Subscription,
  Watches,
  type WatchListener,
  type WatchState,
} from "./watches.ts";

const MAX_FRAME_BYTES = 2_000_000;
const MAX_SUBSCRIPTIONS = 200;
const MAX_QUERY_ARGUMENT_CHARACTERS = 70_000;

/** A socket cannot be made to stop reading, so what waits for its turn is counted, and a call past these is refused. */
const MAX_WAITING_BYTES = { client: 16_000_000, app: 24_000_000 };
const WAITING_CALL_BYTES = 600;
/** Parsed JSON can take many times the memory of its text, so a longer call waits as text. */
const MAX_PARSED_CHARACTERS = 1000;

/** Estimates, for `Pace`. */
const CALL_MS = 1;
const CHARACTER_MS = 1 / 20_000;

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

type Frame = z.infer<typeof Frame>;

/** One client's calls that have yet to be answered. They queue apart, so that another's call waits for few of them. */
interface Calls {
  bytes: number;
  "mutation.run": LimitFunction;
  "action.run": LimitFunction;
}

/** Every visitor asks the same few questions, and a hash costs as much as an indexed read. */
const subscriptionIds = new LRUCache<string, string>({
  maxSize: 200_000,
  sizeCalculation: (_, asked) => asked.length + 100,
  memoMethod: (asked) => sha256Hex(asked).slice(0, 24),
});

function parseFrame(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw new ApiError("bad_request", "The message is not valid JSON");
  }
}

function refuse(client: Client, id: FrameId, error: unknown): void {
  client.send(JSON.stringify({ op: "error", id, ok: false, ...frameFailure(error) }));
}

function tooManyWaiting(): ApiError {
  const { client, app } = MAX_WAITING_BYTES;
  const limits = `${formatMegabytes(client)} from one page, and ${formatMegabytes(app)} in all`;
  return new ApiError(
    "rate_limited",
    `This call did not run: the calls that wait for a reply hold at most ${limits}. Await some before sending more`,
  );
}

/** What a host does for the server: it keeps what must outlast hibernation, and limits clients. */
export interface SocketHooks<C> extends WatchListener, ChannelHooks<C> {
  receipt(client: C, key: string): Receipt;
}

/** Answers a capsule's clients. It knows nothing of sockets. */
export class SocketServer<C extends Client = Client> {
  readonly watches: Watches;
  readonly #channels: Channels<C>;
  readonly #capsule: () => Capsule;
  readonly #hooks: SocketHooks<C> | undefined;
  readonly #calls = new WeakMap<C, Calls>();
  readonly #pace = new Pace();
  #waitingBytes = 0;

  constructor(capsule: () => Capsule, hooks?: SocketHooks<C>) {
    this.watches = new Watches(capsule, hooks);
    this.#channels = new Channels(capsule, this.watches, hooks);
    this.#capsule = capsule;
    this.#hooks = hooks;
  }

  greet(client: C, id?: FrameId): void {
    const auth = authDataOf(client.identity, this.#servedApp());
    client.send(JSON.stringify({ op: "auth.result", id, ok: true, auth }));
  }

  /** Never rejects: every failure is a frame. Not `async`, which would keep the parsed frame for as long as it waits. */
  receive(client: C, text: string): Promise<void> {
    let parsed: unknown;
    try {
      // One that is not far too long is read too, so that the refusal names the call that it ends.
      if (text.length <= 2 * MAX_FRAME_BYTES) parsed = parseFrame(text);
      if (this.#channels.takes(parsed)) return this.#channels.receive(client, parsed) ?? Promise.resolve();
      this.#hooks?.admit(client);
      const bytes = Buffer.byteLength(text);
      if (bytes > MAX_FRAME_BYTES)
        throw new ApiError(
          "too_large",
          "A message holds at most 2 MB, with all of a call's arguments. Send a file with storage.upload, and a long list in parts",
        );
      const frame = parseInput(Frame, parsed);
      const waiting = text.length > MAX_PARSED_CHARACTERS ? text : frame;
      return this.#inTurn(client, { op: frame.op, id: frame.id, bytes: bytes + WAITING_CALL_BYTES }, waiting);
    } catch (error) {
      refuse(client, z.object({ id }).safeParse(parsed).data?.id, error);
      return Promise.resolve();
    }
  }

  /** For a client whose socket has outlasted hibernation. */
  restore(client: C, subscription: Subscription, saved: ReadonlyMap<string, WatchState>): void {
    if (isMembership(subscription)) this.#channels.restore(client, subscription, saved);
    else this.watches.restore(client, subscription, saved);
  }

  /** For a client whose socket has not. Call it once the others are restored. */
  abandon(subscriptions: Subscription[]): void {
    for (const membership of subscriptions.filter(isMembership)) this.#channels.tellGone(membership);
  }

  /** Resolves once every client that has room for it has been sent all that it is due. */
  async settled(): Promise<void> {
    await this.watches.settled();
    this.#channels.flush();
  }

  disconnect(client: C): void {
    this.#channels.disconnect(client);
    for (const subscriptionId of this.watches.subscriptionsOf(client).keys())
      this.watches.leave(client, subscriptionId);
  }

  /** A page may connect before anything has been built. */
  #servedApp(): Capsule["app"] | undefined {
    try {
      return this.#capsule().app;
    } catch (error) {
      if (isApiError(error) && error.code === "not_found") return undefined;
      throw error;
    }
  }

  async #inTurn(client: C, call: Pick<Frame, "op" | "id"> & { bytes: number }, waiting: Frame | string): Promise<void> {
    const { op, id, bytes } = call;
    const calls = this.#calls.get(client) ?? { bytes: 0, "mutation.run": pLimit(1), "action.run": pLimit(11) };
    this.#calls.set(client, calls);
    const answer = () => this.#answer(client, typeof waiting === "string" ? Frame.parse(JSON.parse(waiting)) : waiting);
    // One client's flood leaves room for another's short call.
    const isOnlyCall = calls.bytes === 0 && typeof waiting !== "string";
    calls.bytes += bytes;
    this.#waitingBytes += bytes;
    try {
      if (calls.bytes > MAX_WAITING_BYTES.client || (this.#waitingBytes > MAX_WAITING_BYTES.app && !isOnlyCall))
        throw tooManyWaiting();
      if (op !== "mutation.run" && op !== "action.run") return await answer();
      await calls[op](async () => {
        // A client that does not read its replies gets no more of them.
        for (let backlog = client.backlog?.(0); backlog; backlog = client.backlog?.(0)) await backlog;
        if (calls[op].pendingCount > 0) await this.#pace.spend(CALL_MS + bytes * CHARACTER_MS);
        await answer();
      });
    } catch (error) {
      refuse(client, id, error);
    } finally {
      calls.bytes -= bytes;
      this.#waitingBytes -= bytes;
    }
  }

  async #answer(client: C, frame: Frame): Promise<void> {
    const reply = (op: string, fields = {}) => client.send(JSON.stringify({ op, id: frame.id, ok: true, ...fields }));
    if (frame.op === "auth.get") return this.greet(client, frame.id);
    if (frame.op === "query.unsubscribe") {
      this.watches.leave(client, frame.subscriptionId);
      await this.#hooks?.unsubscribed(client, frame.subscriptionId);
      return reply("query.unsubscribed");
    }
    if (client.isOutdated) throw new ApiError("unauthorized", "The session has changed");
    const { name, args } = frame;
    const { identity, address } = client;
    if (frame.op === "action.run")
      return reply("action.result", { result: await this.#capsule().action(name, args, identity, address) });
    if (frame.op === "mutation.run") {
      const receipt = frame.key === undefined ? undefined : this.#hooks?.receipt(client, frame.key);
      return reply("mutation.result", {
        result: await this.#capsule().mutation(name, args, identity, receipt, address),
      });
    }

    const asked = JSON.stringify([name, args]);
    if (asked.length > MAX_QUERY_ARGUMENT_CHARACTERS) {
      throw new ApiError(
        "too_large",
        `A query's arguments hold at most ${MAX_QUERY_ARGUMENT_CHARACTERS} characters as JSON. Pass an id, and read the rest on the server`,
      );
    }
    if (this.watches.subscriptionsOf(client).size >= MAX_SUBSCRIPTIONS) {
      throw new ApiError(
        "limit_reached",
        `One page has at most ${MAX_SUBSCRIPTIONS} live queries. In place of a useQuery in each row of a list, have one query return them all`,
      );
    }
    this.#capsule().admit("query", name, client.identity);
    const subscription = { subscriptionId: subscriptionIds.memo(asked), name, args };
    await this.watches.subscribe(client, subscription, frame.id);
    if (!this.#hooks) return;
    // The result goes out first. An object does not hibernate while it handles a message.
    await clock.wait(0);
    if (this.watches.subscriptionsOf(client).has(subscription.subscriptionId))
      await this.#hooks.subscribed(client, subscription);
  }
}
