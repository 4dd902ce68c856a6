import {
  defineEventAttribute,
  Event,
  EventTarget as Shim,
  setErrorHandler,
  setWarningHandler,
} from "event-target-shim";

// A listener's error is as uncaught as a timer's.
setErrorHandler((error) =>
  queueMicrotask(() => {
    throw error;
  }),
);
setWarningHandler(() => {});

export { Event };

export class EventTarget extends Shim {
  override dispatchEvent(event: Event): boolean {
    // The library forgets the target once the listeners have run, which is before an `await` of the event goes on.
    return super.dispatchEvent(Object.defineProperty(event, "target", { value: this, configurable: true }));
  }
}

export class CustomEvent extends Event {
  readonly detail: unknown;

  constructor(type: string, fields: CustomEventInit<unknown> = {}) {
    super(type, fields);
    this.detail = fields.detail ?? null;
  }
}

const fire = Symbol();

export class AbortSignal extends EventTarget {
  aborted = false;
  reason: unknown;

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
    this.dispatchEvent(new Event("abort"));
    return this;
  }

  throwIfAborted(): void {
    if (this.aborted) throw this.reason;
  }
}
defineEventAttribute(AbortSignal.prototype, "abort");

export class AbortController {
  readonly signal = new AbortSignal();

  abort(reason?: unknown): void {
    this.signal[fire](reason);
  }
}
