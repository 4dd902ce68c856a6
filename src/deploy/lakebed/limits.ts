import { ApiError } from "../../protocol/errors.ts";

export const MAX_ARTIFACT_BYTES = 1_048_576;
export const MAX_REQUEST_BYTES = 2_097_152;
export const MAX_FAVICON_BYTES = 65_536;

/** What an artifact declares. Lakebed refuses other values. */
export const HANDLER_LIMITS = {
  maxRowsReturned: 1000,
  maxValueBytes: 65_536,
  maxIndexKeyBytes: 2048,
  maxRowsRead: 5000,
  maxBytesRead: 4_194_304,
  maxDirectGets: 1000,
  maxScanCalls: 100,
  maxWrites: 1000,
};

export const formatBytes = (bytes: number): string => `${bytes.toLocaleString("en-US")} bytes`;

export function checkSize(what: string, bytes: number, limit: number, advice = ""): void {
  if (bytes <= limit) return;
  const cause = `${what} holds ${formatBytes(bytes)}, and Lakebed takes at most ${formatBytes(limit)}`;
  throw new ApiError("too_large", `Not deployed: ${cause}. ${advice}`.trim());
}
