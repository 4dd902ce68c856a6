import type { LogEntry } from "../protocol/app.ts";
import type { Network } from "./fetch.ts";
import type { Supervision } from "./governor.ts";
import type { HostFunctions } from "./host-function.ts";

/** What a guest is asked to run, and what it may use meanwhile. */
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
  network?: Network;
  /** The time at which its `Date` stands, in place of the machine's. */
  now?: number;
  /** With this message, every `fetch` fails. */
  fetchRefusal?: string;
  /** Told of each `fetch`, whether or not it is let through. */
  onFetch?(): void;
  /** `stack` is that of an error among what was logged. */
  onLog(entry: LogEntry, stack?: string): void;
  /** Waiting included. */
  timeoutMs: number;
  computeSeconds?: number;
  maxPending?: number;
  /** Of that, between two waits. */
  stretchSeconds?: number;
  signal?: AbortSignal;
  /** For code that visitors call. */
  supervision?: Supervision;
  /** Told whenever the guest has run as far as it can, and waits. What it has asked for by then waits for the promise. */
  onWait?(): Promise<void> | undefined;
}
