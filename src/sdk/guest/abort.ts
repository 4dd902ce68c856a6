export class DOMException extends Error {
  constructor(message?: string, name = "Error") {
    super(message);
    this.name = name;
  }
}

type Listener = (event: { type: "abort"; target: AbortSignal }) => void;

const fire = Symbol();

export class AbortSignal {
  aborted = false;
  reason: unknown;
  onabort: Listener | null = null;
  readonly #listeners = new Set<Listener>();

  static abort(reason?: unknown): AbortSignal {
    return new AbortSignal()[fire](reason);
  }

  static timeout(ms: number): AbortSignal {
    const signal = new AbortSignal();
    setTimeout(() => signal[fire](new DOMException("The operation timed out", "TimeoutError")), ms);
    return signal;
  }

  static any(sources: Iterable<AbortSignal>): AbortSignal {
    const signal = new AbortSignal();
    for (const source of sources) {
      if (source.aborted) return signal[fire](source.reason);
      source.addEventListener("abort", () => signal[fire](source.reason));
    }
    return signal;
  }

  [fire](reason: unknown = new DOMException("The operation was aborted", "AbortError")): this {
    if (this.aborted) return this;
    this.aborted = true;
    this.reason = reason;
    for (const listener of [this.onabort, ...this.#listeners]) listener?.({ type: "abort", target: this });
    return this;
  }

  throwIfAborted(): void {
    if (this.aborted) throw this.reason;
  }

  addEventListener(type: string, listener: Listener): void {
    if (type === "abort") this.#listeners.add(listener);
  }

  removeEventListener(_type: string, listener: Listener): void {
    this.#listeners.delete(listener);
  }
}

export class AbortController {
  readonly signal = new AbortSignal();

  abort(reason?: unknown): void {
    this.signal[fire](reason);
  }
}
