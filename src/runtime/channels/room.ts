import { type CancelTimer, clock } from "../../lib/clock.ts";
import type { Identity } from "../../protocol/app.ts";
import type { ChannelEvent, PeerIdentity, RoomName } from "../../protocol/channels.ts";
import type { Client } from "../watches.ts";
import { deliveriesOf, type Traffic } from "./traffic.ts";

/** States that change within this time go out together. */
const MIN_REST_MS = 15;

/** One page in a room. Its identity and its state are kept as JSON, so that neither is encoded for each frame. */
export interface Seat<C extends Client = Client> {
  readonly client: C;
  readonly peerId: string;
  readonly identity: string;
  /** Nothing after hibernation, until the page has said it again. */
  state: string | undefined;
  /** It has missed frames, and gets none until it has room for the whole list of peers. */
  isBehind?: boolean;
}

/** All that other visitors learn of a user. An account with no name is called by its email address, which is private. */
export function peerIdentityOf(id: string, who: Identity): PeerIdentity {
  const { userId, displayName } = who;
  const shown = { id, userId, displayName: displayName.includes("@") ? "Someone" : displayName };
  return who.kind === "guest" ? { ...shown, isGuest: true } : { ...shown, isGuest: false, picture: who.picture };
}

/** `fields` is JSON, and starts with a comma. */
export const frameOf = (op: ChannelEvent["op"], { name, room }: RoomName, fields = ""): string =>
  `{"op":"${op}","name":${JSON.stringify(name)},"room":${JSON.stringify(room)}${fields}}`;

const listOf = (seats: Seat[]) =>
  `[${seats.flatMap(({ identity, state }) => (state === undefined ? [] : `${identity.slice(0, -1)},"state":${state}}`))}]`;

/** The pages that are in one channel under one id. */
export class Room<C extends Client> {
  /** By peer. */
  readonly seats = new Map<string, Seat<C>>();
  checkedAt = 0;
  readonly #name: RoomName;
  readonly #traffic: Traffic;
  readonly #changed = new Set<Seat<C>>();
  readonly #gone = new Set<string>();
  /** Set while the room rests. */
  #cancelRest: CancelTimer | undefined;

  constructor(name: RoomName, traffic: Traffic) {
    this.#name = name;
    this.#traffic = traffic;
  }

  enter(seat: Seat<C>): void {
    this.seats.set(seat.peerId, seat);
    this.#gone.delete(seat.peerId);
    this.#sendAll(seat);
    for (const other of this.seats.values())
      if (other.state === undefined) this.#deliver(other, frameOf("channel.ask", this.#name));
    // At once, so that nobody hears from a peer before they hear of it.
    this.#changed.add(seat);
    this.flush();
  }

  leave(seat: Seat<C>): void {
    if (this.seats.get(seat.peerId) !== seat) return;
    this.seats.delete(seat.peerId);
    this.#changed.delete(seat);
    this.tellGone(seat.peerId);
  }

  tellGone(peerId: string): void {
    if (this.seats.has(peerId)) return;
    this.#gone.add(peerId);
    if (this.seats.size === 0) this.#cancelRest?.();
    // Never at once: a page that comes straight back is not missed, and a crowd that leaves is told of in one frame.
    else if (!this.#cancelRest) this.#rest(0);
  }

  changed(seat: Seat<C>): void {
    this.#changed.add(seat);
    if (!this.#cancelRest) this.flush();
  }

  /** Gives the reason when the message is dropped. */
  broadcast(from: Seat<C>, message: string, address: string | undefined): string | undefined {
    const frame = frameOf("channel.message", this.#name, `,"from":${from.identity},"message":${message}`);
    const refusal = this.#traffic.admitMessage(from.client, address, deliveriesOf(frame, this.seats.size - 1));
    if (!refusal) for (const seat of this.seats.values()) if (seat !== from) this.#deliver(seat, frame);
    return refusal;
  }

  /** Sends what has changed, as one frame for everyone. */
  flush(): void {
    this.#cancelRest?.();
    this.#cancelRest = undefined;
    if (this.#changed.size + this.#gone.size === 0) return;
    const changed = [...this.#changed];
    const fields = `,"changed":${listOf(changed)},"gone":${JSON.stringify([...this.#gone])}`;
    const frame = frameOf("channel.peers", this.#name, fields);
    const knowsAlready = changed.length === 1 && this.#gone.size === 0 ? changed[0] : undefined;
    this.#changed.clear();
    this.#gone.clear();
    this.#rest(this.#traffic.spendOnStates(deliveriesOf(frame, this.seats.size)));
    for (const seat of this.seats.values()) if (seat !== knowsAlready) this.#deliver(seat, frame);
  }

  #rest(ms: number): void {
    this.#cancelRest = clock.after(Math.max(MIN_REST_MS, ms), () => this.flush());
  }

  #sendAll(seat: Seat<C>): void {
    const peers = listOf([...this.seats.values()].filter((other) => other !== seat));
    this.#deliver(seat, frameOf("channel.joined", this.#name, `,"self":${seat.identity},"peers":${peers}`));
  }

  /** Nothing is queued for a page that has stopped reading. */
  #deliver(seat: Seat<C>, frame: string): void {
    if (seat.isBehind) return;
    const backlog = seat.client.backlog?.(frame.length);
    if (!backlog) {
      seat.client.send(frame);
      return;
    }
    seat.isBehind = true;
    void backlog.then(() => {
      seat.isBehind = false;
      if (this.seats.get(seat.peerId) === seat) this.#catchUp(seat);
    });
  }

  #catchUp(seat: Seat<C>): void {
    this.#sendAll(seat);
    if (seat.state === undefined) this.#deliver(seat, frameOf("channel.ask", this.#name));
  }
}
