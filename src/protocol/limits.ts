const MB = 1_000_000;
export const MIB = 1024 * 1024;

export const MAX_FILE_BYTES = 10 * MB;
export const MAX_PROJECT_BYTES = 100 * MB;
export const MAX_PROJECT_FILES = 5000;
/** A full project that does not compress, and its names. */
export const MAX_ZIP_BYTES = 110 * MB;
export const MAX_PACK_BYTES = 25 * MB;
export const MAX_PATH_BYTES = 1024;
export const MAX_MESSAGE_CHARACTERS = 100_000;
export const MAX_ATTACHMENTS = 4;
export const MAX_ATTACHMENT_BYTES = 2 * MB;
export const MAX_JSON_BODY_BYTES = 2 * MB;

export const MAX_SEARCH_CHARACTERS = 200;
export const MAX_FILTERS = 10;
/** An import is one transaction, for which the app's own requests wait. */
export const MAX_CSV_ROWS = 10_000;
export const MAX_CSV_BYTES = 5 * MB;

export const MAX_ENDPOINT_BODY_BYTES = 2 * MIB;
export const MAX_UPLOAD_BYTES = 5 * MIB;
/** All of one app's. */
export const MAX_UPLOADS_BYTES = 100 * MIB;

/** Production refuses a SQLite value over 2 MB and local workerd does not, so every stored value stays under this. */
export const MAX_STORED_VALUE_BYTES = 1.5 * MB;

/** In the unit that a limit was set in, since 5 MiB would round to an untrue 5.2 MB. */
export const formatMegabytes = (bytes: number): string =>
  bytes % MIB === 0 ? `${bytes / MIB} MiB` : `${Number((bytes / MB).toFixed(1))} MB`;

export const SIGN_IN_SECONDS = 30 * 24 * 60 * 60;

/** A smaller context cannot hold the system prompt and a file beside it. */
export const MIN_CONTEXT_TOKENS = 16_000;
