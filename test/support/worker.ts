import { exports } from "cloudflare:workers";
import { createClient } from "./client.ts";

export const ORIGIN = "https://builder.test";

/** A request to the product with no credentials but those given. */
export const anonymous = (path: string, init?: RequestInit) =>
  exports.default.fetch(new Request(new URL(path, ORIGIN), { redirect: "manual", ...init }));

export const owner = createClient(ORIGIN, (request) => exports.default.fetch(request));
