import { clock, msSince } from "../lib/clock.ts";
import type { Socket, SocketPool } from "./ports.ts";

// A client need not acknowledge anything, so all that is known of it is whether the network takes what it is sent. The
// runtime queues without a bound, and has no event for a queue that drains.

/** A socket with this much unsent gets no further result until it has less. */
const WINDOW_BYTES = 256_000;
/** A reply is never held back, so a socket is closed once this much has followed its window. One long reply counts for less. */
const MAX_BYTES_PAST_WINDOW = 4_000_000;
const MAX_COUNTED_BYTES = 100_000;

/** With this much unsent for the app, only a short frame is sent, and only to a socket that has none unsent. */
const MAX_APP_BYTES = 32_000_000;
const SHORT_BYTES = 4000;
/** A closed socket keeps what it has not sent for as long as its client stays. With this much, the app starts anew. */
const MAX_STALLED_BYTES = 24_000_000;

/** A socket is closed when it holds something up, and the network has taken no frame of it for this long. */
const STALL_MS = 20_000;

const FIRST_LOOK_MS = 2;
const LAST_LOOK_MS = 250;

interface Flow {
  /** As last seen, and what has been sent since. */
  bytes: number;
  movedAt: number;
  pastWindow: number;
}

/** Bounds what an app's sockets have yet to send. */
export class Outflow {
  readonly #pool: Pick<SocketPool, "reset">;
  readonly #fellBehind: (socket: Socket) => void;
  readonly #flows = new Map<Socket, Flow>();
  /** Longest first. */
  readonly #waiting = new Map<Socket, { room: PromiseWithResolvers<void>; length: number }>();
  #bytes = 0;
  #isLooking = false;

  /** `fellBehind` closes a socket, unless it is closed already. */
  constructor(pool: Pick<SocketPool, "reset">, fellBehind: (socket: Socket) => void) {
    this.#pool = pool;
    this.#fellBehind = fellBehind;
  }

  send(socket: Socket, frame: string): void {
    const flow = this.#look(socket) ?? { bytes: 0, movedAt: clock.now(), pastWindow: 0 };
    flow.pastWindow = flow.bytes < WINDOW_BYTES ? 0 : flow.pastWindow + Math.min(frame.length, MAX_COUNTED_BYTES);
    if (flow.pastWindow > MAX_BYTES_PAST_WINDOW) {
      this.#fellBehind(socket);
      return;
    }
    socket.send(frame);
    const bytes = socket.bufferedAmount;
    this.#bytes += bytes - flow.bytes;
    flow.bytes = bytes;
    this.#flows.set(socket, flow);
  }

  /** Nothing while a socket has room for a frame of this length. Otherwise, what resolves once it may have. */
  backlog(socket: Socket, length: number): Promise<void> | undefined {
    this.#look(socket);
    if (this.#hasRoom(socket, length)) return undefined;
    const { room = Promise.withResolvers<void>(), length: shortest = length } = this.#waiting.get(socket) ?? {};
    this.#waiting.set(socket, { room, length: Math.min(length, shortest) });
    if (!this.#isLooking) void this.#lookWhileAnyWaits();
    return room.promise;
  }

  /** For a socket whose client has gone, which frees all that it held. */
  closed(socket: Socket): void {
    this.#bytes -= this.#flows.get(socket)?.bytes ?? 0;
    this.#flows.delete(socket);
  }

  /** What is sent to a closed socket is dropped, so it always has. */
  #hasRoom(socket: Socket, length: number): boolean {
    const bytes = this.#flows.get(socket)?.bytes ?? 0;
    const fits = this.#bytes < MAX_APP_BYTES ? bytes < WINDOW_BYTES : bytes === 0 && length <= SHORT_BYTES;
    return fits || socket.readyState !== WebSocket.OPEN;
  }

  /** Brings a socket's flow up to date. One with nothing unsent has none. */
  #look(socket: Socket): Flow | undefined {
    const flow = this.#flows.get(socket);
    if (!flow) return undefined;
    // Once its client has gone, a socket still reports what it held.
    const bytes = socket.readyState === WebSocket.CLOSED ? 0 : socket.bufferedAmount;
    if (bytes < flow.bytes) flow.movedAt = clock.now();
    this.#bytes += bytes - flow.bytes;
    flow.bytes = bytes;
    if (bytes > 0) return flow;
    this.#flows.delete(socket);
    return undefined;
  }

  async #lookWhileAnyWaits(): Promise<void> {
    this.#isLooking = true;
    for (let ms = FIRST_LOOK_MS; this.#waiting.size > 0; ) {
      await clock.wait(ms);
      this.#closeStalled();
      ms = this.#resume() ? FIRST_LOOK_MS : Math.min(2 * ms, LAST_LOOK_MS);
    }
    this.#isLooking = false;
  }

  #closeStalled(): void {
    for (const socket of this.#flows.keys()) this.#look(socket);
    const isFull = this.#bytes >= MAX_APP_BYTES;
    let stalledBytes = 0;
    for (const [socket, { bytes, movedAt }] of this.#flows) {
      if (msSince(movedAt) < STALL_MS) continue;
      stalledBytes += bytes;
      if (isFull || this.#waiting.has(socket)) this.#fellBehind(socket);
    }
    if (isFull && stalledBytes >= MAX_STALLED_BYTES)
      this.#pool.reset("Clients that stopped reading hold too much memory");
  }

  /** Says whether any socket has room again. */
  #resume(): boolean {
    const { size } = this.#waiting;
    for (const [socket, { room, length }] of this.#waiting) {
      if (!this.#hasRoom(socket, length)) continue;
      this.#waiting.delete(socket);
      room.resolve();
    }
    return this.#waiting.size < size;
  }
}
