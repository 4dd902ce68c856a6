import type { Change } from "../database/changes.ts";
import { Commit, ReadIndex, touches } from "../database/read-index.ts";
import { SharedReads } from "../database/shared-reads.ts";
import { sha256Hex } from "../lib/digest.ts";
import { holdMemory, type Lease, MIB } from "../lib/memory.ts";
import { Pace } from "../lib/pace.ts";
import type { Identity } from "../protocol/app.ts";
import { ApiError } from "../protocol/errors.ts";
import type { Capsule } from "./capsule.ts";
import { frameFailure } from "./faults.ts";
import { Lanes } from "./lanes.ts";
import { observeChannel } from "./rules.ts";

/** A capsule runs four queries at once, so reruns always leave room for one that a client has just asked for. */
const LANES = { ask: 4, rerun: 3 };

/** A run during which more is written runs again, whatever it read. */
const MAX_MISSED_BYTES = 1_000_000;

/** What all watches may take, at about `WATCH_BYTES` each and their arguments. */
const MAX_BYTES = 42_000_000;
const WATCH_BYTES = 800;

/** Estimates, for `Pace`. */
const RUN_MS = 1;
const READ_MS = 0.02;
const SEND_MS = 0.03;
const CHARACTER_MS = 1 / 200_000;
const RESULT_CHARACTER_MS = 1 / 10_000;

export type FrameId = number | string | undefined;

export interface Client {
  readonly identity: Identity;
  /** That no longer holds, so the calls that still wait must not run. */
  isOutdated?: boolean;
  readonly address?: string;
  send(frame: string): void;
  /** Nothing while it has room for a frame of this length. Otherwise, what resolves once it may have. */
  backlog?(length: number): Promise<void> | undefined;
}

export interface Subscription {
  subscriptionId: string;
  /** Absent for a query. */
  kind?: "channel";
  name: string;
  args: unknown[];
}

/** What a watch must know to stay current: what it read, and a hash of the result that all its clients have. */
export interface WatchState {
  reads?: string[];
  digest?: string;
}

interface Ask {
  client: Client;
  id: FrameId;
  answered(): void;
}

/** One query, and clients who all get the same result of it. */
interface Watch {
  key: string;
  subscription: Subscription;
  bytes: number;
  clients: Set<Client>;
  /** Clients that have yet to get their first result. */
  asking: Set<Ask>;
  /** Clients that lack the last result, longest first. No result is kept for them: the query runs again once they have room. */
  owed: Set<Client>;
  /** Of the last result. */
  digest?: string;
  length: number;
  stale: boolean;
  /** What was written during the current run. */
  missed?: { commits: Commit[]; bytes: number };
}

export interface WatchListener {
  /** These rows have changed. With none given, anything that a query reads may have. */
  dataChanged(changes?: readonly Change[]): void;
  /** What `stateOf` gave for this key no longer holds. */
  watchChanged(key: string): void;
}

const noClients = () => ({ clients: new Set<Client>(), asking: new Set<Ask>(), owed: new Set<Client>() });

/** Guests and signed-in users are kept apart, since an app may admit only the second. */
const sharedKey = ({ subscriptionId }: Subscription, { identity }: Client) => `${subscriptionId} ${identity.kind}`;
const ownKey = ({ subscriptionId }: Subscription, { identity }: Client) =>
  `${subscriptionId} ${JSON.stringify(identity)}`;

/** Keeps queries current. All users share one run of a query, until it shows that its result is one user's own. */
export class Watches {
  readonly #capsule: () => Capsule;
  readonly #listener: WatchListener | undefined;
  readonly #byKey = new Map<string, Watch>();
  readonly #byClient = new Map<Client, Map<string, Watch>>();
  /** A watch that is not stale is in one of these two, once it has run. Any write reruns one whose reads are unknown. */
  #reads = new ReadIndex<Watch>();
  readonly #unknown = new Set<Watch>();
  /** The watches that wait for each client to have room. */
  readonly #parked = new Map<Client, Set<Watch>>();
  readonly #lanes = new Lanes(
    LANES,
    (watch: Watch) => this.#dueFor(watch)?.lane,
    (watch) => this.#run(watch).catch((error) => this.#giveUp(watch, error)),
    () => {
      this.#shared = undefined;
    },
  );
  readonly #pace = new Pace();
  /** From when runs overlap, until none is left. */
  #shared: SharedReads | undefined;
  #bytes = 0;
  #lease: Lease | undefined;

  constructor(capsule: () => Capsule, listener?: WatchListener) {
    this.#listener = listener;
    this.#capsule = capsule;
  }

  get isEmpty(): boolean {
    return this.#byKey.size === 0;
  }

  has(key: string): boolean {
    return this.#byKey.has(key);
  }

  /** By their ids. */
  subscriptionsOf(client: Client): ReadonlyMap<string, unknown> {
    return this.#byClient.get(client) ?? new Map();
  }

  /** Sends the query's result as the reply to `id`, and each later one. */
  async subscribe(client: Client, subscription: Subscription, id: FrameId): Promise<void> {
    const known = this.#byKey.get(ownKey(subscription, client)) ?? this.#byKey.get(sharedKey(subscription, client));
    if (!known && this.#bytes > MAX_BYTES)
      throw new ApiError(
        "limit_reached",
        "This app has too many different live queries open. Have each page ask for fewer, with shorter arguments",
      );
    const watch = known ?? this.#create(sharedKey(subscription, client), subscription);
    this.#add(client, watch);
    await new Promise<void>((answered) => {
      watch.asking.add({ client, id, answered });
      this.#lanes.place(watch);
    });
  }

  /** For a client that already has its result. `saved` has what `stateOf` gave. */
  restore(client: Client, subscription: Subscription, saved: ReadonlyMap<string, WatchState>): void {
    const own = ownKey(subscription, client);
    const key = saved.has(own) ? own : sharedKey(subscription, client);
    this.#add(client, this.#byKey.get(key) ?? this.#create(key, subscription, saved.get(key) ?? {}));
  }

  /** Nothing while the watch has work left. */
  stateOf(key: string): WatchState | undefined {
    const watch = this.#byKey.get(key);
    if (!watch || watch.stale || watch.owed.size > 0 || watch.missed) return undefined;
    return { reads: this.#reads.namesOf(watch), digest: watch.digest };
  }

  leave(client: Client, subscriptionId: string): void {
    const own = this.#byClient.get(client);
    const watch = own?.get(subscriptionId);
    if (!own || !watch) return;
    own.delete(subscriptionId);
    if (own.size === 0) this.#byClient.delete(client);
    this.#parked.get(client)?.delete(watch);
    watch.clients.delete(client);
    watch.owed.delete(client);
    if (watch.clients.size === 0) this.#drop(watch);
    // A request is still answered.
    if (watch.clients.size === 0 || watch.asking.size > 0) this.#lanes.place(watch);
  }

  /** Reruns the queries that these changes can affect, or all of them. */
  invalidate(changes?: readonly Change[]): void {
    if (changes?.length !== 0) this.#listener?.dataChanged(changes);
    this.#renewLease();
    const commit = changes && new Commit(changes);
    for (const watch of this.#lanes.running) {
      const { missed } = watch;
      if (!missed || commit?.size === 0) continue;
      missed.bytes += commit?.bytes ?? Number.POSITIVE_INFINITY;
      if (commit && missed.bytes <= MAX_MISSED_BYTES) missed.commits.push(commit);
      else watch.stale = true;
    }
    const touched = commit ? [...this.#reads.take(commit), ...this.#unknown] : [...this.#byKey.values()];
    if (!commit) {
      this.#reads = new ReadIndex();
      // What replaces all rows makes no commit, so nothing else tells of it.
      this.#shared = undefined;
    }
    for (const watch of touched) this.#outdate(watch);
    for (const watch of touched) this.#lanes.place(watch);
  }

  /** Reruns the queries that could not be run at all. */
  retryRefused(): void {
    this.invalidate([]);
  }

  /** Resolves once every subscriber that has room for it has the current result. */
  settled(): Promise<void> {
    return this.#lanes.idle();
  }

  #create(key: string, subscription: Subscription, state?: WatchState): Watch {
    const bytes = WATCH_BYTES + JSON.stringify(subscription.args).length;
    const watch: Watch = { key, subscription, bytes, ...noClients(), digest: state?.digest, length: 0, stale: false };
    this.#byKey.set(key, watch);
    this.#bytes += bytes;
    if (state) this.#setReads(watch, state.reads);
    this.#renewLease();
    return watch;
  }

  /** So that the isolate's caches make room for a crowd. An idle app hibernates, and then its lease runs out. */
  #renewLease(): void {
    const bytes = Math.floor((this.#bytes + this.#reads.bytes) / MIB) * MIB;
    if (bytes > 0) this.#lease ??= holdMemory(0);
    this.#lease?.resize(bytes);
  }

  #drop(watch: Watch): void {
    this.#forgetReads(watch);
    if (this.#byKey.get(watch.key) !== watch) return;
    this.#byKey.delete(watch.key);
    this.#bytes -= watch.bytes;
    this.#listener?.watchChanged(watch.key);
  }

  #add(client: Client, watch: Watch): void {
    watch.clients.add(client);
    this.#byClient.set(client, (this.#byClient.get(client) ?? new Map()).set(watch.subscription.subscriptionId, watch));
  }

  #forgetReads(watch: Watch): void {
    this.#reads.delete(watch);
    this.#unknown.delete(watch);
  }

  #setReads(watch: Watch, reads: string[] | undefined): void {
    this.#forgetReads(watch);
    if (reads) this.#reads.set(watch, reads);
    else this.#unknown.add(watch);
  }

  #outdate(watch: Watch): void {
    watch.stale = true;
    this.#forgetReads(watch);
    this.#listener?.watchChanged(watch.key);
  }

  /** The client as whom a watch must run now, if it must. It does not run for clients that have no room for its result. */
  #dueFor(watch: Watch): { lane: keyof typeof LANES; client: Client } | undefined {
    for (const { client } of watch.asking) if (this.#hasRoom(client, watch)) return { lane: "ask", client };
    for (const client of watch.stale ? watch.clients : watch.owed)
      if (this.#hasRoom(client, watch)) return { lane: "rerun", client };
    return undefined;
  }

  /** When it has none, the watch is looked at again once it has. */
  #hasRoom(client: Client, watch: Watch): boolean {
    const backlog = client.backlog?.(watch.length);
    if (!backlog) return true;
    const parked = this.#parked.get(client) ?? new Set();
    if (!this.#parked.has(client)) {
      void backlog.then(() => {
        this.#parked.delete(client);
        for (const waiting of parked) this.#lanes.place(waiting);
      });
    }
    this.#parked.set(client, parked.add(watch));
    return false;
  }

  async #run(watch: Watch): Promise<void> {
    const runner = this.#dueFor(watch)?.client;
    if (!runner) return;
    const { subscription, stale: wasStale } = watch;
    // Whoever asks later may have seen a later write.
    const inTime = [...watch.asking];
    const missed = { commits: [], bytes: 0 };
    Object.assign(watch, { stale: false, missed });
    // Whatever this run finds takes its place.
    this.#unknown.delete(watch);
    const observed = await this.#observe(subscription, runner.identity);
    watch.missed = undefined;
    const failed = "error" in observed;
    const outcome = failed
      ? { op: "query.error", ...frameFailure(observed.error) }
      : { op: "query.result", data: observed.value ?? null };
    const frame = JSON.stringify({ ...outcome, ...subscription });
    const digest = sha256Hex(frame);
    const reads = observed.reads && [...observed.reads.names];

    const undisturbed = !wasStale && !watch.stale && missed.bytes === 0;
    const before = this.#reads.namesOf(watch);
    // As a query does that reads the clock, or shuffles.
    const varies = undisturbed && before !== undefined && digest !== watch.digest;
    if (watch.key === sharedKey(subscription, runner) && (observed.reads?.ofCaller || varies))
      this.#split(watch, runner, undisturbed ? { reads: before } : undefined);
    const readsAlike = reads !== undefined && this.#reads.namesOf(watch)?.join() === reads.join();

    if (watch.stale || (reads ? touches(missed.commits, reads) : missed.bytes > 0)) this.#outdate(watch);
    else if (watch.clients.size > 0 && !readsAlike) this.#setReads(watch, reads);
    if (digest !== watch.digest) for (const client of watch.clients) watch.owed.add(client);
    if (digest !== watch.digest || !readsAlike) this.#listener?.watchChanged(watch.key);
    Object.assign(watch, { digest, length: frame.length });

    await this.#deliver(watch, frame, !failed, inTime);
    await this.#pace.spend(RUN_MS + (reads?.length ?? 0) * READ_MS + frame.length * RESULT_CHARACTER_MS);
  }

  async #deliver(watch: Watch, frame: string, ok: boolean, inTime: Ask[]): Promise<void> {
    const sendMs = SEND_MS + frame.length * CHARACTER_MS;
    for (const ask of inTime) {
      const { client, id } = ask;
      if (!watch.asking.has(ask) || !this.#hasRoom(client, watch)) continue;
      watch.asking.delete(ask);
      watch.owed.delete(client);
      client.send(`${JSON.stringify({ id, ok }).slice(0, -1)},${frame.slice(1)}`);
      ask.answered();
      await this.#pace.spend(sendMs);
    }
    // A client's first result is the reply to its request.
    const asking = new Set([...watch.asking].map(({ client }) => client));
    for (const client of watch.owed) {
      if (asking.has(client) || !this.#hasRoom(client, watch)) continue;
      watch.owed.delete(client);
      client.send(frame);
      await this.#pace.spend(sendMs);
    }
  }

  /** After a bug, which the next run would only meet again. The next write tries once more. */
  #giveUp(watch: Watch, error: unknown): void {
    const failure = frameFailure(error);
    for (const { client, id, answered } of watch.asking) {
      client.send(JSON.stringify({ op: "error", id, ok: false, ...failure }));
      answered();
    }
    Object.assign(watch, { asking: new Set(), owed: new Set(), stale: false, missed: undefined, digest: undefined });
    if (watch.clients.size > 0) this.#setReads(watch, undefined);
    this.#listener?.watchChanged(watch.key);
  }

  async #observe({ kind, name, args }: Subscription, who: Identity) {
    try {
      if (kind) return await observeChannel(this.#capsule(), name, args, who);
      if (this.#lanes.running.size > 1) this.#shared ??= new SharedReads();
      return await this.#capsule().observe(name, args, who, this.#shared);
    } catch (error) {
      return { error, reads: undefined };
    }
  }

  /** Makes a shared watch the runner's own, and gives each other user one too. Those are stale, unless they are `current`. */
  #split(watch: Watch, runner: Client, current: WatchState | undefined): void {
    const { subscription, digest, length, clients, asking, owed } = watch;
    this.#drop(watch);
    Object.assign(watch, { key: ownKey(subscription, runner), ...noClients() });
    const parts = new Map([[watch.key, watch]]);
    function partOf(client: Client): Watch {
      const key = ownKey(subscription, client);
      const part = parts.get(key) ?? {
        key,
        subscription,
        bytes: WATCH_BYTES,
        ...noClients(),
        digest,
        length,
        stale: !current,
      };
      parts.set(key, part);
      return part;
    }
    for (const client of clients) {
      const part = partOf(client);
      this.#add(client, part);
      if (owed.has(client)) part.owed.add(client);
    }
    for (const ask of asking) partOf(ask.client).asking.add(ask);
    for (const part of parts.values()) {
      if (part.clients.size > 0) {
        this.#byKey.set(part.key, part);
        this.#bytes += part.bytes;
        if (current && part !== watch) this.#setReads(part, current.reads);
        this.#listener?.watchChanged(part.key);
      }
      this.#lanes.place(part);
    }
  }
}
