import { LRUCache } from "lru-cache";
import * as z from "zod";
import { clock } from "../lib/clock.ts";
import { sha256Hex } from "../lib/digest.ts";
import { authDataOf } from "../protocol/app.ts";
import { ApiError, parseInput } from "../protocol/errors.ts";
import type { Capsule, Receipt } from "./capsule.ts";
import { frameFailure } from "./faults.ts";
import { type Client, type FrameId, type Subscription, Watches } from "./watches.ts";

const MAX_FRAME_BYTES = 2_000_000;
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

/** What a host does for the server: it keeps what must outlast hibernation, and limits clients. */
export interface SocketHooks<C> {
  /** Throws to refuse a client's message. */
  admit(client: C): void;
  subscribed(client: C, subscription: Subscription): Promise<void>;
  unsubscribed(client: C, subscriptionId: string): Promise<void>;
  receipt(client: C, key: string): Receipt;
  /** Rows or tables may have changed. */
  dataChanged(): void;
}

/** Answers a capsule's clients. It knows nothing of sockets. */
export class SocketServer<C extends Client = Client> {
  readonly watches: Watches;
  readonly #capsule: () => Capsule;
  readonly #hooks: SocketHooks<C> | undefined;

  constructor(capsule: () => Capsule, hooks?: SocketHooks<C>) {
    this.watches = new Watches(capsule, hooks?.dataChanged);
    this.#capsule = capsule;
    this.#hooks = hooks;
  }

  greet(client: C, id?: FrameId): void {
    client.send(JSON.stringify({ op: "auth.result", id, ok: true, auth: authDataOf(client.identity) }));
  }

  /** Never rejects: every failure is a frame. */
  async receive(client: C, text: string): Promise<void> {
    let parsed: unknown;
    try {
      // One that is not far too long is read too, so that the refusal names the call that it ends.
      if (text.length <= 2 * MAX_FRAME_BYTES) parsed = parseFrame(text);
      this.#hooks?.admit(client);
      if (Buffer.byteLength(text) > MAX_FRAME_BYTES)
        throw new ApiError(
          "too_large",
          "A message holds at most 2 MB, with all of a call's arguments. Send a file with storage.upload, and a long list in parts",
        );
      await this.#answer(client, parseInput(Frame, parsed));
    } catch (error) {
      const frameId = z.object({ id }).safeParse(parsed).data?.id;
      client.send(JSON.stringify({ op: "error", id: frameId, ok: false, ...frameFailure(error) }));
    }
  }

  disconnect(client: C): void {
    for (const subscriptionId of this.watches.idsOf(client)) this.watches.leave(client, subscriptionId);
  }

  async #answer(client: C, frame: z.infer<typeof Frame>): Promise<void> {
    const reply = (op: string, fields = {}) => client.send(JSON.stringify({ op, id: frame.id, ok: true, ...fields }));
    if (frame.op === "auth.get") return this.greet(client, frame.id);
    if (frame.op === "query.unsubscribe") {
      this.watches.leave(client, frame.subscriptionId);
      await this.#hooks?.unsubscribed(client, frame.subscriptionId);
      return reply("query.unsubscribed");
    }
    const { name, args } = frame;
    if (frame.op === "action.run")
      return reply("action.result", { result: await this.#capsule().action(name, args, client.identity) });
    if (frame.op === "mutation.run") {
      const receipt = frame.key === undefined ? undefined : this.#hooks?.receipt(client, frame.key);
      return reply("mutation.result", { result: await this.#capsule().mutation(name, args, client.identity, receipt) });
    }

    const asked = JSON.stringify([name, args]);
    if (asked.length > MAX_QUERY_ARGUMENT_CHARACTERS) {
      throw new ApiError(
        "too_large",
        `A query's arguments hold at most ${MAX_QUERY_ARGUMENT_CHARACTERS} characters as JSON. Pass an id, and read the rest on the server`,
      );
    }
    if (this.watches.idsOf(client).length >= MAX_SUBSCRIPTIONS) {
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
    if (this.watches.idsOf(client).includes(subscription.subscriptionId))
      await this.#hooks.subscribed(client, subscription);
  }
}
