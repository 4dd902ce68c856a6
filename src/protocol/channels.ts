// What passes between `useChannel` and the host, on the socket that queries use.

export const MAX_PEERS = 100;
export const MAX_ROOMS_OF_PAGE = 8;
export const MAX_ROOM_CHARACTERS = 200;
/** In a second. */
export const MAX_MESSAGES_OF_PAGE = 200;
/** As JSON. */
export const MAX_STATE_BYTES = 2000;
export const MAX_CHANNEL_MESSAGE_BYTES = 16_000;

export const stateTooLarge = `A channel's state holds at most ${MAX_STATE_BYTES} bytes as JSON. Pass more with send, or keep it in a table`;
export const messageTooLarge = `A channel's message holds at most ${MAX_CHANNEL_MESSAGE_BYTES} bytes as JSON. Send it in parts, or keep it in a table`;

/** One page in a channel. The host sets every field. */
export interface PeerIdentity {
  /** The same for as long as the page is open. A user with two tabs is two peers. */
  id: string;
  userId: string;
  displayName: string;
  isGuest: boolean;
  picture?: string;
}

export interface Peer<State = unknown> extends PeerIdentity {
  /** Whatever that page passed as its own state, so treat it as a stranger's input. */
  state: State;
}

/** A channel's name, and the id that its rule is given. */
export interface RoomName {
  name: string;
  room: string;
}

export type ChannelRequest = RoomName &
  (
    | { op: "channel.join"; page: string; state: unknown }
    | { op: "channel.state"; state: unknown }
    | { op: "channel.send"; message: unknown }
    | { op: "channel.leave" }
    /** Has the host look for peers whose network has gone. */
    | { op: "channel.check" }
  );

export type ChannelEvent = RoomName &
  /** `peers` is all of them. */
  (
    | { op: "channel.joined"; self: PeerIdentity; peers: Peer[] }
    /** `changed` may hold the page itself. */
    | { op: "channel.peers"; changed: Peer[]; gone: string[] }
    | { op: "channel.message"; from: PeerIdentity; message: unknown }
    /** The host has slept, and lacks this page's state. */
    | { op: "channel.ask" }
    /** The page is not in the room, or no longer. With `retry`, it should ask again soon. */
    | { op: "channel.refused"; error: string; retry: boolean }
    /** A state or a message of the page's was not passed on. */
    | { op: "channel.dropped"; error: string }
  );
