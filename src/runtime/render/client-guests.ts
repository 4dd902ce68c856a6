import { LRUCache } from "lru-cache";
import { clock, msSince } from "../../lib/clock.ts";
import { holdMemory, MIB } from "../../lib/memory.ts";
import type { ModuleGraph } from "../../protocol/capsule.ts";
import { GuestError } from "../../sandbox/errors.ts";
import type { Guest } from "../../sandbox/guest.ts";
import type { GuestCall } from "../../sandbox/guest-call.ts";
import { acquire, release } from "../../sandbox/pool.ts";
import type { CapsuleCode } from "../server-code.ts";
import { appLoaderOf, inRound, largestPackagesOf, packagesOf, readChunks, withoutRounds } from "./client-loader.ts";

/** A client that cannot load fails for every page, and is tried again only after this. */
const RELOAD_MS = 5 * 60_000;
/** A cold page waits for its packages to be parsed. Past this, the largest are left to the browser. */
const MAX_PACKAGE_BYTES = 1_500_000;
/** A guest never frees a module, so it is given up once its pages have left this much. */
const MAX_GROWTH_BYTES = 2 * MIB;

/** When each chunk failed to load, by its owner and hash. It outlasts hibernation and releases. */
const failedChunks = new LRUCache<string, number>({ max: 1000 });
const RETRY_CHUNK_MS = 60 * 60_000;

/** Of each warm guest: the chunks that it leaves out, its pages so far, and what it held after the first. */
const histories = new WeakMap<Guest, { absent: Set<string>; rounds: number; bytes?: number }>();

export type CallClient = (
  name: string,
  argument: unknown,
  more: Pick<GuestCall, "load" | "atOnce" | "computeSeconds">,
) => Promise<unknown>;

type Owner = Pick<CapsuleCode, "owner" | "readContent" | "governor" | "signal">;

/**
 * Lends guests that hold one build's client, with no secrets, no network and no way to its server. The SDK and the
 * packages stay loaded. The app's modules run anew for each page, so what one page has put in them reaches no other.
 */
export class ClientGuests {
  readonly #client: ModuleGraph;
  readonly #code: Owner;
  #failure: { error: unknown; at: number } | undefined;

  constructor(client: ModuleGraph, code: Owner) {
    this.#client = client;
    this.#code = code;
  }

  /** `base` is the app's URL, and `href` the page's as the app sees it. */
  async withApp<T>(base: string, href: string, work: (call: CallClient) => Promise<T>): Promise<T> {
    if (this.#failure && msSince(this.#failure.at) < RELOAD_MS) throw this.#failure.error;
    const guest = await this.#withPackages(base);
    const history = histories.get(guest) ?? { absent: new Set(), rounds: 0 };
    const call = this.#callerOf(guest);
    let [hasReadAddress, hasLoaded] = [false, false];
    function address(): string {
      hasReadAddress = true;
      return href;
    }
    try {
      const round = history.rounds++;
      const load = appLoaderOf(this.#client, history.absent, round);
      await call("loadApp", { base, entry: inRound(this.#client.entry, round) }, { load, atOnce: { address } });
      hasLoaded = true;
      return await work(call);
    } catch (thrown) {
      if (!(thrown instanceof GuestError)) throw thrown;
      const { fault, message, guestName: name, guestStack } = thrown;
      const error = new GuestError(fault, message, { name, stack: withoutRounds(guestStack) });
      // Modules that read the address may have failed on one visitor's, which must not cost the others their pages.
      if (!hasLoaded && !hasReadAddress) this.#failure = { error, at: clock.now() };
      throw error;
    } finally {
      history.bytes ??= guest.bytes;
      release(guest, hasLoaded && guest.bytes - history.bytes < MAX_GROWTH_BYTES ? this.#keyOf(base) : undefined);
    }
  }

  /** Frees the guest that was kept for the next page. */
  async end(base: string): Promise<void> {
    release(await acquire(this.#keyOf(base)));
  }

  #keyOf(base: string): string {
    return `${this.#code.owner}/${this.#client.hash}/${base}`;
  }

  #failureKeyOf(name: string): string {
    return `${this.#code.owner} ${this.#client.chunks?.find((chunk) => chunk.name === name)?.hash}`;
  }

  /** A guest keeps a module that has failed, so after each such package another guest goes on without it. */
  async #withPackages(base: string): Promise<Guest> {
    for (;;) {
      const guest = await acquire(this.#keyOf(base), `${this.#code.owner}/client`);
      if (histories.has(guest)) return guest;
      try {
        const all = packagesOf(this.#client);
        const sound = all.filter((name) => msSince(failedChunks.get(this.#failureKeyOf(name)) ?? 0) > RETRY_CHUNK_MS);
        const largest = largestPackagesOf(this.#client, sound, MAX_PACKAGE_BYTES);
        const wanted = sound.filter((name) => !largest.includes(name));
        if (await this.#loadPackages(guest, base, wanted)) {
          histories.set(guest, { absent: new Set(all.filter((name) => !wanted.includes(name))), rounds: 0 });
          return guest;
        }
      } catch (error) {
        release(guest);
        throw error;
      }
      release(guest);
    }
  }

  /** False when one has failed. */
  async #loadPackages(guest: Guest, base: string, names: string[]): Promise<boolean> {
    const loaded = new Set<string>();
    const loadSdk = appLoaderOf(this.#client, new Set(), 0);
    for (const name of names) {
      const chunks = await readChunks(this.#client, name, loaded, this.#code.readContent);
      const lease = holdMemory(2 * [...chunks.values()].reduce((sum, { length }) => sum + length, 0));
      try {
        const load = (module: string) => chunks.get(module) ?? loadSdk(module);
        await this.#callerOf(guest)("loadPackage", { base, name }, { load });
      } catch (error) {
        if (!(error instanceof GuestError) || error.fault === "stopped") throw error;
        failedChunks.set(this.#failureKeyOf(name), clock.now());
        return false;
      } finally {
        lease.release();
      }
      for (const chunk of chunks.keys()) loaded.add(chunk);
    }
    return true;
  }

  #callerOf(guest: Guest): CallClient {
    const { governor, signal } = this.#code;
    return (name, argument, more) => {
      const supervision = governor?.supervise({ handler: name, userId: "" }, true);
      // Each package overruns once at most, and is then left out.
      if (supervision && name === "loadPackage") supervision.suspension = () => undefined;
      const closed = { host: {}, allowedHosts: [], onLog() {} };
      const module = "lakebed/internal/render";
      return guest.call({ module, name, argument, ...more, ...closed, timeoutMs: 10_000, supervision, signal });
    };
  }
}
