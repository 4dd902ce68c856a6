import { FELL_BEHIND } from "../http/web-socket.ts";
import { clock, msSince } from "../lib/clock.ts";
import { randomId } from "../lib/digest.ts";
import { Pace } from "../lib/pace.ts";
import { isUnder } from "../protocol/accounts.ts";
import type { Identity } from "../protocol/app.ts";
import { ApiError } from "../protocol/errors.ts";
import { type ClientPatch, PATCH_PREFIX } from "../protocol/frame.ts";
import type { Capsule } from "../runtime/capsule.ts";
import { isMembership } from "../runtime/channels/channels.ts";
import { SocketServer } from "../runtime/socket-server.ts";
import type { Client, Subscription, Watches, WatchListener } from "../runtime/watches.ts";
import type { Sql } from "../storage/sql.ts";
import type { AppActivity } from "./activity.ts";
import { EventSockets, isEventSocket } from "./event-sockets.ts";
import { Outflow } from "./outflow.ts";
import type { Socket, SocketPool } from "./ports.ts";
import { type Rate, shareOf } from "./rate.ts";
import { Receipts } from "./receipts.ts";
import { SavedWatches } from "./saved-watches.ts";

interface Visitor {
  identity: Identity;
  /** Absent on a socket that 0.1.0 accepted. */
  visitId?: string;
  /** The pass of a live app's owner, and when that ends. */
  pass?: string;
  expiresAt?: number;
  address: string;
  principal: string;
  /** An app's frame, and not another client of the protocol. */
  isPage: boolean;
}
type SocketState = Visitor & { id: string; openedAt?: number; subscriptions?: Subscription[]; isHungUp?: true };
type SocketClient = Client & Visitor & { id: string; socket: Socket; heardAt: number };

/** An attachment holds 2,048 bytes, and a character may take two. */
const MAX_ATTACHMENT_CHARACTERS = 1000;

const stateOf = (socket: Socket) => socket.deserializeAttachment() as SocketState;

/** Sets or removes a subscription on the socket itself, which costs no write to storage. False when it does not fit. */
function attach(socket: Socket, id: string, ...added: Subscription[]): boolean {
  const { subscriptions = [], ...visitor } = stateOf(socket);
  const others = subscriptions.filter(({ subscriptionId }) => subscriptionId !== id);
  const attachment = { ...visitor, subscriptions: [...others, ...added] };
  const fits = JSON.stringify(attachment).length <= MAX_ATTACHMENT_CHARACTERS;
  if (fits) socket.serializeAttachment(attachment);
  return fits;
}

const hasExpired = ({ expiresAt }: Visitor) => expiresAt !== undefined && expiresAt <= clock.now();

const REFRESH = JSON.stringify({ op: "refresh" });
const MAX_PATCH_CHARACTERS = 300_000;

/** Stored subscriptions are read this many at a time, and each may hold 70,000 characters. */
const RESTORED_AT_ONCE = 50;
/** Estimates, for `Pace`. */
const SOCKET_MS = 0.05;
const SUBSCRIPTION_MS = 0.03;

/** An app's WebSockets. They outlast hibernation, so their users and subscriptions are attached to them, or stored. */
export class Sockets {
  readonly #server: SocketServer<SocketClient>;
  readonly events: EventSockets;
  readonly #pool: SocketPool;
  readonly #sql: Sql;
  readonly #maxSockets: number;
  readonly #clients = new Map<Socket, SocketClient>();
  readonly #outflow: Outflow;
  readonly #saved: SavedWatches;
  readonly #activity: AppActivity;

  constructor(
    pool: SocketPool,
    sql: Sql,
    capsule: () => Capsule,
    limits: { rate: Rate; activity: AppActivity; maxSockets: number },
    dataChanged: WatchListener["dataChanged"],
  ) {
    this.#maxSockets = limits.maxSockets;
    this.#activity = limits.activity;
    this.#pool = pool;
    this.#sql = sql;
    this.events = new EventSockets(pool);
    this.#outflow = new Outflow(pool, (socket) => void this.#hangUp(socket, FELL_BEHIND.reason, FELL_BEHIND.code));
    this.#saved = new SavedWatches(sql, () => this.watches);
    const receipts = new Receipts();
    this.#server = new SocketServer<SocketClient>(capsule, {
      admit: ({ address }) => limits.rate.spend(address),
      async subscribed({ id, socket }, subscription) {
        const { subscriptionId } = subscription;
        if (attach(socket, subscriptionId, subscription)) return;
        await sql.run("REPLACE INTO subscriptions VALUES (?, ?, ?)", id, subscriptionId, JSON.stringify(subscription));
      },
      unsubscribed({ id, socket }, subscriptionId) {
        attach(socket, subscriptionId);
        return sql.run("DELETE FROM subscriptions WHERE socket = ? AND id = ?", id, subscriptionId);
      },
      closeIfSilent: ({ socket, heardAt }, ms) => {
        if (msSince(Math.max(heardAt, pool.pingedAt(socket))) > ms) void this.#hangUp(socket, "The page went silent");
      },
      receipt: ({ identity }, key) => receipts.of(identity.userId, key),
      dataChanged: (changes) => {
        this.events.tell("rows");
        dataChanged(changes);
      },
      watchChanged: (key) => this.#saved.changed(key),
    });
  }

  get watches(): Watches {
    return this.#server.watches;
  }

  get hasPages(): boolean {
    return this.#clients.size > 0;
  }

  settled(): Promise<void> {
    return this.#server.settled();
  }

  /** Takes up the sockets that are still open, and forgets the rest. */
  async restore(): Promise<void> {
    const pace = new Pace();
    const saved = await this.#saved.load();
    const open = new Map<string, SocketClient>();
    for (const socket of this.#pool.list()) {
      const { isHungUp, subscriptions = [] } = stateOf(socket);
      if (isEventSocket(socket)) this.events.restore(socket);
      else if (!isHungUp) {
        const client = this.#clientOf(socket);
        open.set(client.id, client);
        for (const subscription of subscriptions) this.#server.restore(client, subscription, saved);
      }
      await pace.spend(SOCKET_MS + subscriptions.length * SUBSCRIPTION_MS);
    }
    const closed = new Map<string, Subscription[]>();
    for await (const { socket, json } of this.#storedSubscriptions()) {
      const [client, subscription] = [open.get(socket), JSON.parse(json) as Subscription];
      if (client) this.#server.restore(client, subscription, saved);
      else closed.set(socket, [...(closed.get(socket) ?? []), subscription].filter(isMembership));
      await pace.spend(SUBSCRIPTION_MS * (1 + json.length / 2000));
    }
    for (const [socket, memberships] of closed) {
      this.#server.abandon(memberships);
      await this.#forget(socket);
      await pace.spend(SOCKET_MS);
    }
    for (const key of saved.keys()) if (!this.watches.has(key)) this.#saved.changed(key);
  }

  async *#storedSubscriptions(): AsyncGenerator<{ socket: string; json: string }> {
    const query = `SELECT * FROM subscriptions WHERE (socket, id) > (?, ?) ORDER BY socket, id LIMIT ${RESTORED_AT_ONCE}`;
    for (let last: { socket: string; id: string } | undefined = { socket: "", id: "" }; last; ) {
      const rows: { socket: string; id: string; json: string }[] = await this.#sql.all(query, last.socket, last.id);
      yield* rows;
      last = rows[RESTORED_AT_ONCE - 1];
    }
  }

  /** A page that is `outdated` missed a new build while it was not connected. */
  accept(visitor: Visitor, outdated: boolean): Response {
    const { address } = visitor;
    const max = this.#maxSockets;
    if (address && (this.#clients.size >= max || this.#pool.list(address).length >= shareOf(max)))
      throw new ApiError(
        "rate_limited",
        `This app takes at most ${max} open pages, and ${shareOf(max)} from one address`,
      );
    const { socket, response } = this.#pool.accept(address);
    socket.serializeAttachment({ id: randomId(8), openedAt: clock.now(), ...visitor } satisfies SocketState);
    this.#server.greet(this.#clientOf(socket));
    if (outdated) socket.send(REFRESH);
    return response;
  }

  async receive(socket: Socket, message: string | ArrayBuffer): Promise<void> {
    const client = this.#clients.get(socket);
    // Event sockets only listen, and a client that has been hung up on may go on sending.
    if (!client) return;
    if (hasExpired(client)) return this.#hangUp(socket);
    client.heardAt = clock.now();
    const text = typeof message === "string" ? message : new TextDecoder().decode(message);
    await this.#activity.during(client.address, () => this.#server.receive(client, text));
  }

  async closed(socket: Socket): Promise<void> {
    if (isEventSocket(socket)) return this.events.closed(socket);
    this.#outflow.closed(socket);
    // One whose closing has woken the app was not there to restore.
    if (!this.#clients.has(socket)) this.#server.abandon(stateOf(socket).subscriptions ?? []);
    await this.#disconnect(this.#clientOf(socket));
  }

  async #disconnect(client: SocketClient): Promise<void> {
    this.#clients.delete(client.socket);
    this.#server.disconnect(client);
    await this.#forget(client.id);
  }

  /** Has every page load the app again, or take up a patch. */
  refresh(patch?: ClientPatch): void {
    const patched = patch && `${PATCH_PREFIX}${JSON.stringify(patch)}}`;
    const frame = patched && patched.length <= MAX_PATCH_CHARACTERS ? patched : REFRESH;
    for (const client of this.#clients.values())
      client.send(client.isPage && !client.backlog?.(frame.length) ? frame : REFRESH);
  }

  /** Closes the sockets of one credential or one account, or else all. */
  close(principal?: string): Promise<void> {
    this.events.close(principal);
    return this.closeWhere(
      (visitor) => !principal || isUnder(visitor.principal, principal),
      "The app is no longer served here",
    );
  }

  /** For when an account has changed. Its pages connect again as who they now are. */
  closeAccount(userId: string): Promise<void> {
    const test = ({ identity }: Visitor) => identity.userId === userId;
    for (const client of this.#clients.values()) client.isOutdated ||= test(client);
    return this.closeWhere(test);
  }

  async closeWhere(test: (visitor: Visitor) => boolean, reason?: string): Promise<void> {
    const pace = new Pace();
    const ended = [...this.#clients.values()].filter(test);
    // At once, so that none is served while the others are closed.
    for (const client of ended) client.expiresAt = 0;
    for (const client of ended) {
      const ms = SOCKET_MS + this.watches.subscriptionsOf(client).size * SUBSCRIPTION_MS;
      await this.#hangUp(client.socket, reason);
      await pace.spend(ms);
    }
  }

  async #hangUp(socket: Socket, reason = "The session has changed", code = 1001): Promise<void> {
    const client = this.#clients.get(socket);
    if (!client) return;
    socket.serializeAttachment({ ...stateOf(socket), subscriptions: [], isHungUp: true } satisfies SocketState);
    socket.close(code, reason);
    await this.#disconnect(client);
  }

  #forget(id: string): Promise<void> {
    return this.#sql.run("DELETE FROM subscriptions WHERE socket = ?", id);
  }

  #clientOf(socket: Socket): SocketClient {
    const known = this.#clients.get(socket);
    if (known) return known;
    const state = stateOf(socket);
    const client: SocketClient = {
      ...state,
      socket,
      heardAt: state.openedAt ?? 0,
      send: (frame) => {
        if (socket.readyState !== WebSocket.OPEN) return;
        if (hasExpired(client)) void this.#hangUp(socket);
        else this.#outflow.send(socket, frame);
      },
      backlog: (length) => this.#outflow.backlog(socket, length),
    };
    this.#clients.set(socket, client);
    return client;
  }
}
