import { formatMegabytes } from "../../protocol/limits.ts";

// The builder's own reasons to end a request. pi stores an error as text alone, so these are also their codes.

/** A reply is stored as one value, and a value that is too large would close the whole store. */
export const MAX_REPLY_BYTES = 1_000_000;

export const TOO_LARGE = `The model's reply was larger than ${formatMegabytes(MAX_REPLY_BYTES)}, so it was dropped`;
export const HELD_BACK = "The run ended before this request";

export const SILENT = "The model went silent";
export const NEVER_BEGAN = `${SILENT} before its reply began, and the request timed out`;
export const STALLED = `${SILENT} in the middle of its reply, and the request timed out`;

/** The loop's digest follows it. */
export const REPEATING = "The model is repeating its calls: ";

export const LONG_WAIT = "The provider asks for a long wait";

export const SMALL_WINDOW = "The server's context is too small";

/** pi makes room after an error that has these last words. */
export const TRUNCATED = "The server dropped a part of the chat, since the prompt is too long";
