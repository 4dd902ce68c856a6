import { __shareConnection } from "lakebed/client";
import {
  type ChannelEvent,
  type ChannelRequest,
  MAX_CHANNEL_MESSAGE_BYTES,
  MAX_ROOM_CHARACTERS,
  MAX_STATE_BYTES,
  messageTooLarge,
  type Peer,
  type PeerIdentity,
  type RoomName,
  stateTooLarge,
} from "../../protocol/channels.ts";
import { platform } from "../client/platform.ts";

/** A state that changes faster is sent only as it then is. */
const STATE_EVERY_MS = 20;
const RETRY_MS = 3000;
const CHECK_EVERY_MS = 30_000;
/** The newest of the messages that are sent while the page is joining. */
const MAX_HELD_MESSAGES = 50;

type Timer = ReturnType<typeof setTimeout> | undefined;

export interface RoomListener {
  changed(): void;
  heard(message: unknown, from: PeerIdentity): void;
}

const rooms = new Map<string, Room>();
let transmit: ((frame: string) => void) | undefined;
let isOpen = false;
/** Lets the host tell this page, when it connects again, from another tab of the same user. */
let page = "";

const keyOf = ({ name, room }: RoomName) => JSON.stringify([name, room]);

function encoded(value: unknown, maxBytes: number, tooLarge: string): string {
  const text = JSON.stringify(value) ?? "null";
  if (text.length * 3 > maxBytes && new TextEncoder().encode(text).length > maxBytes) throw new Error(tooLarge);
  return text;
}

export const encodeState = (state: unknown): string => encoded(state, MAX_STATE_BYTES, stateTooLarge);

/** This page's place in one room, which all of its components share. */
export class Room {
  readonly listeners = new Set<RoomListener>();
  peers: Peer[] = [];
  self: PeerIdentity | undefined;
  error: string | undefined;
  readonly #name: RoomName;
  #state: string;
  #sentState = "";
  #held: string[] = [];
  #resting: Timer;
  /** For the next try while the page is out, and for the next check while it is in. */
  #next: Timer;

  constructor(name: RoomName, state = "null") {
    this.#name = name;
    this.#state = state;
  }

  setState(state: string): void {
    this.#state = state;
    if (this.#resting || state === this.#sentState) return;
    this.#sendState("channel.state");
    this.#resting = setTimeout(() => {
      this.#resting = undefined;
      this.setState(this.#state);
    }, STATE_EVERY_MS);
  }

  send(message: unknown): void {
    const text = encoded(message, MAX_CHANNEL_MESSAGE_BYTES, messageTooLarge);
    if (this.self) this.#request("channel.send", `,"message":${text}`);
    else if (!this.error) this.#held = [...this.#held, text].slice(-MAX_HELD_MESSAGES);
  }

  join(): void {
    if (this.#name.room.length > MAX_ROOM_CHARACTERS)
      this.#show([], undefined, `A channel's id holds at most ${MAX_ROOM_CHARACTERS} characters`);
    else this.#sendState("channel.join", `,"page":"${page}"`);
  }

  leave(): void {
    clearTimeout(this.#resting);
    clearTimeout(this.#next);
    this.#request("channel.leave");
  }

  /** Nothing that one user has yet to send may go out as the next. */
  disconnected(isOtherUser: boolean): void {
    if (isOtherUser) this.#held = [];
    clearTimeout(this.#next);
    this.#show([], undefined, isOtherUser ? undefined : this.error);
  }

  receive(event: ChannelEvent): void {
    if (event.op === "channel.message") for (const each of [...this.listeners]) each.heard(event.message, event.from);
    else if (event.op === "channel.peers") this.#update(event.changed, event.gone);
    else if (event.op === "channel.ask") this.#sendState("channel.state");
    else if (event.op === "channel.dropped") platform().report(new Error(event.error));
    else if (event.op === "channel.refused") {
      this.#held = [];
      clearTimeout(this.#next);
      if (event.retry) this.#next = setTimeout(() => this.join(), RETRY_MS * (0.5 + Math.random()));
      this.#show([], undefined, event.error);
    } else {
      for (const text of this.#held.splice(0)) this.#request("channel.send", `,"message":${text}`);
      this.#checkLater();
      this.#show(event.peers, event.self, undefined);
    }
  }

  #update(changed: Peer[], gone: string[]): void {
    const others = changed.filter(({ id }) => id !== this.self?.id);
    if (!this.self || others.length + gone.length === 0) return;
    // A map keeps each peer where it first was.
    const peers = new Map([...this.peers, ...others].map((peer) => [peer.id, peer]));
    for (const id of gone) peers.delete(id);
    this.#show([...peers.values()], this.self, undefined);
  }

  #checkLater(): void {
    clearTimeout(this.#next);
    this.#next = setTimeout(() => {
      if (this.peers.length > 0) this.#request("channel.check");
      this.#checkLater();
    }, CHECK_EVERY_MS);
  }

  #show(peers: Peer[], self: PeerIdentity | undefined, error: string | undefined): void {
    Object.assign(this, { peers, self, error });
    for (const listener of [...this.listeners]) listener.changed();
  }

  #sendState(op: "channel.join" | "channel.state", fields = ""): void {
    this.#sentState = this.#state;
    this.#request(op, `${fields},"state":${this.#state}`);
  }

  /** `fields` is JSON, and starts with a comma. */
  #request(op: ChannelRequest["op"], fields = ""): void {
    if (isOpen) transmit?.(`${JSON.stringify({ op, ...this.#name }).slice(0, -1)}${fields}}`);
  }
}

function connect(): void {
  page = crypto.getRandomValues(new Uint32Array(4)).join("-");
  transmit = __shareConnection({
    open() {
      isOpen = true;
      for (const room of rooms.values()) room.join();
    },
    receive(frame) {
      const event = frame as ChannelEvent;
      if (event.op.startsWith("channel.")) rooms.get(keyOf(event))?.receive(event);
    },
    close(isOtherUser) {
      isOpen = false;
      for (const room of rooms.values()) room.disconnected(isOtherUser);
    },
  });
}

export const peekRoom = (name: RoomName): Room | undefined => rooms.get(keyOf(name));

/** Keeps the page in a room until the returned function is called. */
export function enterRoom(name: RoomName, state: string | undefined, listener: RoomListener): () => void {
  if (!transmit) connect();
  const key = keyOf(name);
  const room = rooms.get(key) ?? new Room(name, state);
  room.listeners.add(listener);
  if (!rooms.has(key)) {
    rooms.set(key, room);
    room.join();
  }
  return () => {
    room.listeners.delete(listener);
    // Later, so that the page stays when another component takes this one's place.
    setTimeout(() => {
      if (room.listeners.size > 0 || rooms.get(key) !== room) return;
      rooms.delete(key);
      room.leave();
    });
  };
}
