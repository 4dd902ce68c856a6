import * as z from "zod";
import { clock, msSince } from "../../lib/clock.ts";
import { sha256Hex } from "../../lib/digest.ts";
import {
  type ChannelRequest,
  MAX_CHANNEL_MESSAGE_BYTES,
  MAX_PEERS,
  MAX_ROOM_CHARACTERS,
  MAX_ROOMS_OF_PAGE,
  MAX_STATE_BYTES,
  messageTooLarge,
  type RoomName,
  stateTooLarge,
} from "../../protocol/channels.ts";
import { ApiError, parseInput, reportBug } from "../../protocol/errors.ts";
import type { Capsule } from "../capsule.ts";
import { frameFailure } from "../faults.ts";
import { admitToChannel } from "../rules.ts";
import type { Client, Subscription, Watches, WatchState } from "../watches.ts";
import { frameOf, peerIdentityOf, Room, type Seat } from "./room.ts";
import { Traffic } from "./traffic.ts";

/** In all of an app's rooms. One address gets half. */
const MAX_MEMBERS = 6000;

/** A page pings every 10 s, and once a minute while its tab is in the background. */
const MAX_SILENCE_MS = 75_000;
const CHECK_EVERY_MS = 5000;

/** What a page may get past by asking again. */
const PASSING = ["busy", "internal", "rate_limited", "limit_reached"];

const where = { name: z.string().max(100), room: z.string().max(MAX_ROOM_CHARACTERS) };
const json = z.unknown().default(null);
const Request: z.ZodType<ChannelRequest> = z.discriminatedUnion("op", [
  z.object({ op: z.literal("channel.join"), ...where, page: z.string().max(100), state: json }),
  z.object({ op: z.literal("channel.state"), ...where, state: json }),
  z.object({ op: z.literal("channel.send"), ...where, message: json }),
  z.object({ op: z.literal("channel.leave"), ...where }),
  z.object({ op: z.literal("channel.check"), ...where }),
]);

/** A rule's result, as `Watches` sends it. */
const Verdict = z.object({ data: z.unknown().optional(), error: z.string().optional(), code: z.string().optional() });

export type ChannelClient = Client & { readonly address?: string };

/** What outlasts hibernation of a page's place in a room. */
type Membership = Subscription & { peer: { id: string; isIn: boolean } };

export const isMembership = (subscription: Subscription): subscription is Membership => "peer" in subscription;

export interface ChannelHooks<C> {
  /** Throws to refuse a client's request. */
  admit(client: C): void;
  subscribed(client: C, subscription: Subscription): Promise<void>;
  unsubscribed(client: C, subscriptionId: string): Promise<void>;
  /** Closes the socket of a client that has sent nothing, not even a ping, for this long. */
  closeIfSilent(client: C, ms: number): void;
}

/** A page that has asked to be in a room. It has its seat there for as long as the rule says yes. */
interface Member<C extends Client> extends Seat<C> {
  readonly where: RoomName;
  readonly rule: Subscription;
  /** Takes the rule's results. */
  readonly watcher: Client;
  room?: Room<C>;
}

const keyOf = ({ name, room }: RoomName) => `${name.length} ${name}${room}`;

function encoded(value: unknown, maxBytes: number, tooLarge: string): string {
  const text = JSON.stringify(value);
  if (Buffer.byteLength(text) > maxBytes) throw new ApiError("too_large", tooLarge);
  return text;
}

/** An app's channels. A rule is kept current as a live query is. States and messages pass through memory alone. */
export class Channels<C extends ChannelClient> {
  readonly #capsule: () => Capsule;
  readonly #watches: Watches;
  readonly #hooks: ChannelHooks<C> | undefined;
  readonly #rooms = new Map<string, Room<C>>();
  readonly #members = new Map<C, Map<string, Member<C>>>();
  readonly #countByAddress = new Map<string, number>();
  readonly #traffic = new Traffic();
  #count = 0;

  constructor(capsule: () => Capsule, watches: Watches, hooks?: ChannelHooks<C>) {
    this.#capsule = capsule;
    this.#watches = watches;
    this.#hooks = hooks;
  }

  /** To a `lakebed/*` app, these are frames of an unknown kind. */
  takes(frame: unknown): boolean {
    const { op } = Object(frame);
    return typeof op === "string" && op.startsWith("channel.") && this.#capsule().code.server.dialect === "capsule";
  }

  /** Throws for a frame that is no request. Only a join is ever pending. */
  receive(client: C, frame: unknown): Promise<void> | undefined {
    const request = parseInput(Request, frame);
    if (request.op === "channel.join") return this.#join(client, request);
    const member = this.#members.get(client)?.get(keyOf(request));
    try {
      if (member) this.#answer(member, request);
    } catch (error) {
      this.#warn(client, request, frameFailure(error).error);
    }
    return undefined;
  }

  /** For a page whose socket has outlasted hibernation. */
  restore(client: C, { name, args, peer }: Membership, saved: ReadonlyMap<string, WatchState>): void {
    const member = this.#add(client, { name, room: String(args[0]) }, peer.id);
    if (peer.isIn) this.#seat(member).seats.set(member.peerId, member);
    this.#watches.restore(member.watcher, member.rule, saved);
  }

  /** For a page whose socket closed during hibernation. Its peers still show it. */
  tellGone({ name, args, peer }: Membership): void {
    if (peer.isIn) this.#rooms.get(keyOf({ name, room: String(args[0]) }))?.tellGone(peer.id);
  }

  disconnect(client: C): void {
    for (const member of this.#members.get(client)?.values() ?? []) this.#remove(member);
  }

  /** Sends the states that are waiting for their room's rest to end. */
  flush(): void {
    for (const room of this.#rooms.values()) room.flush();
  }

  #answer(member: Member<C>, request: ChannelRequest): void {
    const { client, room } = member;
    if (request.op === "channel.leave") this.#leave(member);
    else if (request.op === "channel.check") this.#check(room);
    else if (request.op === "channel.state") {
      member.state = encoded(request.state, MAX_STATE_BYTES, stateTooLarge);
      room?.changed(member);
    } else if (request.op === "channel.send") {
      const message = encoded(request.message, MAX_CHANNEL_MESSAGE_BYTES, messageTooLarge);
      const refusal = room?.broadcast(member, message, client.address);
      if (refusal) this.#warn(client, request, refusal);
    }
  }

  async #join(client: C, { name, room, page, state }: ChannelRequest & { op: "channel.join" }): Promise<void> {
    const where = { name, room };
    const earlier = this.#members.get(client)?.get(keyOf(where));
    if (earlier) this.#leave(earlier);
    try {
      this.#hooks?.admit(client);
      admitToChannel(this.#capsule(), name, client.identity);
      this.#checkLimits(client);
      const text = encoded(state, MAX_STATE_BYTES, stateTooLarge);
      // Only the page knows `page`, so nobody else can take its place.
      const member = this.#add(client, where, sha256Hex(`${client.identity.userId} ${page}`).slice(0, 16));
      member.state = text;
      await this.#watches.subscribe(member.watcher, member.rule, undefined).catch((error) => {
        this.#remove(member);
        throw error;
      });
    } catch (thrown) {
      const { error, code } = frameFailure(thrown);
      this.#refuse(client, where, error, PASSING.includes(code));
    }
  }

  #checkLimits(client: C): void {
    if ((this.#members.get(client)?.size ?? 0) >= MAX_ROOMS_OF_PAGE)
      throw new ApiError("limit_reached", `One page is in at most ${MAX_ROOMS_OF_PAGE} channels at once`);
    if (this.#count >= MAX_MEMBERS || (this.#countByAddress.get(client.address ?? "") ?? 0) >= MAX_MEMBERS / 2)
      throw new ApiError(
        "limit_reached",
        `This app's channels hold at most ${MAX_MEMBERS} peers, and half of that from one address`,
      );
  }

  #add(client: C, where: RoomName, peerId: string): Member<C> {
    const key = keyOf(where);
    const subscriptionId = `#${sha256Hex(key).slice(0, 16)}`;
    const member: Member<C> = {
      client,
      where,
      peerId,
      identity: JSON.stringify(peerIdentityOf(peerId, client.identity)),
      state: undefined,
      rule: { subscriptionId, kind: "channel", name: where.name, args: [where.room] },
      watcher: { identity: client.identity, send: (frame) => this.#judge(member, Verdict.parse(JSON.parse(frame))) },
    };
    this.#members.set(client, (this.#members.get(client) ?? new Map()).set(key, member));
    this.#tally(client, 1);
    return member;
  }

  #tally({ address = "" }: C, change: number): void {
    const count = (this.#countByAddress.get(address) ?? 0) + change;
    if (count > 0) this.#countByAddress.set(address, count);
    else this.#countByAddress.delete(address);
    this.#count += change;
  }

  #isCurrent(member: Member<C>): boolean {
    return this.#members.get(member.client)?.get(keyOf(member.where)) === member;
  }

  #judge(member: Member<C>, { data, error, code = "" }: z.infer<typeof Verdict>): void {
    const { client, where } = member;
    if (!this.#isCurrent(member) || (data === true && member.room)) return;
    if (data === true) this.#admit(member);
    else {
      this.#unseat(member);
      this.#refuse(client, where, error ?? `You may not join the channel "${where.name}"`, PASSING.includes(code));
    }
    if (!this.#isCurrent(member)) return;
    // It goes in one of two places, by its length, so the last one is first taken from both.
    const membership: Membership = { ...member.rule, peer: { id: member.peerId, isIn: member.room !== undefined } };
    this.#hooks?.unsubscribed(client, member.rule.subscriptionId).catch(reportBug);
    this.#hooks?.subscribed(client, membership).catch(reportBug);
  }

  #admit(member: Member<C>): void {
    const key = keyOf(member.where);
    this.#check(this.#rooms.get(key));
    // A page that has connected again may be back before its old socket is known to be dead.
    const old = this.#rooms.get(key)?.seats.get(member.peerId);
    const replaced = old && this.#members.get(old.client)?.get(key);
    if (replaced) this.#leave(replaced);
    if ((this.#rooms.get(key)?.seats.size ?? 0) < MAX_PEERS) {
      this.#seat(member).enter(member);
      return;
    }
    this.#leave(member);
    this.#refuse(member.client, member.where, `This channel is full: it holds at most ${MAX_PEERS} peers`, true);
  }

  /** A timer would keep the app awake, so the pages say when to look. */
  #check(room: Room<C> | undefined): void {
    if (!room || msSince(room.checkedAt) < CHECK_EVERY_MS) return;
    room.checkedAt = clock.now();
    for (const { client } of room.seats.values()) this.#hooks?.closeIfSilent(client, MAX_SILENCE_MS);
  }

  #seat(member: Member<C>): Room<C> {
    const key = keyOf(member.where);
    member.room = this.#rooms.get(key) ?? new Room(member.where, this.#traffic);
    this.#rooms.set(key, member.room);
    return member.room;
  }

  #unseat(member: Member<C>): void {
    member.room?.leave(member);
    if (member.room?.seats.size === 0) this.#rooms.delete(keyOf(member.where));
    member.room = undefined;
  }

  #leave(member: Member<C>): void {
    this.#remove(member);
    this.#hooks?.unsubscribed(member.client, member.rule.subscriptionId).catch(reportBug);
  }

  #remove(member: Member<C>): void {
    if (!this.#isCurrent(member)) return;
    const own = this.#members.get(member.client);
    own?.delete(keyOf(member.where));
    if (own?.size === 0) this.#members.delete(member.client);
    this.#tally(member.client, -1);
    this.#unseat(member);
    this.#watches.leave(member.watcher, member.rule.subscriptionId);
  }

  #refuse(client: C, where: RoomName, error: string, retry: boolean): void {
    client.send(frameOf("channel.refused", where, `,"error":${JSON.stringify(error)},"retry":${retry}`));
  }

  #warn(client: C, where: RoomName, error: string): void {
    if (this.#traffic.mayWarn(client))
      client.send(frameOf("channel.dropped", where, `,"error":${JSON.stringify(error)}`));
  }
}
