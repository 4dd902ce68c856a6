import type { AppConnection } from "../../protocol/platform.ts";
import { platform } from "./platform.ts";
import { canAccessApp, currentSession, followSession, sessionChanges } from "./session.ts";
import { Watchable } from "./watch.ts";

const FIRST_RETRY_MS = 250;
const LAST_RETRY_MS = 5000;

/** The server remembers a mutation's key for a day. */
const RESEND_WITHIN_MS = 23 * 60 * 60 * 1000;

/** The server refuses calls once too many wait there, so the rest of a burst waits here. */
const MAX_SENT_CHARACTERS = 3_000_000;
const CALL_CHARACTERS = 600;

interface Frame {
  op: string;
  id?: number;
  subscriptionId?: string;
  data?: unknown;
  result?: unknown;
  error?: string;
}

interface Call {
  frame: { op: "mutation.run" | "action.run"; id: number; name: string; args: unknown[]; key: string };
  sentAt?: number;
  /** What it counts for, while this connection owes its reply. */
  characters?: number;
  resolve(result: unknown): void;
  reject(error: Error): void;
}

export class Query extends Watchable {
  readonly key: string;
  data: unknown;
  error: Error | undefined;
  requestId: number | undefined;
  subscriptionId: string | undefined;
  /** Its data came with the page. */
  isServed = false;

  constructor(key: string) {
    super();
    this.key = key;
  }
}

/** Another user of the socket. Channels are one, and their code is only in the pages that can have them. */
interface Sharer {
  open(): void;
  receive(frame: { op: string }): void;
  close(isOtherUser: boolean): void;
}

const queries = new Map<string, Query>();
const calls = new Map<number, Call>();
/** The calls that this connection has yet to send, in order. */
let unsent = new Set<Call>();
let sentCharacters = 0;
let socket: AppConnection | undefined;
let sharer: Sharer | undefined;
let isOpen = false;
let userId: string | null | undefined;
let isGuest = false;
let retryMs = FIRST_RETRY_MS;
let lastId = 0;

const send = (frame: object) => socket?.send(JSON.stringify(frame));

function subscribe(query: Query): void {
  if (!canAccessApp()) return;
  const [name, ...args] = JSON.parse(query.key);
  query.requestId = ++lastId;
  send({ op: "query.subscribe", id: query.requestId, name, args });
}

function transmit(call: Call): void {
  if (Date.now() - (call.sentAt ?? Date.now()) > RESEND_WITHIN_MS) {
    abandon(call);
    return;
  }
  call.sentAt ??= Date.now();
  const text = JSON.stringify(call.frame);
  call.characters = CALL_CHARACTERS + text.length;
  sentCharacters += call.characters;
  socket?.send(text);
}

function transmitWhatFits(): void {
  for (const call of unsent) {
    if (!isOpen || sentCharacters >= MAX_SENT_CHARACTERS) return;
    unsent.delete(call);
    transmit(call);
  }
}

function abandon(call: Call, message = `The connection was lost, so ${call.frame.name} may or may not have run`): void {
  calls.delete(call.frame.id);
  call.reject(new Error(message));
}

function receive(frame: Frame): void {
  retryMs = FIRST_RETRY_MS;
  if (frame.op === "refresh") platform().reload();
  sharer?.receive(frame);
  const call = calls.get(frame.id ?? 0);
  if (call) {
    calls.delete(call.frame.id);
    if (frame.error === undefined) call.resolve(frame.result);
    else call.reject(new Error(frame.error));
    sentCharacters -= call.characters ?? 0;
    transmitWhatFits();
    return;
  }
  if (frame.op !== "error" && frame.op !== "query.result" && frame.op !== "query.error") return;
  const answered = (query: Query) =>
    frame.id ? query.requestId === frame.id : frame.subscriptionId && query.subscriptionId === frame.subscriptionId;
  const query = [...queries.values()].find(answered);
  if (!query) return;
  query.subscriptionId = frame.subscriptionId;
  // An effect that depends on the data must not run again for the same.
  if (!query.isServed || JSON.stringify(query.data) !== JSON.stringify(frame.data)) query.data = frame.data;
  query.isServed = false;
  query.error = frame.error === undefined ? undefined : new Error(frame.error);
  query.changed();
  // Its component left before the first result, when there was no id to unsubscribe with.
  if (query.listeners.size === 0) forget(query);
}

function connect(): void {
  if (socket || !currentSession()) return;
  userId = currentSession()?.auth.userId;
  isGuest = currentSession()?.auth.isGuest ?? false;
  const own: AppConnection = platform().connect({
    open() {
      if (socket !== own) return;
      isOpen = true;
      for (const query of queries.values()) subscribe(query);
      unsent = new Set(calls.values());
      sentCharacters = 0;
      transmitWhatFits();
      sharer?.open();
    },
    message: (text) => socket === own && receive(JSON.parse(text)),
    close() {
      if (socket !== own) return;
      socket = undefined;
      isOpen = false;
      sharer?.close(false);
      // A mutation is sent again under its key. An action has effects that the server cannot remember.
      for (const call of [...calls.values()]) if (call.sentAt && call.frame.op === "action.run") abandon(call);
      setTimeout(connect, retryMs * (0.5 + Math.random()));
      retryMs = Math.min(retryMs * 2, LAST_RETRY_MS);
    },
  });
  socket = own;
}

sessionChanges.listeners.add(() => {
  if (userId !== undefined && userId !== currentSession()?.auth.userId) {
    // Nothing that one user saw or asked for may pass to the next.
    const old = socket;
    socket = undefined;
    isOpen = false;
    old?.close();
    sharer?.close(true);
    // A guest who signs in is the same person, and what they have yet to send is their account's.
    const hasSignedIn = isGuest && currentSession()?.auth.isSignedIn;
    for (const call of [...calls.values()])
      if (call.sentAt || !hasSignedIn) abandon(call, "The user changed before this call ended");
    for (const query of queries.values()) reset(query);
  }
  connect();
});

function reset(query: Query): void {
  query.data = undefined;
  query.error = undefined;
  query.changed();
}

function forget(query: Query): void {
  if (isOpen && !query.subscriptionId && !query.error) return;
  queries.delete(query.key);
  if (isOpen && query.subscriptionId)
    send({ op: "query.unsubscribe", id: ++lastId, subscriptionId: query.subscriptionId });
}

export const queryKey = (name: string, args: unknown[]): string => JSON.stringify([name, ...trimmed(args)]);

/** JSON would turn a left-out last argument into `null`. */
const trimmed = (args: unknown[]) => args.slice(0, args.findLastIndex((arg) => arg !== undefined) + 1);

/** A query that nobody watches yet, with the result that the server has rendered the page with. */
function served(key: string): Query | undefined {
  const data = platform().resultOf?.(key);
  return data === undefined ? undefined : Object.assign(new Query(key), { data, isServed: true });
}

export const peekQuery = (key: string): Query | undefined => queries.get(key) ?? served(key);

/** Keeps a query live until the returned function is called. */
export function watchQuery(key: string, listener: () => void): () => void {
  const query = peekQuery(key) ?? new Query(key);
  query.listeners.add(listener);
  if (!queries.has(key)) {
    queries.set(key, query);
    if (isOpen) subscribe(query);
  }
  connect();
  return () => {
    query.listeners.delete(listener);
    // Later, so that a component that takes its place keeps the result.
    setTimeout(() => query.listeners.size === 0 && queries.get(key) === query && forget(query));
  };
}

export function retryFailedQueries(): void {
  for (const query of queries.values()) {
    if (!query.error) continue;
    reset(query);
    if (isOpen) subscribe(query);
  }
}

export function run(op: Call["frame"]["op"], name: string, args: unknown[]): Promise<unknown> {
  const outcome = new Promise((resolve, reject) => {
    if (currentSession() && !canAccessApp()) throw new Error("Sign in to use this app.");
    const key = crypto.getRandomValues(new Uint32Array(4)).join("-");
    // Copied now, since it may be sent later, and so that what JSON cannot hold fails here.
    const call = {
      frame: { op, id: ++lastId, name, args: JSON.parse(JSON.stringify(trimmed(args))), key },
      resolve,
      reject,
    };
    calls.set(call.frame.id, call);
    unsent.add(call);
    if (isOpen) transmitWhatFits();
    else connect();
  });
  platform()[op === "action.run" ? "noteAction" : "noteWrite"]?.(outcome);
  // A promise of its own, so that a failure that the app does not handle is still reported.
  return outcome.then((result) => result);
}

/** Gives a function that sends a frame. */
export function share(given: Sharer): (frame: string) => void {
  sharer = given;
  if (isOpen) given.open();
  connect();
  return (frame) => socket?.send(frame);
}

/** Connects at once, so that an app with no query still hears of a new build. */
export function start(): void {
  followSession();
  connect();
}
