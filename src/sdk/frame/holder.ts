import { HOLDER_PARAMETER, type ToFrame } from "../../protocol/frame.ts";
import type { FromFrame } from "../holder/messages.ts";

const holder = window.parent;
const loadedFrom = new URL(location.href);

/** Of the frame's URL: a Preview's own host, or else the builder, whose origin the frame does not have. */
export const ORIGIN = loadedFrom.origin;

export const isOpaque = origin === "null";

const HOLDER_ORIGIN = isOpaque ? ORIGIN : (loadedFrom.searchParams.get(HOLDER_PARAMETER) ?? "");

export const tell = (message: FromFrame): void => holder.postMessage(message, HOLDER_ORIGIN);

export function listen(listener: (message: ToFrame) => void): void {
  addEventListener(
    "message",
    (event) => event.source === holder && event.origin === HOLDER_ORIGIN && listener(event.data),
  );
}
