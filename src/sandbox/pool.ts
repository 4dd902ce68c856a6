import { clock } from "../lib/clock.ts";
import { ApiError } from "../protocol/errors.ts";
import { Engine } from "./engine.ts";
import { Guest } from "./guest.ts";

const MAX_ENGINES = 2;
const MAX_HELD_PER_ENGINE = 32;
const MAX_IDLE_PER_ENGINE = 8;
const WAIT_MS = 5000;
const POLL_MS = 10;

interface Slot {
  engine: Engine;
  held: Set<Guest>;
  /** Least recently used first. */
  idle: { key: string; guest: Guest }[];
}

// Every object of the isolate shares this state, so it holds no promise: one whose object is reset never settles.
let slots: Slot[] = [];
let startingUntil = 0;

/** Forgets the guests of objects that were reset, and drops retired engines that nobody uses. */
function sweep(): void {
  for (const { engine, held } of slots) {
    for (const guest of held) {
      if (clock.now() < guest.neededUntil) continue;
      held.delete(guest);
      engine.retire();
    }
  }
  slots = slots.filter(({ engine, held }) => !engine.retired || held.size > 0);
}

function take(key: string | undefined): Guest | undefined {
  const open = slots.filter(({ engine, held }) => !engine.retired && held.size < MAX_HELD_PER_ENGINE);
  const slot = open.find(({ idle }) => idle.some((warm) => warm.key === key)) ?? open[0];
  if (!slot) return undefined;
  const warm = slot.idle.findLastIndex((idle) => idle.key === key);
  const guest = (warm >= 0 ? slot.idle.splice(warm, 1)[0]?.guest : undefined) ?? new Guest(slot.engine);
  guest.renew();
  slot.held.add(guest);
  return guest;
}

/** Takes a guest, which must be given back with `release`. With a `key`, it may be one that was released under it. */
export async function acquire(key?: string): Promise<Guest> {
  for (const giveUpAt = clock.now() + WAIT_MS; ; ) {
    sweep();
    const guest = take(key);
    if (guest) return guest;
    if (slots.length < MAX_ENGINES && clock.now() >= startingUntil) {
      startingUntil = clock.now() + 1000;
      const engine = await Engine.start();
      startingUntil = 0;
      if (slots.length < MAX_ENGINES) slots.push({ engine, held: new Set(), idle: [] });
    } else if (clock.now() < giveUpAt) {
      await clock.wait(POLL_MS);
    } else {
      throw new ApiError("busy", "The sandbox is busy with other calls. Try again in a moment");
    }
  }
}

/** With a `key`, a sound guest is kept with its modules loaded. The key must name both the code and its owner. */
export function release(guest: Guest, key?: string): void {
  const slot = slots.find(({ held }) => held.delete(guest));
  if (slot && key !== undefined && guest.reusable) {
    slot.idle.push({ key, guest });
    if (slot.idle.length > MAX_IDLE_PER_ENGINE) slot.idle.shift()?.guest.dispose();
  } else {
    guest.dispose();
  }
  sweep();
}

export async function withGuest<T>(key: string | undefined, work: (guest: Guest) => Promise<T>): Promise<T> {
  const guest = await acquire(key);
  try {
    return await work(guest);
  } finally {
    release(guest, key);
  }
}
