// What the host holds for guests outside their engines: requests that have no answer yet, and fetched bodies on their way in.
import { clock } from "../lib/clock.ts";
import { holdMemory, type Lease, MIB } from "../lib/memory.ts";

/** Past this, a request is refused. It lets a call start its 1,000 writes at once, each with a value of the largest size. */
const REQUESTS = { call: 64 * MIB, all: 64 * MIB };
/** Past these, bodies are read one at a time. */
const BODIES = { call: 8 * MIB, all: 16 * MIB };
/** A call that holds less is held up by no other. */
const SMALL_BYTES = 64 * 1024;
const POLL_MS = 25;

// For the whole isolate. A call's object may be reset, so its account expires.
const accounts = new Set<Transit>();
let total = 0;
let lease: { held: Lease; mebibytes: number } | undefined;
/** The body that is read on when all others wait. Without one, half-read bodies could fill the room for good. */
let first: { transit: Transit; id: number } | undefined;

function add(bytes: number): void {
  total += bytes;
  const mebibytes = Math.floor(total / MIB);
  if (mebibytes === (lease?.mebibytes ?? 0)) return;
  lease = { held: lease?.held ?? holdMemory(0), mebibytes };
  lease.held.resize(mebibytes * MIB);
}

/** One call's account, by the ids of its requests. */
export class Transit {
  readonly #expiresAt: number;
  readonly #parts = new Map<number, number>();
  #bytes = 0;
  #isClosed = false;

  constructor(timeoutMs: number) {
    this.#expiresAt = clock.now() + timeoutMs;
  }

  holdRequest(id: number, bytes: number): void {
    if (!this.#fits(bytes, REQUESTS))
      throw new RangeError("The pending requests hold too much at once. Await some of them before starting more");
    this.#hold(id, bytes);
  }

  /** The same chunks, read no faster than there is room for them. */
  async *paced(id: number, body: AsyncIterable<Uint8Array>): AsyncIterable<Uint8Array> {
    for await (const chunk of body) {
      while (!this.#isClosed && !this.#fits(chunk.length, BODIES)) {
        first ??= { transit: this, id };
        if (first.transit === this && first.id === id) break;
        await clock.wait(POLL_MS);
      }
      this.#hold(id, chunk.length);
      yield chunk;
    }
  }

  release(id: number): void {
    const bytes = this.#parts.get(id) ?? 0;
    this.#parts.delete(id);
    this.#bytes -= bytes;
    add(-bytes);
    if (first?.transit === this && first.id === id) first = undefined;
  }

  close(): void {
    this.#isClosed = true;
    for (const id of this.#parts.keys()) this.release(id);
    accounts.delete(this);
  }

  #hold(id: number, bytes: number): void {
    if (this.#isClosed) return;
    accounts.add(this);
    this.#parts.set(id, (this.#parts.get(id) ?? 0) + bytes);
    this.#bytes += bytes;
    add(bytes);
  }

  #fits(bytes: number, most: typeof BODIES): boolean {
    if (this.#bytes + bytes <= SMALL_BYTES) return true;
    for (const other of accounts) if (clock.now() > other.#expiresAt) other.close();
    return this.#bytes + bytes <= most.call && total + bytes <= most.all;
  }
}
