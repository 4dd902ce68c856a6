import { ApiError } from "../protocol/errors.ts";

const MB = 1_000_000;

export const MAX_TARBALL_BYTES = 40 * MB;
export const MAX_UNPACKED_BYTES = 150 * MB;
/** Of those that are kept. */
export const MAX_PACKAGE_FILES = 25_000;
export const MAX_METADATA_BYTES = 60 * MB;
/** Of package.json and of the lock file, which are parsed whole. */
export const MAX_MANIFEST_BYTES = 3 * MB;
export const MAX_LOCKED_PACKAGES = 2000;
/** Every version that a project has ever used, since undo may bring any of them back. */
export const MAX_HELD_PACKAGES = 3000;

export const tooManyPackages = (): ApiError =>
  new ApiError("limit_reached", `A project has at most ${MAX_LOCKED_PACKAGES} packages, with all that they need`);
