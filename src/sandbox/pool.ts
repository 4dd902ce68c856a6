import { clock, msSince } from "../lib/clock.ts";
import { holdMemory, keepCache, type Lease, MIB } from "../lib/memory.ts";
import { Engine, type Landlord } from "./engine.ts";
import { sandboxBusy } from "./errors.ts";
import { Guest } from "./guest.ts";

/** All engines together. There is one, and beside it those that are retired and whose guests have yet to finish. */
const MAX_BYTES = 60 * MIB;
/** A new engine starts only when this much is left for it. */
const NEW_ENGINE_BYTES = 12 * MIB;
/** For this long a retired engine still takes guests, since a new one beside it would leave them less room. */
const HANDOVER_MS = 10_000;
/** Wasm memory never shrinks. So an engine that has grown past this is retired once it is mostly empty. */
const LARGE_BYTES = 20 * MIB;

/** What a guest is taken to need, until it holds more. */
const GUEST_ESTIMATE = 0.3 * MIB;
/** While held guests have more than this, a share that has a guest gets no other. The rest is for newcomers and for growth. */
const SHARED_BYTES = 24 * MIB;
/** Past this, a newcomer takes the place of a guest of the largest share. */
const FULL_BYTES = 52 * MIB;

const MAX_IDLE = 16;
const MAX_IDLE_BYTES = 8 * MIB;
const WAIT_MS = 5000;
/** A share that has a guest is getting through its calls, so the next of them is only in a queue. */
const QUEUE_MS = 30_000;
const POLL_MS = { first: 10, most: 250 };

interface Slot {
  engine: Engine;
  /** With the share that each counts towards. */
  held: Map<Guest, string | undefined>;
  /** Least recently used first. */
  idle: { key: string; guest: Guest }[];
  /** From then on, it is dropped as soon as it holds no guest. */
  retiredAt?: number;
}

// Every object of the isolate shares this state, so it holds no promise: one whose object is reset never settles.
let slots: Slot[] = [];
let startingUntil = 0;
let lease: Lease | undefined;

const sum = (numbers: Iterable<number>) => [...numbers].reduce((total, number) => total + number, 0);
const bytesOf = (some: Slot[]) => sum(some.map(({ engine }) => engine.bytes));
const sizeOf = (guest: Guest) => Math.max(guest.bytes, GUEST_ESTIMATE);
const isRetired = ({ retiredAt }: Slot) => retiredAt !== undefined;
const isOpen = ({ engine, retiredAt }: Slot) =>
  !engine.isBroken && (retiredAt === undefined || msSince(retiredAt) < HANDOVER_MS);
const isHeld = ({ held }: Slot) => held.size > 0;

/** An engine that is in use has a lease, and any other is a cache. */
function account(growth = 0): void {
  lease ??= holdMemory(0);
  lease.resize(bytesOf(slots.filter(isHeld)) + growth);
}

keepCache({
  bytes: () => bytesOf(slots.filter((slot) => !isHeld(slot))),
  drop() {
    slots = slots.filter(isHeld);
  },
});

/** Ends the largest guest of the largest share, if that holds more than the running guest's share would with `bytes` more. */
function evict(among: Slot[], bytes: number): boolean {
  const held = among.flatMap((slot) => [...slot.held].map(([guest, share]) => ({ slot, guest, share })));
  const shares = [...Map.groupBy(held, ({ guest, share }) => share ?? guest).values()].map((members) => ({
    members,
    size: sum(members.map(({ guest }) => sizeOf(guest))),
  }));
  const running = shares.find(({ members }) => members.some(({ guest }) => guest.isRunning));
  const [largest] = shares
    .filter((share) => share !== running && share.size > (running?.size ?? 0) + bytes)
    .sort((a, b) => b.size - a.size);
  const victim = largest?.members.sort((a, b) => a.guest.bytes - b.guest.bytes).at(-1);
  victim?.slot.held.delete(victim.guest);
  victim?.guest.evict();
  return victim !== undefined;
}

const landlord: Landlord = {
  mayGrow(bytes) {
    if (bytesOf(slots) + bytes > MAX_BYTES) return false;
    account(bytes);
    return true;
  },
  makeRoom(engine, growth) {
    const own = slots.filter((slot) => slot.engine === engine);
    const idle = own[0]?.idle.shift();
    idle?.guest.dispose();
    return idle !== undefined || evict(own, growth);
  },
};

/** Frees the guests of objects that were reset, and drops retired engines that nobody uses. */
function sweep(): void {
  const now = clock.now();
  for (const slot of slots) {
    const { engine, held } = slot;
    for (const guest of held.keys()) {
      if (now < guest.neededUntil) continue;
      held.delete(guest);
      guest.evict();
    }
    if (engine.isBroken || (engine.bytes > LARGE_BYTES && engine.usedBytes < engine.bytes / 4)) slot.retiredAt ??= now;
  }
  slots = slots.filter((slot) => !isRetired(slot) || isHeld(slot));
}

const hasGuest = (share: string | undefined) =>
  share !== undefined && slots.some(({ held }) => held.values().some((other) => other === share));

function mayHaveAnother(share: string | undefined): boolean {
  let bytes = 0;
  for (const { held } of slots) for (const guest of held.keys()) bytes += sizeOf(guest);
  if (hasGuest(share)) return bytes < SHARED_BYTES;
  return bytes < FULL_BYTES || evict(slots, 4 * GUEST_ESTIMATE);
}

function take(slot: Slot, key: string | undefined, share: string | undefined): Guest {
  const warm = slot.idle.findLastIndex((idle) => idle.key === key);
  const guest = (warm >= 0 ? slot.idle.splice(warm, 1)[0]?.guest : undefined) ?? new Guest(slot.engine);
  guest.renew();
  slot.held.set(guest, share);
  account();
  return guest;
}

/**
 * Takes a guest, which must be given back with `release`. With a `key`, it may be one that was released under it. Those who
 * may want many guests at once name a `share`, and when memory is short, each share gets one.
 */
export async function acquire(key?: string, share?: string): Promise<Guest> {
  for (let [askedAt, pollMs] = [clock.now(), POLL_MS.first]; ; ) {
    sweep();
    const open = slots.findLast(isOpen);
    const mayStart = !open && bytesOf(slots) + NEW_ENGINE_BYTES <= MAX_BYTES;
    const slot = open ?? (mayStart ? undefined : slots.findLast(({ engine }) => !engine.isBroken));
    if (slot && mayHaveAnother(share)) return take(slot, key, share);
    if (mayStart && clock.now() >= startingUntil) {
      startingUntil = clock.now() + 1000;
      const engine = await Engine.start(landlord);
      startingUntil = 0;
      if (!slots.some(isOpen)) slots.push({ engine, held: new Map(), idle: [] });
    } else if (msSince(askedAt) < (hasGuest(share) ? QUEUE_MS : WAIT_MS)) {
      await clock.wait(pollMs);
      pollMs = Math.min(pollMs * 2, POLL_MS.most);
    } else {
      throw sandboxBusy();
    }
  }
}

/** With a `key`, a sound guest is kept with its modules loaded. The key must name both the code and its owner. */
export function release(guest: Guest, key?: string): void {
  const slot = slots.find(({ held }) => held.delete(guest));
  if (slot && key !== undefined && guest.reusable && isOpen(slot)) {
    const { idle } = slot;
    idle.push({ key, guest });
    // The newest stays whatever its size, since the calls of its app would hold as much.
    const isTooMuch = () => sum(idle.slice(0, -1).map((warm) => warm.guest.bytes)) > MAX_IDLE_BYTES;
    while (idle.length > MAX_IDLE || isTooMuch()) idle.shift()?.guest.dispose();
  } else {
    guest.dispose();
  }
  // QuickJS is least tried where allocations fail, and may have damaged its heap there.
  if (slot && guest.lackedMemory) slot.retiredAt ??= clock.now();
  sweep();
  account();
}

export async function withGuest<T>(
  key: string | undefined,
  work: (guest: Guest) => Promise<T>,
  share?: string,
): Promise<T> {
  const guest = await acquire(key, share);
  try {
    return await work(guest);
  } finally {
    release(guest, key);
  }
}
