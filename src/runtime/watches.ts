import type { Change, Reads } from "../database/changes.ts";
import { sha256Hex } from "../lib/digest.ts";
import type { Identity } from "../protocol/app.ts";
import type { Capsule } from "./capsule.ts";
import { frameFailure } from "./faults.ts";

const MAX_KEPT_CHARACTERS = 8000;

export type FrameId = number | string | undefined;

export interface Client {
  readonly identity: Identity;
  send(frame: string): void;
}

export interface Subscription {
  subscriptionId: string;
  name: string;
  args: unknown[];
}

/** One query, and clients who all get the same result of it. */
interface Watch {
  key: string;
  subscription: Subscription;
  clients: Set<Client>;
  /** Clients that have yet to get their first result. */
  asking: { client: Client; id: FrameId }[];
  /** Unknown after a wake, and then any write reruns it. */
  reads?: Reads;
  /** The result that the clients have or, when that is long, its hash. */
  lastSent?: string;
  stale: boolean;
  /** What was written during the current run. */
  missed: Change[];
  running?: Promise<void>;
}

/** Guests and signed-in users are kept apart, since an app may admit only the second. */
const sharedKey = ({ subscriptionId }: Subscription, { identity }: Client) => `${subscriptionId} ${identity.kind}`;
const ownKey = ({ subscriptionId }: Subscription, { identity }: Client) =>
  `${subscriptionId} ${JSON.stringify(identity)}`;

/** Keeps queries current. All users share one run of a query, until it shows that its result is one user's own. */
export class Watches {
  readonly #capsule: () => Capsule;
  readonly #onChange: () => void;
  readonly #byKey = new Map<string, Watch>();
  readonly #byClient = new Map<Client, Map<string, Watch>>();

  constructor(capsule: () => Capsule, onChange = () => {}) {
    this.#onChange = onChange;
    this.#capsule = capsule;
  }

  idsOf(client: Client): string[] {
    return [...(this.#byClient.get(client)?.keys() ?? [])];
  }

  /** Sends the query's result as the reply to `id`, and each later one. */
  async subscribe(client: Client, subscription: Subscription, id: FrameId): Promise<void> {
    const watch = this.#join(client, subscription);
    watch.asking.push({ client, id });
    this.#wake(watch);
    await watch.running;
  }

  /** For a client that already has its result. */
  restore(client: Client, subscription: Subscription): void {
    this.#join(client, subscription);
  }

  leave(client: Client, subscriptionId: string): void {
    const own = this.#byClient.get(client);
    const watch = own?.get(subscriptionId);
    own?.delete(subscriptionId);
    if (own?.size === 0) this.#byClient.delete(client);
    watch?.clients.delete(client);
    if (watch?.clients.size === 0) this.#byKey.delete(watch.key);
  }

  /** Reruns the queries that these changes can affect, or all of them. */
  invalidate(changes?: readonly Change[]): void {
    if (changes?.length !== 0) this.#onChange();
    for (const watch of this.#byKey.values()) {
      if (changes && watch.running) watch.missed.push(...changes);
      else if (!changes || (watch.reads?.affectedBy(changes) ?? true)) watch.stale = true;
      this.#wake(watch);
    }
  }

  /** Reruns the queries that could not be run at all. */
  retryRefused(): void {
    this.invalidate([]);
  }

  /** Resolves once every subscriber has the current result. */
  async settled(): Promise<void> {
    // A map's iterator also reaches the watches that are split off meanwhile.
    for (const watch of this.#byKey.values()) await watch.running;
  }

  #join(client: Client, subscription: Subscription): Watch {
    const key = sharedKey(subscription, client);
    const watch = this.#byKey.get(ownKey(subscription, client)) ?? this.#byKey.get(key) ?? newWatch(key, subscription);
    this.#byKey.set(watch.key, watch);
    this.#add(client, watch);
    return watch;
  }

  #add(client: Client, watch: Watch): void {
    watch.clients.add(client);
    this.#byClient.set(client, (this.#byClient.get(client) ?? new Map()).set(watch.subscription.subscriptionId, watch));
  }

  #wake(watch: Watch): void {
    if (!watch.running && dueFor(watch)) watch.running = this.#runUntilCurrent(watch);
  }

  async #runUntilCurrent(watch: Watch): Promise<void> {
    for (let client = dueFor(watch); client; client = dueFor(watch)) {
      await this.#run(watch, client);
      // Here, so that no write can fall between this check and the end of the run.
      if (watch.missed.length > 0 && (watch.reads?.affectedBy(watch.missed) ?? true)) watch.stale = true;
    }
    watch.running = undefined;
  }

  async #run(watch: Watch, runner: Client): Promise<void> {
    const { subscription, stale: wasStale } = watch;
    // Whoever asks later may have seen a later write.
    const inTime = new Set(watch.asking);
    watch.stale = false;
    watch.missed = [];
    const observed = await this.#observe(subscription, runner.identity);
    const failed = "error" in observed;
    const outcome = failed
      ? { op: "query.error", ...frameFailure(observed.error) }
      : { op: "query.result", data: observed.value ?? null };
    const frame = JSON.stringify({ ...outcome, ...subscription });
    const digest = frame.length > MAX_KEPT_CHARACTERS ? sha256Hex(frame) : frame;

    const undisturbed = !wasStale && !watch.stale && watch.missed.length === 0;
    // As a query does that reads the clock, or shuffles.
    const varies = undisturbed && watch.reads !== undefined && digest !== watch.lastSent;
    if (watch.key === sharedKey(subscription, runner) && (observed.reads?.ofCaller || varies))
      this.#split(watch, runner, undisturbed);
    watch.reads = observed.reads;

    const answered = new Set(watch.asking.map(({ client }) => client));
    for (const { client, id } of watch.asking.filter((ask) => inTime.has(ask)))
      client.send(`${JSON.stringify({ id, ok: !failed }).slice(0, -1)},${frame.slice(1)}`);
    watch.asking = watch.asking.filter((ask) => !inTime.has(ask));
    if (digest !== watch.lastSent) for (const client of watch.clients) if (!answered.has(client)) client.send(frame);
    watch.lastSent = digest;
  }

  async #observe({ name, args }: Subscription, who: Identity) {
    try {
      return await this.#capsule().observe(name, args, who);
    } catch (error) {
      return { error, reads: undefined };
    }
  }

  /** Makes a shared watch the runner's own, and gives each other user one too. */
  #split(watch: Watch, runner: Client, isCurrent: boolean): void {
    const { subscription, reads, lastSent, clients, asking } = watch;
    if (this.#byKey.get(watch.key) === watch) this.#byKey.delete(watch.key);
    Object.assign(watch, { key: ownKey(subscription, runner), clients: new Set(), asking: [] });
    const parts = new Map([[watch.key, watch]]);
    function partOf(client: Client): Watch {
      const key = ownKey(subscription, client);
      const part = parts.get(key) ?? { ...newWatch(key, subscription), reads, lastSent, stale: !isCurrent };
      parts.set(key, part);
      return part;
    }
    for (const client of clients) this.#add(client, partOf(client));
    for (const ask of asking) partOf(ask.client).asking.push(ask);
    for (const part of parts.values()) {
      if (part.clients.size > 0) this.#byKey.set(part.key, part);
      this.#wake(part);
    }
  }
}

function newWatch(key: string, subscription: Subscription): Watch {
  return { key, subscription, clients: new Set(), asking: [], missed: [], stale: false };
}

/** The client as whom a watch must run now, if it must. */
const dueFor = ({ asking, stale, clients }: Watch): Client | undefined =>
  asking[0]?.client ?? (stale ? clients.values().next().value : undefined);
