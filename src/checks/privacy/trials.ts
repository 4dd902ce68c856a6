// Calls handlers with guessed arguments, and undoes what they write.

import type { Change } from "../../database/changes.ts";
import { clock, msSince } from "../../lib/clock.ts";
import type { Identity } from "../../protocol/app.ts";
import type { ListedMail } from "../../protocol/email.ts";
import { HEADLESS_ORIGIN } from "../../protocol/headless.ts";
import { Capsule } from "../../runtime/capsule.ts";
import { appFaultOf, expectedOf } from "../../runtime/faults.ts";
import { attempt } from "../../runtime/jobs/attempt.ts";
import { GuestError } from "../../sandbox/errors.ts";
import type { Network } from "../../sandbox/fetch.ts";
import type { Scratch } from "../scratch.ts";
import type { Guesses } from "./guesses.ts";
import type { Handler } from "./outline.ts";
import { notingReversals } from "./reversals.ts";

const MAX_CALLS = 3000;
const MAX_CALLS_PER_SEARCH = 120;
const MAX_JOBS_PER_CALL = 5;
/** For the jobs of one call. */
const JOBS_MS = 5000;
const MAX_MS = 30_000;
/** Each takes a handler's whole budget. */
const MAX_OVERRUNS = 2;
const CALLS_BETWEEN_PAUSES = 50;

export interface Trial {
  args: unknown[];
  /** What the caller got, be it an error's message. */
  result: unknown;
  refusal?: string;
  /** It got as far as a `fetch`, which failed it. */
  isBlocked?: boolean;
  /** All that it committed, even if it then failed, and what its jobs did. */
  changes: Change[];
  mail: ListedMail[];
  /** The ids of the payments that it refunded, and the subscriptions that it cancelled. */
  reversed: string[];
}

export class Trials {
  readonly capsule: Capsule;
  /** Why the trials of a handler stopped short. */
  readonly cutShort = new Map<Handler, string>();
  readonly #mail: Scratch["mail"];
  readonly #startedAt = clock.now();
  readonly #overran = new Set<Handler>();
  /** By row. An action may commit more than once. */
  readonly #changes = new Map<string, Change>();
  /** Set while a job runs. */
  #job: { hasFetched: boolean } | undefined;
  #reversed: string[] = [];
  #calls = 0;

  constructor({ capsule: { code, manifest, store }, mail }: Scratch) {
    this.#mail = mail;
    // No trial may send a real mail or take a real payment, or leave state in the modules that the other checks use.
    const closed = { ...code, owner: `${code.owner}/privacy`, grants: () => ({ ...code.grants(), allowedHosts: [] }) };
    // A job has no caller, so the host that it calls cannot be what lets one in. It is told that all went well.
    const network: Network = async (hop, send) => {
      if (!this.#job) return code.network ? code.network(hop, send) : send();
      this.#job.hasFetched = true;
      return Response.json({});
    };
    const heldWrites = notingReversals(code, (id) => this.#reversed.push(id));
    this.capsule = new Capsule({ ...closed, network, heldWrites }, manifest, store, (changes) => {
      for (const change of changes) {
        const key = `${change.table} ${change.id}`;
        const merged = { ...change, before: (this.#changes.get(key) ?? change).before };
        if (merged.before ?? merged.after) this.#changes.set(key, merged);
        else this.#changes.delete(key);
      }
    });
  }

  /**
   * Changes one argument at a time. A refusal in new words may mean that the call got further, so the search goes on from
   * there. Once a call is accepted, it goes through what else that call could act on. `see` ends it by giving true.
   */
  async search(
    handler: Handler,
    who: Identity | null,
    { blanks, argumentsFor }: Guesses,
    see: (trial: Trial) => boolean,
  ): Promise<void> {
    const tried = new Set<string>();
    const refusals = new Set<string>();
    const around = (picks: number[], isAccepted: boolean) =>
      blanks
        .flatMap(({ values, choosing }, blank) =>
          values
            .slice(0, isAccepted ? choosing : undefined)
            .map((_, pick) => ({ pick, next: picks.with(blank, pick) })),
        )
        .sort((a, b) => a.pick - b.pick)
        .map(({ next }) => next);

    let queue = [blanks.map(() => 0)];
    let isAccepted = false;
    for (let picks = queue.shift(); picks && tried.size < MAX_CALLS_PER_SEARCH; picks = queue.shift()) {
      if (tried.has(picks.join())) continue;
      tried.add(picks.join());
      const trial = await this.#try(handler, argumentsFor(picks), who);
      if (!trial) return;
      const isDone = see(trial);
      await this.write(trial.changes.map(({ before, after, ...row }) => ({ ...row, after: before })));
      if (isDone) return;
      if (isAccepted) continue;
      const words = trial.isBlocked || trial.refusal === undefined ? undefined : gistOf(trial.refusal);
      isAccepted = words === undefined;
      if (words === undefined) queue = around(picks, true);
      else if (!refusals.has(words)) queue = mingled(around(picks, false), queue);
      refusals.add(words ?? "");
    }
  }

  /** Makes each row what `after` says. */
  async write(changes: Change[]): Promise<void> {
    const { store } = this.capsule;
    if (changes.length === 0) return;
    await store.transact(async (sql, written) => {
      for (const { table: name, id, after } of changes) {
        const table = store.table(name);
        const old = await store.find(sql, table, id);
        if (old ?? after) await store.write(sql, written, table, old, after);
      }
    });
  }

  async #try(handler: Handler, args: unknown[], who: Identity | null): Promise<Trial | undefined> {
    if (this.#overran.has(handler)) return undefined;
    if (++this.#calls > MAX_CALLS || this.#overran.size >= MAX_OVERRUNS || msSince(this.#startedAt) > MAX_MS) {
      this.cutShort.set(handler, "the check ran out of time");
      return undefined;
    }
    if (this.#calls % CALLS_BETWEEN_PAUSES === 0) await clock.wait(0);
    this.#changes.clear();
    this.#reversed = [];
    if (handler.sendsMail) await this.#mail.clear();
    const outcome = await this.#outcomeOf(handler, args, who);
    await this.#runJobs(handler);
    // A handler that sends more than a check can list is no less worth trying for what else it does.
    const mail = handler.sendsMail ? await this.#mail.list().catch((error) => void expectedOf(error)) : [];
    return {
      args,
      ...outcome,
      changes: [...this.#changes.values()],
      mail: mail ?? [],
      reversed: outcome.refusal === undefined ? this.#reversed : [],
    };
  }

  /** Tries once each job that a call has added, whenever it is due, and those that they add. */
  async #runJobs(handler: Handler): Promise<void> {
    const { capsule } = this;
    const { queue, signal: stop } = capsule.code;
    if (!queue || !capsule.manifest.jobs || (await queue.totals()).jobs === 0) return;
    const signal = AbortSignal.any([clock.timeout(JOBS_MS), ...(stop ? [stop] : [])]);
    for (let count = 0; count < MAX_JOBS_PER_CALL && !signal.aborted; count++) {
      const job = await capsule.store.turn(() => queue.claim(Number.MAX_SAFE_INTEGER));
      if (!job) break;
      const running = { hasFetched: false };
      this.#job = running;
      const { error } = await attempt(capsule, queue, job, { signal }).finally(() => (this.#job = undefined));
      await queue.remove(queue.sql, job.id);
      if (error !== undefined && running.hasFetched)
        this.cutShort.set(handler, `its job ${job.name} calls another host`);
    }
    stop?.throwIfAborted();
    if (signal.aborted) {
      this.#overran.add(handler);
      this.cutShort.set(handler, "its jobs take too long");
    }
    await queue.clear();
  }

  async #outcomeOf(
    handler: Handler,
    args: unknown[],
    who: Identity | null,
  ): Promise<Pick<Trial, "result" | "refusal" | "isBlocked">> {
    try {
      return await this.#call(handler, args, who);
    } catch (thrown) {
      this.capsule.code.signal?.throwIfAborted();
      const error = appFaultOf(thrown);
      if (error instanceof GuestError && error.fault !== "threw") this.#overran.add(handler);
      if (this.#overran.has(handler)) this.cutShort.set(handler, "it passes a limit on time or memory");
      const isBlocked = error instanceof GuestError && error.blockedFetch !== undefined;
      return { result: error.message, refusal: error.message, isBlocked };
    }
  }

  async #call(
    { kind, name }: Handler,
    args: unknown[],
    who: Identity | null,
  ): Promise<Pick<Trial, "result" | "refusal">> {
    if (kind !== "endpoint") return { result: await this.capsule[kind](name, args, who) };
    const { method = "GET", path = "/" } = this.capsule.manifest.endpoints[name] ?? {};
    const [search, json = {}] = args;
    const given = Object.entries(search ?? {}).flatMap(([key, value]) =>
      value === undefined ? [] : [[key, String(value)]],
    );
    const { status, body } = await this.capsule.endpoint(
      name,
      {
        method,
        path,
        url: `${HEADLESS_ORIGIN}${path}?${new URLSearchParams(Object.fromEntries(given))}`,
        headers: [["content-type", "application/json"]],
        body: method === "GET" ? "" : Buffer.from(JSON.stringify(json)).toString("base64"),
      },
      who,
    );
    const result = Buffer.from(body, "base64").toString();
    return { result, refusal: status < 400 ? undefined : `${status} ${result.replace(/\W+/g, " ").trim()}` };
  }
}

/** A message often quotes the value that it refuses. zod's is a list of issues as JSON, which quotes none. */
const gistOf = (refusal: string) => (/^\[\s*\{/.test(refusal) ? refusal : refusal.replace(/["'“:].*/s, ""));

/** Takes from each in turn, since either may be the dead end. */
const mingled = <Item>(a: Item[], b: Item[]): Item[] =>
  Array.from({ length: Math.max(a.length, b.length) }, (_, at) => [
    ...a.slice(at, at + 1),
    ...b.slice(at, at + 1),
  ]).flat();
