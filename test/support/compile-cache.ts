import { resolve } from "node:path";

/** For the programs that tests start. It saves wrangler a fifth of each start. */
export const NODE_COMPILE_CACHE = resolve("node_modules/.cache/node");
