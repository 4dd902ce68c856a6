import type { QuickJSContext } from "@cf-wasm/quickjs/workerd";
import { MIB } from "../lib/memory.ts";
import type { Budget } from "./budget.ts";
import { GuestError } from "./errors.ts";
import { HEAP_START, Instance } from "./instance.ts";

/** With QuickJS's own objects and the SDK, this leaves a guest's code about 25 MiB. */
export const GUEST_BYTES = 28 * MIB;

/** About what slow code burns. `npm run bench -- fuel` shows how long each kind of work then lasts. */
const FUEL_PER_MS = 5_000_000;
/** The budget is looked at each time that this much is gone. */
const TANK = FUEL_PER_MS;
const FULL = 2 ** 31 - 1;

/** How long code that must stop has to reach an interrupt, whose error names the line. Then it is unwound. */
const GRACE_MS = 30;

/** About 740 frames. With more, V8's own stack overflows first. */
const STACK_BYTES = 128 * 1024;

/** One guest's part of an engine. */
export interface Tenancy {
  readonly id: number;
  bytes: number;
  failedAllocations: number;
  /** What it held when it found the engine full. */
  crowdedAtBytes?: number;
  /** It was stopped in the middle of QuickJS's own code, so its runtime cannot be entered again. */
  isUnwound: boolean;
  context?: QuickJSContext;
}

/** What limits the code that is run. */
export interface Limits {
  readonly budget: Budget;
  readonly mustStop: boolean;
  /** What it may hold in all. */
  readonly maxBytes: number;
}

/** What an engine asks of its pool. */
export interface Landlord {
  mayGrow(bytes: number): boolean;
  /** Ends a guest of this engine, so that the running one can hold `growth` more than when it was entered. False when there is none to end. */
  makeRoom(engine: Engine, growth: number): boolean;
}

interface Running {
  tenancy: Tenancy;
  limits: Limits;
  stopsAtMs?: number;
}

/** One QuickJS instance in a memory of its own. It counts each guest's work and memory. */
export class Engine {
  #instance!: Instance;
  #running: Running | undefined;
  #tenancies = 0;
  #usedBytes = 0;
  #isBroken = false;

  static async start(landlord: Landlord): Promise<Engine> {
    const engine = new Engine();
    engine.#instance = await Instance.start({
      refuel: () => engine.#refuel(),
      makeRoom: (bytes) => engine.#makeRoom(landlord, bytes),
      refused() {
        if (engine.#running) engine.#running.tenancy.failedAllocations++;
      },
      mayGrow: landlord.mayGrow,
    });
    return engine;
  }

  get bytes(): number {
    return this.#instance.bytes;
  }

  /** What its guests hold. */
  get usedBytes(): number {
    return this.#usedBytes;
  }

  /** It trapped, or V8's stack overflowed in it, perhaps in the allocator. Its guests may finish, but it takes no more. */
  get isBroken(): boolean {
    return this.#isBroken;
  }

  newTenancy(): Tenancy {
    return { id: ++this.#tenancies, bytes: 0, failedAllocations: 0, isUnwound: false };
  }

  /** A context in a runtime of its own, so that it shares no object with any other. Call it inside `enter`. */
  newContext(tenancy: Tenancy): QuickJSContext {
    const interruptHandler = () => this.#running?.limits.mustStop ?? false;
    const runtime = this.#instance.quickjs.newRuntime({ maxStackSizeBytes: STACK_BYTES, interruptHandler });
    const context = runtime.newContext();
    // When memory grows during a job, the binding loses that job's context and would make, and leak, another.
    runtime.newContext = () => context;
    tenancy.context = context;
    return context;
  }

  /** Runs a guest's code. A throw leaves the guest unwound. */
  enter<T>(tenancy: Tenancy, limits: Limits, work: () => T): T {
    const { fuel, owner, room, stackPointer } = this.#instance.exports;
    const running: Running = { tenancy, limits };
    const { maxBytes } = limits;
    this.#running = running;
    fuel.value = TANK;
    owner.value = tenancy.id;
    room.value = maxBytes - tenancy.bytes;
    limits.budget.resume();
    try {
      return work();
    } catch (error) {
      stackPointer.value = HEAP_START;
      if (tenancy.isUnwound) throw limits.budget.overrun();
      tenancy.isUnwound = true;
      this.#isBroken ||= !(error instanceof GuestError);
      throw error;
    } finally {
      limits.budget.charge((TANK - fuel.value) / FUEL_PER_MS);
      this.#resize(tenancy, maxBytes - room.value);
      this.#running = undefined;
    }
  }

  /** Gives back all of a guest's memory. `release` disposes of its handles. Another guest may be running. */
  vacate(tenancy: Tenancy, release: () => void): void {
    const { context } = tenancy;
    tenancy.context = undefined;
    try {
      // QuickJS's own way costs less, but only a sound runtime gets through it.
      const isSound = !tenancy.isUnwound && tenancy.failedAllocations === 0 && !this.#isBroken;
      if (context && isSound && !this.#running) this.#dispose(tenancy, context, release);
      else if (context) this.#instance.forget(context);
      if (tenancy.bytes > 0) this.#instance.freeAll(tenancy.id);
    } catch {
      this.#isBroken = true;
    }
    this.#resize(tenancy, 0);
  }

  #dispose(tenancy: Tenancy, context: QuickJSContext, release: () => void): void {
    const { fuel, owner, room } = this.#instance.exports;
    fuel.value = FULL;
    owner.value = tenancy.id;
    room.value = GUEST_BYTES;
    release();
    context.dispose();
    context.runtime.dispose();
    this.#resize(tenancy, tenancy.bytes - (room.value - GUEST_BYTES));
  }

  #resize(tenancy: Tenancy, bytes: number): void {
    this.#usedBytes += bytes - tenancy.bytes;
    tenancy.bytes = bytes;
  }

  /** Begins to stop the running guest, if it must. The host's work for it burns no fuel, so it could go on for long unseen. */
  check(): void {
    const running = this.#running;
    if (!running?.limits.mustStop || running.stopsAtMs !== undefined) return;
    running.stopsAtMs = running.limits.budget.countedMs + GRACE_MS;
    if (running.tenancy.context) this.#instance.askSoon(running.tenancy.context);
  }

  #refuel(): void {
    const { fuel } = this.#instance.exports;
    const running = this.#running;
    running?.limits.budget.charge((TANK - fuel.value) / FUEL_PER_MS);
    fuel.value = TANK;
    this.check();
    if (running?.stopsAtMs === undefined || running.limits.budget.countedMs < running.stopsAtMs) return;
    // Built-ins ignore an interrupt and promises swallow it. The binding may catch this too, so the tank stays empty.
    fuel.value = -1;
    running.tenancy.isUnwound = true;
    throw new Error("The guest is unwound");
  }

  #makeRoom(landlord: Landlord, wanted: number): boolean {
    if (!this.#running) return false;
    const { tenancy, limits } = this.#running;
    const bytes = limits.maxBytes - this.#instance.exports.room.value;
    if (landlord.makeRoom(this, bytes + wanted - tenancy.bytes)) return true;
    tenancy.crowdedAtBytes = bytes;
    return false;
  }
}
