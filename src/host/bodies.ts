import { readCapped } from "../http/streams.ts";
import { clock, msSince } from "../lib/clock.ts";
import { holdMemory, type Lease, MIB } from "../lib/memory.ts";
import { ApiError } from "../protocol/errors.ts";
import { addressOf, shareOf } from "./rate.ts";

const MAX_HELD_BYTES = 12 * MIB;
/** So that large bodies never hold up a form or a webhook. */
const FREE_BYTES = 16_384;
const MAX_WAIT_MS = 60_000;
const POLL_MS = 25;

interface Held {
  address: string;
  bytes: number;
}

const isOver = (group: Held[], held: Held, maxBytes: number) =>
  group[0] !== held &&
  group.reduce((largest, next) => (next.bytes > largest.bytes ? next : largest)) !== held &&
  group.reduce((sum, { bytes }) => sum + bytes, 0) > maxBytes;

/**
 * The bodies of an app's requests, from their first byte to their answer. When they hold too much, all but the oldest and
 * the largest stop being read, which slows their senders and loses nothing.
 */
export class Bodies {
  /** Oldest first. */
  readonly #held = new Set<Held>();

  /** As `readCapped`. The bytes count until `use` has ended. */
  async read<T>(request: Request, maxBytes: number, what: string, use: (bytes: Uint8Array) => Promise<T>): Promise<T> {
    const held = { address: addressOf(request), bytes: 0 };
    let lease: Lease | undefined;
    try {
      const bytes = await readCapped(request, maxBytes, what, async (size) => {
        if (size <= FREE_BYTES) return;
        held.bytes = size;
        this.#held.add(held);
        lease ??= holdMemory(0);
        lease.resize(2 * size);
        await this.#waitForRoom(held);
      });
      return await use(bytes);
    } finally {
      this.#held.delete(held);
      lease?.release();
    }
  }

  async #waitForRoom(held: Held): Promise<void> {
    for (const since = clock.now(); this.#mustWait(held); await clock.wait(POLL_MS)) {
      if (msSince(since) > MAX_WAIT_MS)
        throw new ApiError("busy", "This app is taking in too many large requests. Try again in a moment");
    }
  }

  #mustWait(held: Held): boolean {
    const all = [...this.#held];
    const own = all.filter(({ address }) => address === held.address);
    return isOver(all, held, MAX_HELD_BYTES) || isOver(own, held, shareOf(MAX_HELD_BYTES));
  }
}
