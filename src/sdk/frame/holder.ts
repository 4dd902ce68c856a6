import type { ToFrame } from "../../protocol/frame.ts";
import type { FromFrame } from "../holder/messages.ts";

const holder = window.parent;

/** The frame's own origin is opaque, but its URL is on the trusted page's. */
export const ORIGIN = new URL(location.href).origin;

export const tell = (message: FromFrame): void => holder.postMessage(message, ORIGIN);

export function listen(listener: (message: ToFrame) => void): void {
  addEventListener("message", (event) => event.source === holder && event.origin === ORIGIN && listener(event.data));
}
