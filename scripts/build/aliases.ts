import { fileURLToPath } from "node:url";

/** node-diff3's build for browsers is a script that exports nothing. */
export const PACKAGE_ALIASES = { "node-diff3": fileURLToPath(import.meta.resolve("node-diff3")) };
