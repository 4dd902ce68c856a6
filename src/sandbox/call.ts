import * as z from "zod";
import { type CancelTimer, clock } from "../lib/clock.ts";
import { MIB } from "../lib/memory.ts";
import { clip } from "../lib/words.ts";
import { ApiError, INTERNAL_FAILURE, isApiError } from "../protocol/errors.ts";
import { type ErrorData, errorData, type Outcome, type ToGuest } from "../protocol/guest.ts";
import { Budget } from "./budget.ts";
import { CallLog, MAX_LOG_CHARACTERS } from "./call-log.ts";
import { GUEST_BYTES } from "./engine.ts";
import { GuestError, isBug, outOfMemory, tooDeep } from "./errors.ts";
import { BlockedFetch, guardedFetch } from "./fetch.ts";
import { parseForm } from "./form.ts";
import type { GuestCall } from "./guest-call.ts";
import { costOf, crossingCostOf } from "./host-costs.ts";
import { subtle } from "./subtle.ts";
import { Transit } from "./transit.ts";
import { Turns } from "./turns.ts";
import { WEB_FUNCTIONS } from "./web.ts";

const MAX_PENDING_REQUESTS = 2000;
const MAX_MESSAGE_CHARACTERS = 8_000_000;

/** What a call of a suspended handler may still take, beside what its guest holds already. */
const SHORT_CALL = { ms: 200, bytes: 6 * MIB };

/** Builds, tests and simulated pages have no governor, and take their turns as one app. */
const CHECKS = new Turns();

export const turnsOf = (request: GuestCall): Turns => request.supervision?.turns ?? CHECKS;

const Thrown = z.object({ name: z.string(), message: z.string(), stack: z.string().optional() });
const Returned = z.object({ value: z.unknown().optional(), error: Thrown.nullable().optional() });
/** A guest knows nothing of the host's classes or files. */
function forGuest(error: unknown): ErrorData {
  const { name, message } = errorData(error);
  return { name: isApiError(error) ? "Error" : name, message };
}

/** The host's side of one call: what the guest asks for, and how it ends. Nothing that it started outlives it. */
export class Call {
  readonly request: GuestCall;
  readonly budget: Budget;
  readonly result: Promise<unknown>;
  /** What its guest may hold. */
  maxBytes = GUEST_BYTES;
  readonly #heldBytes: number;
  readonly #transit: Transit;
  readonly #log: CallLog;
  readonly #deliver: (message: ToGuest) => void;
  readonly #settle = Promise.withResolvers<unknown>();
  readonly #timers = new Map<number, CancelTimer>();
  readonly #pending = new Set<number>();
  /** What waits for the guest until its turn. */
  readonly #inbox: ToGuest[] = [];
  readonly #cancelTimeout: CancelTimer;
  #fetches: AbortController | undefined;
  #blockedFetch: string | undefined;
  #returned: { value?: unknown } | undefined;
  #failure: GuestError | undefined;
  /** A host function's bug, or the sandbox's own refusal. It fails the call, whatever the guest makes of it. */
  #hostError: { error: unknown } | undefined;
  /** Why the call has a short budget, if it has. */
  #suspension: string | undefined;
  /** The request whose answer is the call's result. */
  #forwarded = 0;
  /** Set while the guest wants no answer to its requests up to `upTo`. */
  #held: { upTo: number; fetchRefusal: string } | undefined;
  #lastId = 0;
  #isDraining = false;
  #gate: Promise<void> | undefined;
  #over = false;

  constructor(request: GuestCall, heldBytes: number, deliver: (message: ToGuest) => void) {
    this.request = request;
    this.#heldBytes = heldBytes;
    this.budget = new Budget(request.computeSeconds ?? 2, request.stretchSeconds);
    this.result = this.#settle.promise;
    this.#deliver = deliver;
    this.#log = new CallLog(request.onLog);
    this.#transit = new Transit(request.timeoutMs);
    const late = () => this.fail(new GuestError("timeout", `The code took more than ${request.timeoutMs / 1000} s`));
    this.#cancelTimeout = clock.after(request.timeoutMs, late);
    if (request.signal?.aborted) this.#stop();
    request.signal?.addEventListener("abort", this.#stop);
  }

  /** The guest still awaits an answer. */
  get waiting(): boolean {
    return this.#pending.size + this.#inbox.length > 0;
  }

  /** Hands the guest a message, in order, in its turn. */
  send(message: ToGuest): void {
    this.#inbox.push(message);
    if (!this.#isDraining) void this.#drain();
  }

  #nextIndex(): number {
    const upTo = this.#held?.upTo ?? 0;
    return this.#inbox.findIndex((message) => !("id" in message) || message.id > upTo);
  }

  async #drain(): Promise<void> {
    const turns = turnsOf(this.request);
    this.#isDraining = true;
    for (let index = this.#nextIndex(); index >= 0 && !this.#over; index = this.#nextIndex()) {
      if (turns.mustWait()) {
        await turns.wait();
        continue;
      }
      const [message] = this.#inbox.splice(index, 1) as [ToGuest];
      this.#heedSuspension();
      const [startedAt, { countedMs, deferredMs }] = [clock.now(), this.budget];
      this.#deliver(message);
      turns.ran(startedAt, this.budget.countedMs - countedMs, this.budget.deferredMs - deferredMs);
      if ("id" in message) this.#transit.release(message.id);
    }
    this.#isDraining = false;
  }

  /** One may begin while the call waits. */
  #heedSuspension(): void {
    this.#suspension ??= this.request.supervision?.suspension()?.message;
    if (this.#suspension === undefined) return;
    this.budget.shorten(SHORT_CALL.ms);
    this.maxBytes = Math.min(this.#heldBytes + SHORT_CALL.bytes, GUEST_BYTES);
  }

  /** A limit has been passed, so the guest must run no further. */
  get mustStop(): boolean {
    return this.budget.spent || (this.#failure !== undefined && this.#failure.fault !== "threw");
  }

  /** Takes a message from the guest. One with an `id` is answered later, and any other at once. */
  accept(name: string, json: string, id: number): string | undefined {
    if (this.#over) return undefined;
    this.budget.charge(crossingCostOf(json.length));
    try {
      if (json.length > MAX_MESSAGE_CHARACTERS) throw new RangeError("A value that leaves the app holds at most 8 MB");
      const argument: unknown = JSON.parse(json);
      this.budget.charge(costOf(name, argument, json.length), id > 0);
      if (this.budget.spent && name !== "return") throw this.budget.overrun();
      const value = id > 0 ? this.#start(id, name, argument, json.length) : this.#answer(name, argument);
      if (value === undefined) return undefined;
      const reply = JSON.stringify({ value });
      this.budget.charge(crossingCostOf(reply.length));
      return reply;
    } catch (error) {
      return JSON.stringify({ error: forGuest(error) });
    }
  }

  threw(error: unknown): void {
    // With no memory left, QuickJS cannot build the error, and throws null.
    const { name, message, stack } = Thrown.safeParse(error).data ?? {
      name: "InternalError",
      message: "out of memory",
    };
    if (this.budget.spent) this.#failure ??= this.budget.overrun(stack);
    else if (name === "InternalError" && /out of memory|string too long/.test(message))
      this.#failure ??= outOfMemory(stack);
    else if (message === "stack overflow") this.#failure ??= tooDeep(stack);
    else
      this.#failure ??= new GuestError("threw", clip(message, MAX_LOG_CHARACTERS), {
        name,
        stack: stack && clip(stack, MAX_LOG_CHARACTERS),
      });
  }

  fail(error: GuestError): void {
    this.#failure ??= error;
    this.#end();
  }

  /** Ends it for a reason that is not the code's. */
  refuse(error: ApiError): void {
    this.#hostError ??= { error };
    this.#end();
  }

  /** The guest has run as far as it can. */
  afterSlice(): void {
    if (this.budget.spent && (this.#failure?.fault ?? "threw") === "threw") this.#failure = this.budget.overrun();
    if (this.#failure || this.#returned) this.#end();
    else if (!this.waiting) this.fail(new GuestError("stalled", "The code awaits a promise that can never settle"));
    else this.#gate = this.request.onWait?.() ?? this.#gate;
  }

  readonly #stop = () => this.fail(new GuestError("stopped", "The call was stopped"));

  #end(): void {
    if (this.#over) return;
    this.#over = true;
    for (const cancel of [this.#cancelTimeout, ...this.#timers.values()]) cancel();
    this.#fetches?.abort();
    this.request.signal?.removeEventListener("abort", this.#stop);
    if (this.#failure?.fault === "threw") this.#failure.blockedFetch = this.#blockedFetch;
    this.#transit.close();
    if (!this.#hostError && (this.#failure?.fault === "cpu" || this.#failure?.fault === "memory")) {
      if (this.#suspension === undefined) this.request.supervision?.overran();
      else this.#hostError = { error: new ApiError("busy", this.#suspension) };
    }
    if (this.#hostError) this.#settle.reject(this.#hostError.error);
    else if (this.#failure) this.#settle.reject(this.#failure);
    else this.#settle.resolve(this.#returned?.value);
  }

  #answer(name: string, argument: unknown): unknown {
    if (name === "return") {
      const { value, error } = Returned.parse(argument);
      if (error === undefined) this.#returned ??= { value };
      else this.threw(error);
    } else if (name === "forward") {
      this.#forwarded = Number(argument);
    } else if (name === "holdAnswers") {
      this.#held = { upTo: this.#lastId, fetchRefusal: z.string().parse(argument) };
    } else if (name === "releaseAnswers") {
      this.#held = undefined;
    } else if (name === "log") {
      const failure = this.#log.add(argument);
      this.#failure ??= failure;
    } else if (name === "cancel") {
      const id = z.number().parse(argument);
      this.#timers.get(id)?.();
      if (this.#timers.has(id)) this.#transit.release(id);
      this.#timers.delete(id);
      this.#pending.delete(id);
    } else if (Object.hasOwn(WEB_FUNCTIONS, name)) {
      return WEB_FUNCTIONS[name]?.(argument);
    } else if (Object.hasOwn(this.request.atOnce ?? {}, name)) {
      try {
        return this.request.atOnce?.[name]?.(argument);
      } catch (error) {
        this.#hostFailed(error);
      }
    }
    return undefined;
  }

  #start(id: number, name: string, argument: unknown, length: number): void {
    const { maxPending = MAX_PENDING_REQUESTS } = this.request;
    if (this.#pending.size >= maxPending) {
      throw new RangeError(`At most ${maxPending} timers and requests may be pending at once`);
    }
    if (name === "fetch" && this.#held) throw new TypeError(this.#held.fetchRefusal);
    this.#lastId = id;
    this.#transit.holdRequest(id, length);
    const reply = (outcome: Outcome) => {
      this.#timers.delete(id);
      if (this.#over || !this.#pending.delete(id)) return this.#transit.release(id);
      if (id !== this.#forwarded || "error" in outcome || this.waiting) return this.send({ id, outcome });
      this.#returned = outcome;
      this.#end();
    };
    if (name === "sleep") {
      const ms = Math.min(z.number().parse(argument), this.request.timeoutMs + 1);
      this.#timers.set(
        id,
        clock.after(ms, () => reply({})),
      );
    } else {
      const perform = () => this.#perform(id, name, argument);
      // Later, because a host function may enter this engine, which is running now.
      Promise.resolve()
        .then(() => this.#gate?.then(perform) ?? perform())
        .then(
          (value) => reply({ value }),
          (error) => {
            if (error instanceof BlockedFetch) this.#blockedFetch = error.message;
            reply({ error: forGuest(error) });
          },
        );
    }
    this.#pending.add(id);
  }

  #perform(id: number, name: string, argument: unknown): unknown {
    if (name === "subtle") return subtle(argument);
    if (name === "parseForm") return parseForm(argument);
    if (name === "fetch") {
      this.request.onFetch?.();
      if (this.request.fetchRefusal) throw new TypeError(this.request.fetchRefusal);
      this.#fetches ??= new AbortController();
      return guardedFetch(argument, this.request, this.#fetches.signal, (body) => this.#transit.paced(id, body));
    }
    if (!Object.hasOwn(this.request.host, name)) throw new Error(`The host has no function "${name}"`);
    return Promise.try(() => this.request.host[name]?.(argument)).catch((error) => this.#hostFailed(error));
  }

  #hostFailed(error: unknown): never {
    if (!isBug(error)) throw error;
    this.#hostError ??= { error };
    throw new ApiError("internal", INTERNAL_FAILURE);
  }
}
