import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import type { Peer, PeerIdentity } from "../../protocol/channels.ts";
import { useRerender } from "../client/watch.ts";
import { encodeState, enterRoom, peekRoom } from "./rooms.ts";

/** More than any component means to have. */
const MAX_LISTENERS = 100;

const NOBODY: Peer[] = [];

export interface Channel<State = unknown, Message = unknown> {
  /** The other pages that are here, oldest first. */
  peers: Peer<State>[];
  /** This page as the others see it. It is `undefined` while the page is joining, cut off or refused. */
  self: PeerIdentity | undefined;
  /** Why the page is refused. */
  error: string | undefined;
  /** To the others who are here now. Nothing is stored, so whoever is cut off misses it. */
  send(message: Message): void;
  /** Gives a function that stops the listener: `useEffect(() => onMessage(listener), [])`. */
  onMessage<Given extends Message = Message>(listener: (message: Given, from: PeerIdentity) => void): () => void;
}

type Listener = (message: never, from: PeerIdentity) => void;

/**
 * Keeps this page in a channel while the component is mounted, and shows `myState` to the others there. With no `id`, it
 * joins nothing. `send` and `onMessage` never change.
 */
export function useChannel<State = null, Message = unknown>(
  name: string,
  id: string | null | undefined,
  myState?: State,
): Channel<State, Message> {
  const rerender = useRerender();
  const where = id === null || id === undefined ? undefined : { name, room: String(id) };
  const state = myState === undefined ? undefined : encodeState(myState);
  const latest = useRef(where);
  latest.current = where;

  const { listeners, ...calls } = useMemo(() => {
    const listeners = new Set<Listener>();
    return {
      listeners,
      send: (message: Message) => latest.current && peekRoom(latest.current)?.send(message),
      onMessage(listener: Listener) {
        if (listeners.size >= MAX_LISTENERS)
          throw new Error("onMessage keeps adding listeners. Call it as useEffect(() => onMessage(listener), [])");
        listeners.add(listener);
        return () => void listeners.delete(listener);
      },
    };
  }, []);

  useLayoutEffect(() => {
    function heard(message: unknown, from: PeerIdentity): void {
      for (const listener of [...listeners]) listener(message as never, from);
    }
    return where && enterRoom(where, state, { changed: rerender, heard });
  }, [name, where?.room]);

  useLayoutEffect(() => {
    if (where && state !== undefined) peekRoom(where)?.setState(state);
  }, [name, where?.room, state]);

  const room = where && peekRoom(where);
  return { peers: (room?.peers ?? NOBODY) as Peer<State>[], self: room?.self, error: room?.error, ...calls };
}
