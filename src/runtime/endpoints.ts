import type { Identity } from "../protocol/app.ts";
import type { EndpointInput, EndpointOutput } from "../protocol/database.ts";
import { ERROR_STATUS, isApiError } from "../protocol/errors.ts";
import type { Capsule } from "./capsule.ts";

/** Lakebed drops the first six. The rest would act on the builder's origin, which every app shares. */
const DROPPED_HEADERS =
  /^(?:connection|content-length|date|keep-alive|transfer-encoding|upgrade|content-encoding|set-cookie2?|clear-site-data|content-security-policy.*|x-content-type-options|service-worker-allowed|strict-transport-security|alt-svc|nel|report-to|reporting-endpoints|access-control-.*|cross-origin-.*|origin-agent-cluster|mf-.*|cf-.*)$/i;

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
): Promise<EndpointOutput> {
  const name = capsule.findEndpoint(input.method, input.path);
  if (name === undefined) return plain(404, "Not found");
  try {
    const { status, headers, body } = await capsule.endpoint(name, input, who);
    const kept = headers.filter(([header]) => !DROPPED_HEADERS.test(header));
    return { status: Number.isInteger(status) && status >= 200 && status <= 599 ? status : 200, headers: kept, body };
  } catch (error) {
    const refused = isApiError(error) && (error.code === "unauthorized" || error.code === "busy");
    return refused
      ? plain(ERROR_STATUS[error.code], error.message)
      : plain(500, "The endpoint failed. The app's log says why");
  }
}
