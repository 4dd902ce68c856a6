import * as z from "zod";
import { type CancelTimer, clock } from "../lib/clock.ts";
import { clip } from "../lib/words.ts";
import type { LogEntry } from "../protocol/app.ts";
import { ApiError, INTERNAL_FAILURE, isApiError } from "../protocol/errors.ts";
import { type ErrorData, errorData, type Outcome, type ToGuest } from "../protocol/guest.ts";
import { Budget } from "./budget.ts";
import { GuestError, isBug, outOfMemory, tooDeep } from "./errors.ts";
import { BlockedFetch, guardedFetch } from "./fetch.ts";
import { parseForm } from "./form.ts";
import type { Governor } from "./governor.ts";
import type { HostFunctions } from "./host-function.ts";
import { subtle } from "./subtle.ts";
import { WEB_FUNCTIONS } from "./web.ts";

export interface GuestCall {
  module: string;
  /** The export to call. */
  name: string;
  argument: unknown;
  /** A module's code. Names arrive exactly as they are imported. */
  load(name: string): string | undefined;
  /** What the guest may ask for with `callHost`, besides timers, `fetch`, forms and `crypto.subtle`. They refuse with `ApiError`. */
  host: HostFunctions;
  /** What it may ask for with `askHost`, and is told at once. These must not enter a guest. */
  atOnce?: HostFunctions;
  allowedHosts: readonly string[];
  /** With this message, every `fetch` fails. */
  fetchRefusal?: string;
  /** `stack` is that of an error among what was logged. */
  onLog(entry: LogEntry, stack?: string): void;
  /** Waiting included. */
  timeoutMs: number;
  computeSeconds?: number;
  signal?: AbortSignal;
  governor?: Governor;
}

const KEPT_LOG_ENTRIES = 200;
const MAX_LOG_ENTRIES = 5000;
const MAX_LOG_CHARACTERS = 4000;
const MAX_PENDING_REQUESTS = 2000;
const MAX_MESSAGE_CHARACTERS = 8_000_000;

const Thrown = z.object({ name: z.string(), message: z.string(), stack: z.string().optional() });
const Returned = z.object({ value: z.unknown().optional(), error: Thrown.nullable().optional() });
const Logged = z.object({
  level: z.enum(["info", "warn", "error"]),
  message: z.string(),
  data: z.json().optional(),
  stack: z.string().optional(),
});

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
  readonly #deliver: (message: ToGuest) => void;
  readonly #settle = Promise.withResolvers<unknown>();
  readonly #timers = new Map<number, CancelTimer>();
  readonly #pending = new Set<number>();
  /** What waits for the guest while its app rests. */
  readonly #inbox: ToGuest[] = [];
  readonly #cancelTimeout: CancelTimer;
  #fetches: AbortController | undefined;
  #blockedFetch: string | undefined;
  #returned: { value?: unknown } | undefined;
  #failure: GuestError | undefined;
  /** What a host function threw that was no refusal. It fails the call, whatever the guest makes of it. */
  #bug: { error: unknown } | undefined;
  /** The request whose answer is the call's result. */
  #forwarded = 0;
  #logged = 0;
  #over = false;

  constructor(request: GuestCall, deliver: (message: ToGuest) => void) {
    this.request = request;
    this.budget = new Budget(request.computeSeconds ?? 2);
    this.result = this.#settle.promise;
    this.#deliver = deliver;
    const late = () => this.fail(new GuestError("timeout", `The code took more than ${request.timeoutMs / 1000} s`));
    this.#cancelTimeout = clock.after(request.timeoutMs, late);
    if (request.signal?.aborted) this.#stop();
    request.signal?.addEventListener("abort", this.#stop);
  }

  /** The guest still awaits an answer. */
  get waiting(): boolean {
    return this.#pending.size + this.#inbox.length > 0;
  }

  /** Hands the guest a message, in order, once its app may run. */
  send(message: ToGuest): void {
    if (this.#inbox.push(message) === 1) this.#drain();
  }

  #drain(): void {
    const { governor } = this.request;
    while (!this.#over && !governor?.restMs) {
      const message = this.#inbox.shift();
      if (!message) return;
      const [startedAt, before] = [clock.now(), this.budget.usedMs];
      this.#deliver(message);
      governor?.ran(startedAt, this.budget.usedMs - before);
    }
    if (!this.#over && this.#inbox.length > 0) clock.after(governor?.restMs ?? 0, () => this.#drain());
  }

  /** A limit has been passed, so the guest must run no further. */
  get mustStop(): boolean {
    return this.budget.spent || (this.#failure !== undefined && this.#failure.fault !== "threw");
  }

  poll(): boolean {
    return this.budget.poll(this.mustStop);
  }

  /** Takes a message from the guest. One with an `id` is answered later, and any other at once. */
  accept(name: string, json: string, id: number): string | undefined {
    if (this.#over) return undefined;
    this.budget.charge(0.5 + json.length / 10_000);
    try {
      if (json.length > MAX_MESSAGE_CHARACTERS) throw new RangeError("A value that leaves the app holds at most 8 MB");
      const argument: unknown = JSON.parse(json);
      const value = id > 0 ? this.#start(id, name, argument) : this.#answer(name, argument);
      return value === undefined ? undefined : JSON.stringify({ value });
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

  /** The guest has run as far as it can. */
  afterSlice(): void {
    if (this.budget.spent && (this.#failure?.fault ?? "threw") === "threw") this.#failure = this.budget.overrun();
    if (this.#failure || this.#returned) this.#end();
    else if (!this.waiting) this.fail(new GuestError("stalled", "The code awaits a promise that can never settle"));
  }

  readonly #stop = () => this.fail(new GuestError("stopped", "The call was stopped"));

  #end(): void {
    if (this.#over) return;
    this.#over = true;
    for (const cancel of [this.#cancelTimeout, ...this.#timers.values()]) cancel();
    this.#fetches?.abort();
    this.request.signal?.removeEventListener("abort", this.#stop);
    if (this.#failure?.fault === "threw") this.#failure.blockedFetch = this.#blockedFetch;
    if (this.#failure) this.request.governor?.failed(this.#failure.fault);
    if (this.#bug) this.#settle.reject(this.#bug.error);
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
    } else if (name === "log") {
      this.#log(Logged.parse(argument));
    } else if (name === "cancel") {
      const id = z.number().parse(argument);
      this.#timers.get(id)?.();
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

  #log({ level, message, data, stack }: z.infer<typeof Logged>): void {
    const at = clock.iso();
    if (++this.#logged <= KEPT_LOG_ENTRIES) {
      const json = JSON.stringify(data) ?? "";
      const entry = {
        at,
        level,
        message: clip(message, MAX_LOG_CHARACTERS),
        data: json === clip(json, MAX_LOG_CHARACTERS) ? data : clip(json, MAX_LOG_CHARACTERS),
      };
      this.request.onLog(entry, stack?.slice(0, MAX_LOG_CHARACTERS));
    } else if (this.#logged === KEPT_LOG_ENTRIES + 1) {
      this.request.onLog({
        at,
        level: "warn",
        message: `Only a call's first ${KEPT_LOG_ENTRIES} log entries are kept`,
      });
    } else if (this.#logged > MAX_LOG_ENTRIES) {
      this.#failure ??= new GuestError("logs", `The code wrote more than ${MAX_LOG_ENTRIES} log entries in one call`);
    }
  }

  #start(id: number, name: string, argument: unknown): void {
    if (this.#pending.size >= MAX_PENDING_REQUESTS) {
      throw new RangeError(`At most ${MAX_PENDING_REQUESTS} timers and requests may be pending at once`);
    }
    const reply = (outcome: Outcome) => {
      this.#timers.delete(id);
      if (this.#over || !this.#pending.delete(id)) return;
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
      // Later, because a host function may enter this engine, which is running now.
      Promise.resolve()
        .then(() => this.#perform(name, argument))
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

  #perform(name: string, argument: unknown): unknown {
    if (name === "subtle") return subtle(argument);
    if (name === "parseForm") return parseForm(argument);
    if (name === "fetch") {
      if (this.request.fetchRefusal) throw new TypeError(this.request.fetchRefusal);
      this.#fetches ??= new AbortController();
      return guardedFetch(argument, this.request.allowedHosts, this.#fetches.signal);
    }
    if (!Object.hasOwn(this.request.host, name)) throw new Error(`The host has no function "${name}"`);
    return Promise.try(() => this.request.host[name]?.(argument)).catch((error) => this.#hostFailed(error));
  }

  #hostFailed(error: unknown): never {
    if (!isBug(error)) throw error;
    this.#bug ??= { error };
    throw new ApiError("internal", INTERNAL_FAILURE);
  }
}
