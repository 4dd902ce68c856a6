import type { AddressKind } from "../protocol/addresses.ts";
import type { Identity } from "../protocol/app.ts";
import { ERROR_STATUS, isApiError } from "../protocol/errors.ts";
import type { EndpointInput, EndpointOutput } from "../protocol/handler-calls.ts";
import type { Capsule } from "./capsule.ts";
import { expectedOf } from "./faults.ts";
import { allowedCookies } from "./set-cookie.ts";

/** Lakebed drops the first six. The rest are the hosting's to set, or outlast the app, or reach past its host. */
const NEVER_SENT =
  /^(?:connection|content-length|date|keep-alive|transfer-encoding|upgrade|content-encoding|set-cookie2|clear-site-data|x-content-type-options|strict-transport-security|alt-svc|nel|report-to|reporting-endpoints|access-control-.*|origin-agent-cluster|mf-.*|cf-.*)$/i;

const ALSO_DROPPED: Record<AddressKind, RegExp> = {
  // These would act on the builder's origin, which every framed app shares.
  frame: /^(?:set-cookie|content-security-policy.*|service-worker-allowed|cross-origin-.*)$/i,
  // These are about one connection, which is not the app's.
  origin: /^(?:te|trailer|proxy-(?:authenticate|authorization|connection))$/i,
};

function allowedHeaders(headers: EndpointOutput["headers"], address: AddressKind): EndpointOutput["headers"] {
  return headers
    .filter(([name]) => !NEVER_SENT.test(name) && !ALSO_DROPPED[address].test(name))
    .flatMap(([name, value]) =>
      (name.toLowerCase() === "set-cookie" ? allowedCookies(value) : [value]).map((kept): [string, string] => [
        name,
        kept,
      ]),
    );
}

const plain = (status: number, text: string): EndpointOutput => ({
  status,
  headers: [["content-type", "text/plain; charset=utf-8"]],
  body: Buffer.from(text).toString("base64"),
});

/** An endpoint's answer as its caller gets it. A handler's failure is a 500, and its cause is in the log. */
export async function answerEndpoint(
  capsule: Capsule,
  input: EndpointInput,
  who: Identity | null,
  address: AddressKind,
  visitorAddress?: string,
): Promise<EndpointOutput> {
  const name = capsule.findEndpoint(input.method, input.path);
  if (name === undefined) return plain(404, "Not found");
  try {
    const { status, headers, body } = await capsule.endpoint(name, input, who, visitorAddress);
    const kept = allowedHeaders(headers, address);
    return { status: Number.isInteger(status) && status >= 200 && status <= 599 ? status : 200, headers: kept, body };
  } catch (thrown) {
    const error = expectedOf(thrown);
    const refused = isApiError(error) && (error.code === "unauthorized" || error.code === "busy");
    return refused
      ? plain(ERROR_STATUS[error.code], error.message)
      : plain(500, "The endpoint failed. The app's log says why");
  }
}
