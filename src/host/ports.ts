// All that hosting an app asks of the machine that it runs on. cloudflare/ provides it, and tsconfig.json here checks
// the rest of this folder, and all that it imports, without Cloudflare's types.
import type { AppAddress } from "../protocol/addresses.ts";
import type { Settings } from "../protocol/settings.ts";
import type { Sql } from "../storage/sql.ts";

/** The server's end of a WebSocket. */
export interface Socket {
  readonly readyState: number;
  /** The bytes that have been sent, and that the network has yet to take. It falls by whole frames. */
  readonly bufferedAmount: number;
  send(text: string): void;
  close(code: number, reason: string): void;
  /** Keeps up to 2,048 bytes with the socket, which may outlast the app's memory. */
  serializeAttachment(state: unknown): void;
  deserializeAttachment(): unknown;
}

/** An app's open sockets. It answers the text `ping` with `pong`, and passes all else to the app's `Sockets`. */
export interface SocketPool {
  list(tag?: string): Socket[];
  /** `response` answers the request that asked for the socket. */
  accept(...tags: string[]): { socket: Socket; response: Response };
  /** When it last answered a `ping` on this socket, or 0. */
  pingedAt(socket: Socket): number;
  /** Cuts every connection and starts the app anew. Nothing else frees what a client never reads: a close waits behind it. */
  reset(reason: string): void;
}

/** Starts the app at a stored time, even after a crash, and rings its `AppAlarm`. It is set with the open transaction. */
export interface AlarmClock {
  /** While it rings, there is none until one is set. */
  get(): Promise<number | null>;
  set(at: number): Promise<void>;
}

/** What an app's host asks of the rest of the builder. */
export interface Directory {
  /** For an app that was deployed before addresses were stored with it. */
  addressOfProject(): Promise<AppAddress | undefined>;
  isBuildersHost(hostname: string): Promise<boolean>;
  /** Whether this principal still lets its user into the builder. */
  isValid(principal: string): Promise<boolean>;
  /** Whether what the operator pays for may serve this user. */
  isTrusted(accountId: string): Promise<boolean>;
}

export interface Ports {
  /** From `appHostName` or `versionHostName`. */
  name: string;
  settings: Settings;
  sql: Sql;
  sockets: SocketPool;
  alarm: AlarmClock;
  directory: Directory;
}
