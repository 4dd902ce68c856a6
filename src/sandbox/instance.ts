// All that depends on the insides of one build of QuickJS: what scripts/build/quickjs.ts adds, and some private parts of
// quickjs-emscripten 0.32. The containment tests cover them.
import {
  newQuickJSWASMModuleFromVariant,
  newVariant,
  type QuickJSContext,
  type QuickJSWASMModule,
  RELEASE_SYNC,
  releaseSyncWasmModule,
} from "@cf-wasm/quickjs/workerd";
import { outOfMemory } from "./errors.ts";

const PAGE_BYTES = 65_536;
const INITIAL_PAGES = 96;
const MAX_PAGES = 1024;
/** Emscripten would grow by a fifth each time, and memory never shrinks. */
const SPARE_PAGES = 16;

/** The stack runs down from here, and the heap up. */
export const HEAP_START = 5_333_088;
/** The word that holds the heap's end. */
const HEAP_END_AT = 86_864;
/** In a context: the branches and calls left until it next asks whether to stop. */
const COUNTDOWN_OFFSET = 232;
const IN_USE = 2;

export interface Hooks {
  /** The fuel has run out. A throw unwinds the instance. */
  refuel(): void;
  /** The memory has no room for a block of this size. True when some has been freed. */
  makeRoom(bytes: number): boolean;
  /** An allocation has failed. */
  refused(): void;
  mayGrow(bytes: number): boolean;
}

type Counter = { value: number };

interface Exports extends Record<"fuel" | "owner" | "room" | "stackPointer", Counter> {
  free(block: number): void;
}

interface Internals {
  module: {
    _malloc(bytes: number): number;
    lengthBytesUTF8(text: string): number;
    stringToUTF8(text: string, pointer: number, bytes: number): void;
  };
  callbacks: { deleteContext(pointer: number): void; deleteRuntime(pointer: number): void };
}

/** `k` is asked for a memory of at least this size. */
type Imports = { a: { k(bytes: number): boolean } };

const pointersOf = (context: QuickJSContext) => context as unknown as Record<"ctx" | "rt", Counter>;
const encoder = new TextEncoder();

export class Instance {
  readonly quickjs: QuickJSWASMModule;
  readonly exports: Exports;
  readonly #memory: WebAssembly.Memory;

  private constructor(quickjs: QuickJSWASMModule, exports: Exports, memory: WebAssembly.Memory) {
    this.quickjs = quickjs;
    this.exports = exports;
    this.#memory = memory;
    const { module } = quickjs as unknown as Internals;
    // The binding would write to the null pointer of a failed allocation, over what other guests own.
    const allocate = module._malloc;
    module._malloc = (bytes) => {
      const pointer = allocate(bytes);
      if (pointer === 0) throw outOfMemory();
      return pointer;
    };
    // The binding encodes text in a loop of its own, which is many times slower.
    module.lengthBytesUTF8 = (text) => Buffer.byteLength(text);
    module.stringToUTF8 = (text, pointer, bytes) => {
      const target = new Uint8Array(memory.buffer, pointer, bytes);
      target[encoder.encodeInto(text, target).written] = 0;
    };
  }

  static async start({ mayGrow, ...host }: Hooks): Promise<Instance> {
    const memory = new WebAssembly.Memory({ initial: INITIAL_PAGES, maximum: MAX_PAGES });
    const grow = memory.grow.bind(memory);
    let exports: unknown;
    function instantiateWasm(imports: unknown, onSuccess: (instance: WebAssembly.Instance) => void) {
      const { a } = imports as Imports;
      const k = (bytes: number) => {
        const needed = Math.ceil((bytes - memory.buffer.byteLength) / PAGE_BYTES);
        const pages = [needed + SPARE_PAGES, needed].find((count) => mayGrow(count * PAGE_BYTES));
        memory.grow = () => grow(pages ?? 0);
        return pages !== undefined && a.k(bytes);
      };
      const instance = new WebAssembly.Instance(releaseSyncWasmModule, { a: { ...a, k }, host });
      exports = instance.exports;
      onSuccess(instance);
      return instance.exports;
    }
    const variant = newVariant(RELEASE_SYNC, { wasmMemory: memory, emscriptenModule: { instantiateWasm } });
    const quickjs = await newQuickJSWASMModuleFromVariant(variant);
    return new Instance(quickjs, exports as Exports, memory);
  }

  get bytes(): number {
    return this.#memory.buffer.byteLength;
  }

  /** Makes the context ask at its next branch or call whether to stop. */
  askSoon(context: QuickJSContext): void {
    new Int32Array(this.#memory.buffer, pointersOf(context).ctx.value + COUNTDOWN_OFFSET, 1)[0] = 0;
  }

  /** Frees every block of an owner's, whatever state its runtime is in. It reads the whole heap. */
  freeAll(owner: number): void {
    const words = new Uint32Array(this.#memory.buffer);
    const end = (words[HEAP_END_AT / 4] ?? 0) / 4;
    // Freeing merges blocks, so they are first put in a list, through their first words.
    let last = 0;
    for (let at = HEAP_START / 4; at + 1 < end; ) {
      const head = words[at + 1] ?? 0;
      const next = at + (head >>> 3) * 2;
      if (next === at) throw new Error("The heap of an engine is damaged");
      if (head & IN_USE && words[next] === owner) {
        words[at + 2] = last;
        last = at + 2;
      }
      at = next;
    }
    while (last > 0) {
      const block = last;
      last = words[block] ?? 0;
      this.exports.free(block * 4);
    }
  }

  /** Makes the binding let go of a context that will not be disposed of. */
  forget(context: QuickJSContext): void {
    const { callbacks } = this.quickjs as unknown as Internals;
    const { ctx, rt } = pointersOf(context);
    callbacks.deleteContext(ctx.value);
    callbacks.deleteRuntime(rt.value);
  }
}
