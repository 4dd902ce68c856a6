// The isolate's one budget. A Worker cannot read its own memory, so these are accounts of estimates. Every object of the
// isolate shares them, and one may be reset at any time: so they hold no promise, a lease expires, and a waiter polls.
import { AsyncLocalStorage } from "node:async_hooks";
import { type CancelTimer, clock, msSince } from "./clock.ts";

export const MIB = 1024 * 1024;

/** What leases and caches share. The rest of 110 MiB is the Worker's code, its objects and small streamed work. */
const BUDGET = 62 * MIB;
const HOLD_MS = 60_000;
/** A job renews its lease for as long as its object lives, and so does a waiter its place. */
const JOB_MS = 10_000;
const RENEW_MS = 2500;
const POLL_MS = 20;
/** The first in line then runs whatever is left, since the jobs that it waits for may be waiting for it. */
const PATIENCE_MS = 30_000;

export interface Lease {
  /** Drops caches if it must, and never waits. It also renews the lease. */
  resize(bytes: number): void;
  release(): void;
}

export interface Cache {
  /** What `drop` would free now. */
  bytes(): number;
  drop(): void;
}

type Work<T> = (lease: Lease) => T | Promise<T>;

interface Account {
  bytes: number;
  isJob: boolean;
  kind?: string;
  renewedAt: number;
}

const accounts = new Set<Account>();
const caches = new Set<Cache>();
/** In the order of their arrival. */
const waiters = new Set<Pick<Account, "kind" | "renewedAt">>();
const enclosingJob = new AsyncLocalStorage<Account>();

function leased(): number {
  let sum = 0;
  for (const account of accounts) {
    if (msSince(account.renewedAt) > (account.isJob ? JOB_MS : HOLD_MS)) accounts.delete(account);
    else sum += account.bytes;
  }
  return sum;
}

/** Drops the smallest cache that is enough, or else the largest, until all fits. */
function makeRoom(): void {
  const held = [...caches].map((cache) => ({ cache, bytes: cache.bytes() })).filter(({ bytes }) => bytes > 0);
  held.sort((a, b) => a.bytes - b.bytes);
  let excess = held.reduce((sum, { bytes }) => sum + bytes, leased()) - BUDGET;
  while (excess > 0 && held.length > 0) {
    const enough = held.findIndex(({ bytes }) => bytes >= excess);
    const [next] = held.splice(enough, 1);
    next?.cache.drop();
    excess -= next?.bytes ?? 0;
  }
}

function open(account: Account): Lease {
  let isReleased = false;
  const lease: Lease = {
    resize(bytes) {
      if (isReleased) return;
      const grows = bytes > account.bytes || !accounts.has(account);
      accounts.add(Object.assign(account, { bytes, renewedAt: clock.now() }));
      if (grows) makeRoom();
    },
    release() {
      isReleased = true;
      accounts.delete(account);
    },
  };
  lease.resize(account.bytes);
  return lease;
}

/** Memory that is needed now. Nobody waits for it, and it is forgotten a minute after its last `resize`. */
export const holdMemory = (bytes: number): Lease => open({ bytes, isJob: false, renewedAt: clock.now() });

/** Registers what may be dropped under pressure. Gives a function that ends that. */
export function keepCache(cache: Cache): () => void {
  caches.add(cache);
  return () => void caches.delete(cache);
}

/** The same, for an `LRUCache` with a `maxSize`. A unit of its sizes takes `bytesPerUnit`. */
export function droppable<Lru extends { calculatedSize: number; clear(): void }>(lru: Lru, bytesPerUnit = 1): Lru {
  keepCache({ bytes: () => lru.calculatedSize * bytesPerUnit, drop: () => lru.clear() });
  return lru;
}

const isRunning = (kind?: string) => [...accounts].some((other) => other.isJob && (!kind || other.kind === kind));

function isFirst(waiter: object, kind?: string): boolean {
  for (const other of waiters) {
    if (msSince(other.renewedAt) > JOB_MS) waiters.delete(other);
    else if (!kind || other.kind === kind) return other === waiter;
  }
  return true;
}

/**
 * Runs a large piece of work once the others leave room for it, and drops caches to make that room. Work that is larger
 * than the budget runs alone. Work inside other work never waits. An abort ends the wait by throwing its reason.
 */
export const withMemory = <T>(bytes: number, work: Work<T>, signal?: AbortSignal): Promise<T> =>
  withMemoryInTurn(
    undefined,
    bytes,
    (lease) => {
      lease.resize(bytes);
      return work(lease);
    },
    signal,
  );

/**
 * The same, for work that may grow far past `bytes`, so it also waits for other work of its `kind`. Its lease starts empty:
 * the work takes what it needs out of its caches, and then resizes it.
 */
export async function withMemoryInTurn<T>(
  kind: string | undefined,
  bytes: number,
  work: Work<T>,
  signal?: AbortSignal,
): Promise<T> {
  const outer = enclosingJob.getStore();
  const waiter = { kind, renewedAt: clock.now() };
  const mustWait = () =>
    leased() + bytes > BUDGET || (kind !== undefined && (isRunning(kind) || !isFirst(waiter, kind)));
  try {
    for (let firstSince = clock.now(); !(outer && accounts.has(outer)) && mustWait(); ) {
      waiters.add(Object.assign(waiter, { renewedAt: clock.now() }));
      if (!isFirst(waiter)) firstSince = clock.now();
      else if (!isRunning() || msSince(firstSince) > PATIENCE_MS) break;
      await clock.wait(POLL_MS, signal);
      signal?.throwIfAborted();
    }
  } finally {
    waiters.delete(waiter);
  }

  const account = { bytes: 0, kind, isJob: true, renewedAt: clock.now() };
  const lease = open(account);
  let cancel: CancelTimer;
  function renewSoon(): void {
    cancel = clock.after(RENEW_MS, () => {
      lease.resize(account.bytes);
      renewSoon();
    });
  }
  renewSoon();
  return enclosingJob
    .run(account, async () => work(lease))
    .finally(() => {
      cancel();
      lease.release();
      // The work may have left a cache behind.
      makeRoom();
    });
}
