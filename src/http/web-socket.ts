import { ApiError } from "../protocol/errors.ts";

/** How a socket is closed whose client does not read what it is sent. 1013 means "try again later". */
export const FELL_BEHIND = { code: 1013, reason: "This connection fell behind. Connect again" };

export function requireWebSocket({ headers }: Request): void {
  if (headers.get("upgrade")?.toLowerCase() !== "websocket")
    throw new ApiError("bad_request", "This route is a WebSocket");
}
