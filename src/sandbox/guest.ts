import type { QuickJSContext, QuickJSHandle } from "@cf-wasm/quickjs/workerd";
import { GUEST_BOOT } from "../generated/guest.ts";
import { clock } from "../lib/clock.ts";
import { MIB } from "../lib/memory.ts";
import { ApiError } from "../protocol/errors.ts";
import type { ToGuest } from "../protocol/guest.ts";
import { Budget } from "./budget.ts";
import { Call, turnsOf } from "./call.ts";
import { type Engine, GUEST_BYTES, type Tenancy } from "./engine.ts";
import { GuestError, outOfMemory, sandboxBusy, tooDeep } from "./errors.ts";
import type { GuestCall } from "./guest-call.ts";
import { crossingCostOf } from "./host-costs.ts";

/** How long a held guest may sit between calls before its borrower counts as gone. */
const HOLD_MS = 150_000;
const JOBS_PER_ROUND = 1000;
/** QuickJS frees cycles late, so a guest that was handed this much in one call would idle on its neighbours' memory. */
const BULKY_CHARACTERS = 1_000_000;
/** A guest that finds its engine full while it holds less than this is not to blame. */
const MODEST_BYTES = 12 * MIB;
const PARSE_SECONDS = 2;

/** One JavaScript world. It runs one call at a time, and keeps its modules and globals between calls. */
export class Guest {
  readonly #engine: Engine;
  readonly #tenancy: Tenancy;
  #receive: QuickJSHandle | undefined;
  #call: Call | undefined;
  #ended = false;
  #leftWork = false;
  #handed = 0;
  #isRunning = false;
  #isEvicted = false;
  /** Of all that `parses` is given. */
  readonly #parsing = new Budget(PARSE_SECONDS);
  /** Until when its borrower is taken to be alive. */
  neededUntil = 0;

  constructor(engine: Engine) {
    this.#engine = engine;
    this.#tenancy = engine.newTenancy();
  }

  get bytes(): number {
    return this.#tenancy.bytes;
  }

  get hasStarted(): boolean {
    return this.#receive !== undefined;
  }

  get isRunning(): boolean {
    return this.#isRunning;
  }

  /** A limit ended it, so it takes no more calls. */
  get ended(): boolean {
    return this.#ended;
  }

  /** An allocation of its code has failed. That need not fail a call: the error may be caught, or lost with a promise. */
  get lackedMemory(): boolean {
    return this.#tenancy.failedAllocations > 0;
  }

  get reusable(): boolean {
    return !this.#ended && !this.#leftWork && !this.#call && !this.lackedMemory && this.#handed < BULKY_CHARACTERS;
  }

  renew(ms = HOLD_MS): void {
    this.neededUntil = clock.now() + ms;
  }

  /** Calls a module's export with one JSON argument, and gives its JSON result. Fails with a `GuestError`. */
  async call(request: GuestCall): Promise<unknown> {
    // Before the call begins, so that a rest is no part of its time.
    for (const turns = turnsOf(request); turns.mustWait(this.hasStarted); ) await turns.wait();
    if (this.#isEvicted) throw sandboxBusy();
    if (this.#ended || this.#call) throw new GuestError("stopped", "An earlier failure ended this sandbox");
    const suspension = request.supervision?.suspension();
    if (suspension?.refuses) throw new ApiError("busy", suspension.message);
    const call = new Call(request, this.bytes, (message) => this.#deliver(call, message));
    this.#call = call;
    this.#handed = 0;
    this.renew(request.timeoutMs + 5000);
    try {
      call.send({ module: request.module, name: request.name, argument: request.argument, now: request.now });
      return await call.result;
    } catch (error) {
      this.#ended ||= !(error instanceof GuestError) || error.fault !== "threw";
      throw error;
    } finally {
      this.#leftWork ||= call.waiting;
      this.#call = undefined;
      this.renew();
    }
  }

  /** Whether this is a well-formed module. It does not run, and what it imports is not looked at. */
  parses(code: string): boolean {
    const [tenancy, budget] = [this.#engine.newTenancy(), this.#parsing];
    const limits = {
      budget,
      maxBytes: GUEST_BYTES,
      get mustStop() {
        return budget.spent;
      },
    };
    this.#isRunning = true;
    try {
      return this.#engine.enter(tenancy, limits, () => {
        const context = this.#engine.newContext(tenancy);
        context.runtime.setModuleLoader(() => "");
        const result = context.evalCode(code, "module", { type: "module", compileOnly: true });
        result.dispose();
        return !result.error;
      });
    } catch {
      return false;
    } finally {
      this.#isRunning = false;
      this.#engine.vacate(tenancy, () => {});
    }
  }

  dispose(): void {
    this.#call?.fail(new GuestError("stopped", "The call was stopped"));
    this.#vacate();
  }

  /** Takes its memory away. Its call belongs to another object, whose timers only it can touch, so that fails when it wakes. */
  evict(): void {
    this.#isEvicted = true;
    this.#vacate();
  }

  #vacate(): void {
    this.#ended = true;
    this.#engine.vacate(this.#tenancy, () => this.#receive?.dispose());
  }

  /** Hands the guest one message, and runs it until it can do no more without the host. */
  #deliver(call: Call, message: ToGuest): void {
    if (this.#isEvicted) {
      call.refuse(sandboxBusy());
      return;
    }
    let failure: GuestError | undefined;
    this.#isRunning = true;
    try {
      this.#engine.enter(this.#tenancy, call, () => this.#run(call, JSON.stringify(message)));
    } catch (error) {
      // V8's stack overflowed, the budget unwound the engine, or it trapped for want of memory.
      failure = error instanceof GuestError ? error : error instanceof RangeError ? tooDeep() : outOfMemory();
    }
    this.#isRunning = false;
    if ((this.#tenancy.crowdedAtBytes ?? MODEST_BYTES) < MODEST_BYTES) call.refuse(sandboxBusy());
    else if (failure) call.fail(failure);
    else call.afterSlice();
  }

  #run(call: Call, message: string): void {
    const context = this.#tenancy.context ?? this.#boot();
    const { runtime } = context;
    this.#handed += message.length;
    call.budget.charge(crossingCostOf(message.length));
    const receive = this.#receive ?? context.undefined;
    const received = context
      .newString(message)
      .consume((text) => context.callFunction(receive, context.undefined, text));
    let thrown = received.error;
    if (!received.error) received.dispose();
    while (!thrown && !call.mustStop && runtime.hasPendingJob())
      thrown = runtime.executePendingJobs(JOBS_PER_ROUND).error;
    // Only what a guest cannot catch gets this far.
    if (thrown) call.threw(thrown.consume((error) => context.dump(error)));
  }

  #boot(): QuickJSContext {
    const context = this.#engine.newContext(this.#tenancy);
    context.runtime.setModuleLoader(
      (name) => this.#call?.request.load(name) ?? { error: new Error(`Cannot find the module "${name}"`) },
      (_importer, name) => name,
    );
    const expose = (name: string, implementation: (...args: QuickJSHandle[]) => QuickJSHandle | undefined) =>
      context.newFunction(name, implementation).consume((handle) => context.setProp(context.global, name, handle));

    expose("__send", (name, json, id) => {
      const reply = this.#call?.accept(context.getString(name), context.getString(json), context.getNumber(id));
      if (this.#call?.mustStop) this.#engine.check();
      return reply === undefined ? undefined : context.newString(reply);
    });
    // Bytes travel in JSON as base64, which is too slow to compute in the guest.
    const charged = (base64: string) => {
      this.#call?.budget.charge(crossingCostOf(base64.length / 4));
      if (this.#call?.mustStop) this.#engine.check();
      return base64;
    };
    expose("__toBase64", (buffer) =>
      context.newString(
        charged(context.getArrayBuffer(buffer).consume(({ value }) => Buffer.from(value).toString("base64"))),
      ),
    );
    expose("__fromBase64", (text) =>
      context.newArrayBuffer(new Uint8Array(Buffer.from(charged(context.getString(text)), "base64")).buffer),
    );
    context.unwrapResult(context.evalCode(GUEST_BOOT, "lakebed/boot", { type: "global" })).dispose();
    this.#receive = context.getProp(context.global, "__receive");
    return context;
  }
}
