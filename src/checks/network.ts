import { untilAborted } from "../lib/until-aborted.ts";
import type { OutsideAnswer, OutsideRequest } from "../protocol/outside-calls.ts";
import { BlockedFetch, type Network } from "../sandbox/fetch.ts";

const WITHOUT_BODY = [204, 205, 304];

/** The network of a checked app, on which nothing is sent unless `ask` says so. */
export const networkOf =
  (ask: (request: OutsideRequest) => Promise<OutsideAnswer | undefined>): Network =>
  async ({ url, method, headers, body = new Uint8Array(), isAllowed, signal }, send) => {
    const request = { url: url.href, method, headers: [...headers], body: Buffer.from(body).toString("base64") };
    const answer = await untilAborted(ask({ ...request, isAllowed }), signal);
    if (!answer) throw new BlockedFetch("The check has ended");
    if ("send" in answer) return send();
    if ("unfaked" in answer) throw new BlockedFetch(answer.unfaked);
    if ("failure" in answer) throw new TypeError(answer.failure);
    const { body: given, ...fields } = answer.response;
    return new Response(WITHOUT_BODY.includes(fields.status) ? null : Buffer.from(given, "base64"), fields);
  };
