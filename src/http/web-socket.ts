import { ApiError } from "../protocol/errors.ts";

export function requireWebSocket({ headers }: Request): void {
  if (headers.get("upgrade")?.toLowerCase() !== "websocket")
    throw new ApiError("bad_request", "This route is a WebSocket");
}
