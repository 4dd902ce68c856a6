import type { ErrorData, Outcome, ToGuest } from "../../protocol/guest.ts";
import { errorData, FROM_HOST } from "../../protocol/guest.ts";
import { fixDate } from "./date.ts";

/** The host sets these three before any code runs. */
declare const __send: (name: string, json: string, id: number) => string | undefined;
declare const __toBase64: (buffer: ArrayBuffer) => string;
declare const __fromBase64: (text: string) => ArrayBuffer;

const { parse, stringify } = JSON;
const waiting = new Map<number, (outcome: Outcome) => void>();
let lastId = 0;
/** A request whose answer may never come here. */
let forwardedId = 0;

const ERROR_CLASSES: Record<string, ErrorConstructor> = { TypeError, RangeError, SyntaxError };

/** `origin` lends its stack, so that a failure points at the line that asked. */
function revive({ name, message }: ErrorData, origin = new Error()): Error {
  return Object.assign(new (ERROR_CLASSES[name] ?? Error)(message), { name, stack: origin.stack, [FROM_HOST]: true });
}

function send(name: string, argument: unknown, id: number): unknown {
  const reply = __send(name, stringify(argument ?? null), id);
  if (reply === undefined) return undefined;
  const outcome: Outcome = parse(reply);
  if ("error" in outcome) throw revive(outcome.error);
  return outcome.value;
}

/** Asks the host for something that it answers at once. */
export const askHost = <T>(name: string, argument?: unknown): T => send(name, argument, 0) as T;

/** Starts a request, and gives an id with which to cancel it. */
export function request(name: string, argument: unknown, onOutcome: (outcome: Outcome) => void): number {
  const id = ++lastId;
  send(name, argument, id);
  waiting.set(id, onOutcome);
  return id;
}

export function cancel(id: number): void {
  if (waiting.delete(id)) askHost("cancel", id);
}

/** The newest request, for as long as nothing waits for its answer. */
let unheard: { promise: Promise<unknown>; forward(): void } | undefined;

export function callHost<T>(name: string, argument?: unknown): Promise<T> {
  const origin = new Error();
  const { promise, resolve, reject } = Promise.withResolvers<T>();
  let isForwarded = false;
  let asked = argument;
  function onOutcome(outcome: Outcome): void {
    isForwarded = false;
    // The promise is in a cycle with this scope, and QuickJS frees cycles late.
    asked = undefined;
    if ("error" in outcome) reject(revive(outcome.error, origin));
    else resolve(outcome.value as T);
  }
  let id: number;
  try {
    id = request(name, asked, onOutcome);
  } catch (error) {
    return Promise.reject(error);
  }
  unheard = {
    promise,
    forward() {
      askHost("forward", id);
      forwardedId = id;
      isForwarded = true;
    },
  };
  // `then` and `await` both begin by reading this.
  return Object.defineProperty(promise, "constructor", {
    get() {
      unheard = undefined;
      // The app kept it from an earlier call, whose answer never came here.
      if (isForwarded && !waiting.has(id)) id = request(name, asked, onOutcome);
      return Promise;
    },
  });
}

/**
 * Takes what a query is about to return. When that is an answer of the host's that nothing else waits for, the host
 * returns it itself, which spares this engine the slow reading and writing of its JSON. A failure still comes here.
 */
export function forward<T>(result: T): T {
  if (unheard && unheard.promise === result && waiting.size === 1) unheard.forward();
  return result;
}

/** Ends the current call with an error. */
export function failCall(error: unknown): void {
  askHost("return", { error: error === null ? null : errorData(error) });
}

const modules = new Map<string, Record<string, (argument: unknown) => unknown>>();

let calls = 0;

/** A forwarded call stays suspended here. If the app kept its promise, it wakes in a later call, which it must not end. */
async function run({ module, name, argument }: Extract<ToGuest, { module: string }>): Promise<void> {
  const call = ++calls;
  try {
    // Even a loaded module is slow to import.
    if (!modules.has(module)) modules.set(module, await import(module));
    const value = await modules.get(module)?.[name]?.(argument);
    if (call === calls) askHost("return", { value });
  } catch (error) {
    if (call === calls) failCall(error);
  }
}

export function receive(json: string): void {
  const message: ToGuest = parse(json);
  if ("module" in message) {
    waiting.delete(forwardedId);
    unheard = undefined;
    fixDate(message.now);
    void run(message);
    return;
  }
  const onOutcome = waiting.get(message.id);
  waiting.delete(message.id);
  onOutcome?.(message.outcome);
}

export const isBytes = (value: unknown): value is BufferSource =>
  value instanceof ArrayBuffer || ArrayBuffer.isView(value);

/** A copy of the bytes. */
export function bytesOf(source: AllowSharedBufferSource): Uint8Array<ArrayBuffer> {
  if (!isBytes(source)) throw new TypeError("Expected an ArrayBuffer or a typed array");
  const view = ArrayBuffer.isView(source) ? source : new Uint8Array(source);
  return new Uint8Array(view.buffer, view.byteOffset, view.byteLength).slice();
}

export function toBase64(source: AllowSharedBufferSource): string {
  const bytes = bytesOf(source);
  return bytes.length === 0 ? "" : __toBase64(bytes.buffer);
}

export const fromBase64 = (text: string): Uint8Array<ArrayBuffer> =>
  text === "" ? new Uint8Array() : new Uint8Array(__fromBase64(text));
