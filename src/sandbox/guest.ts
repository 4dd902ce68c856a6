import type { QuickJSContext, QuickJSHandle } from "@cf-wasm/quickjs/workerd";
import { GUEST_BOOT } from "../generated/guest.ts";
import { clock } from "../lib/clock.ts";
import type { ToGuest } from "../protocol/guest.ts";
import { Call, type GuestCall } from "./call.ts";
import type { Engine } from "./engine.ts";
import { GuestError, outOfMemory, tooDeep } from "./errors.ts";

/** How long a held guest may sit between calls before its borrower counts as gone. */
const HOLD_MS = 150_000;
const JOBS_PER_ROUND = 1000;
/** QuickJS frees cycles late, so a guest that was handed this much in one call would idle on its neighbours' memory. */
const BULKY_CHARACTERS = 1_000_000;

/** One JavaScript world. It runs one call at a time, and keeps its modules and globals between calls. */
export class Guest {
  readonly #engine: Engine;
  #context: QuickJSContext | undefined;
  #receive: QuickJSHandle | undefined;
  #call: Call | undefined;
  #ended = false;
  #leftWork = false;
  #handed = 0;
  #lackedMemory = false;
  /** Until when its borrower is taken to be alive. */
  neededUntil = 0;

  constructor(engine: Engine) {
    this.#engine = engine;
  }

  /** A limit ended it, so it takes no more calls. */
  get ended(): boolean {
    return this.#ended;
  }

  /** An allocation of its code has failed. That need not fail a call: the error may be caught, or lost with a promise. */
  get lackedMemory(): boolean {
    return this.#lackedMemory;
  }

  get reusable(): boolean {
    return !this.#ended && !this.#leftWork && !this.#call && !this.#engine.retired && this.#handed < BULKY_CHARACTERS;
  }

  renew(ms = HOLD_MS): void {
    this.neededUntil = clock.now() + ms;
  }

  /** Calls a module's export with one JSON argument, and gives its JSON result. Fails with a `GuestError`. */
  async call(request: GuestCall): Promise<unknown> {
    if (this.#ended || this.#call) throw new GuestError("stopped", "An earlier failure ended this sandbox");
    const call = new Call(request, (message) => this.#deliver(call, message));
    this.#call = call;
    this.#handed = 0;
    this.renew(request.timeoutMs + 5000);
    try {
      call.send({ module: request.module, name: request.name, argument: request.argument });
      return await call.result;
    } catch (error) {
      this.#ended = !(error instanceof GuestError) || error.fault !== "threw";
      if (error instanceof GuestError && error.fault === "memory") this.#engine.retire();
      throw error;
    } finally {
      this.#leftWork ||= call.waiting;
      this.#call = undefined;
      this.renew();
    }
  }

  /** Whether this is a well-formed module. It does not run, and what it imports is not looked at. */
  parses(code: string): boolean {
    const context = this.#engine.newContext();
    context.runtime.setModuleLoader(() => "");
    try {
      const compile = () => context.evalCode(code, "module", { type: "module", compileOnly: true });
      const result = this.#engine.enter(() => false, compile);
      result.dispose();
      return !result.error;
    } catch {
      return false;
    } finally {
      this.#engine.dispose(context);
    }
  }

  dispose(): void {
    this.#ended = true;
    this.#call?.fail(new GuestError("stopped", "The call was stopped"));
    if (!this.#context) return;
    this.#receive?.dispose();
    this.#engine.dispose(this.#context);
    this.#context = undefined;
  }

  /** Hands the guest one message, and runs it until it can do no more without the host. */
  #deliver(call: Call, message: ToGuest): void {
    const { failedAllocations } = this.#engine;
    try {
      call.budget.resume();
      this.#engine.enter(
        () => call.poll(),
        () => this.#run(call, JSON.stringify(message)),
      );
    } catch (error) {
      // V8's stack overflowed, the budget unwound the engine, or it trapped for want of memory.
      call.fail(error instanceof GuestError ? error : error instanceof RangeError ? tooDeep() : outOfMemory());
    }
    this.#lackedMemory ||= this.#engine.failedAllocations > failedAllocations;
    call.afterSlice();
  }

  #run(call: Call, message: string): void {
    const context = this.#context ?? this.#boot();
    const { runtime } = context;
    this.#handed += message.length;
    const receive = this.#receive ?? context.undefined;
    const received = context
      .newString(message)
      .consume((text) => context.callFunction(receive, context.undefined, text));
    let thrown = received.error;
    if (!received.error) received.dispose();
    while (!thrown && !call.mustStop && runtime.hasPendingJob()) {
      thrown = runtime.executePendingJobs(JOBS_PER_ROUND).error;
      call.budget.charge(0);
    }
    // Only what a guest cannot catch gets this far.
    if (thrown) call.threw(thrown.consume((error) => context.dump(error)));
  }

  #boot(): QuickJSContext {
    const context = this.#engine.newContext();
    this.#context = context;
    context.runtime.setModuleLoader(
      (name) => this.#call?.request.load(name) ?? { error: new Error(`Cannot find the module "${name}"`) },
      (_importer, name) => name,
    );
    const expose = (name: string, implementation: (...args: QuickJSHandle[]) => QuickJSHandle | undefined) =>
      context.newFunction(name, implementation).consume((handle) => context.setProp(context.global, name, handle));

    expose("__send", (name, json, id) => {
      const reply = this.#call?.accept(context.getString(name), context.getString(json), context.getNumber(id));
      return reply === undefined ? undefined : context.newString(reply);
    });
    // Bytes travel in JSON as base64, which is too slow to compute in the guest.
    expose("__toBase64", (buffer) =>
      context.newString(context.getArrayBuffer(buffer).consume(({ value }) => Buffer.from(value).toString("base64"))),
    );
    expose("__fromBase64", (text) =>
      context.newArrayBuffer(new Uint8Array(Buffer.from(context.getString(text), "base64")).buffer),
    );
    context.unwrapResult(context.evalCode(GUEST_BOOT, "lakebed/boot", { type: "global" })).dispose();
    this.#receive = context.getProp(context.global, "__receive");
    return context;
  }
}
