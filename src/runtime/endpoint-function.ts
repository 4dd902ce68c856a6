import * as z from "zod";
import type { Identity } from "../protocol/app.ts";
import { type HostFunction, hostFunction } from "../sandbox/host-function.ts";
import type { Capsule } from "./capsule.ts";
import { answerEndpoint } from "./endpoints.ts";

const Request = z.object({
  url: z.url(),
  method: z.string(),
  headers: z.array(z.tuple([z.string(), z.string()])),
  body: z.string().default(""),
});

/** Answers a guest's `fetchThrough` from a capsule's endpoints. */
export const endpointFunction = (capsule: Capsule, who: () => Identity | null): HostFunction =>
  hostFunction(Request, (request) => {
    const url = new URL(request.url);
    return answerEndpoint(capsule, { ...request, path: decodeURI(url.pathname) }, who(), "frame");
  });
