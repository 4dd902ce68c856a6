import {
  newQuickJSWASMModuleFromVariant,
  newVariant,
  type QuickJSContext,
  type QuickJSWASMModule,
  RELEASE_SYNC,
  releaseSyncWasmModule,
} from "@cf-wasm/quickjs/workerd";
import { outOfMemory } from "./errors.ts";

const PAGES_PER_MIB = 16;
const MEMORY = { initial: 16 * PAGES_PER_MIB, maximum: 32 * PAGES_PER_MIB };

/** The allocator asks this often for more memory, for less each time, before an allocation fails. */
const GROW_ATTEMPTS = 3;

/** Wasm memory never shrinks, so an engine that has grown past this takes no new guests. */
const RETIRE_AT_BYTES = 26 * 1024 * 1024;

/** About 740 frames. With more, V8's own stack overflows first. */
const STACK_BYTES = 128 * 1024;

const encoder = new TextEncoder();

/** The private parts of quickjs-emscripten 0.32 that are replaced below. The containment tests cover them. */
interface Internals {
  module: {
    _malloc(bytes: number): number;
    callbacks: { shouldInterrupt(): number };
    lengthBytesUTF8(text: string): number;
    stringToUTF8(text: string, pointer: number, bytes: number): void;
  };
}

/** One QuickJS instance in a memory of its own, whose maximum is the only memory limit that holds. */
export class Engine {
  readonly #quickjs: QuickJSWASMModule;
  readonly #memory: WebAssembly.Memory;
  #damaged = false;
  #failedAllocations = 0;
  #poll: () => boolean = () => false;

  private constructor(quickjs: QuickJSWASMModule, memory: WebAssembly.Memory) {
    this.#quickjs = quickjs;
    this.#memory = memory;
    const { module } = quickjs as unknown as Internals;
    // The binding's own callback catches a throw, which is the one thing that a promise cannot swallow.
    module.callbacks.shouldInterrupt = () => Number(this.#poll());
    // The binding would write to the null pointer of a failed allocation, over what other guests own.
    const allocate = module._malloc;
    module._malloc = (bytes) => {
      const pointer = allocate(bytes);
      if (pointer === 0) throw outOfMemory();
      return pointer;
    };
    const grow = memory.grow.bind(memory);
    let refusals = 0;
    memory.grow = (pages) => {
      try {
        const before = grow(pages);
        refusals = 0;
        return before;
      } catch (error) {
        if (++refusals % GROW_ATTEMPTS === 0) this.#failedAllocations++;
        throw error;
      }
    };
    // The binding encodes text in a loop of its own, which is many times slower.
    module.lengthBytesUTF8 = (text) => Buffer.byteLength(text);
    module.stringToUTF8 = (text, pointer, bytes) => {
      const target = new Uint8Array(memory.buffer, pointer, bytes);
      target[encoder.encodeInto(text, target).written] = 0;
    };
  }

  static async start(): Promise<Engine> {
    const wasmMemory = new WebAssembly.Memory(MEMORY);
    const variant = newVariant(RELEASE_SYNC, { wasmModule: releaseSyncWasmModule, wasmMemory });
    return new Engine(await newQuickJSWASMModuleFromVariant(variant), wasmMemory);
  }

  /** Its guests may finish their calls, but it takes no more. */
  get retired(): boolean {
    return this.#damaged || this.#memory.buffer.byteLength > RETIRE_AT_BYTES;
  }

  get failedAllocations(): number {
    return this.#failedAllocations;
  }

  retire(): void {
    this.#damaged = true;
  }

  /** A context in a runtime of its own, so that it shares no object with any other. */
  newContext(): QuickJSContext {
    const runtime = this.#quickjs.newRuntime({ maxStackSizeBytes: STACK_BYTES, interruptHandler: () => false });
    const context = runtime.newContext();
    // When memory grows during a job, the binding loses that job's context and would make, and leak, another.
    runtime.newContext = () => context;
    return context;
  }

  dispose(context: QuickJSContext): void {
    // Freeing a runtime that was unwound aborts. It goes with the engine's memory.
    if (this.#damaged) return;
    try {
      context.dispose();
      context.runtime.dispose();
    } catch {
      this.retire();
    }
  }

  /** Runs guest code. `poll` is asked at every tick whether to interrupt it, and may throw to unwind it. */
  enter<T>(poll: () => boolean, work: () => T): T {
    this.#poll = poll;
    try {
      return work();
    } catch (error) {
      this.retire();
      throw error;
    } finally {
      this.#poll = () => false;
    }
  }
}
