import { dereference, type Schema, validate } from "@cfworker/json-schema";
import { OPENAPI } from "../../src/generated/openapi.ts";

interface Operation {
  responses: Record<string, { content?: Record<string, { schema: Schema }> }>;
}

/** The document lets a reply gain fields. Here a field that it does not list is a fault. */
const document: { components: object; paths: Record<string, Record<string, Operation>> } = JSON.parse(
  JSON.stringify(OPENAPI),
  (_, value) => (value?.type === "object" && value.properties ? { additionalProperties: false, ...value } : value),
);

const operations = Object.entries(document.paths).flatMap(([path, methods]) => {
  const pattern = new RegExp(`^${path.replace(/\{(?:path|branch)\}/, ".+").replace(/\{\w+\}/g, "[^/]+")}$`);
  return Object.entries(methods).map(([method, { responses }]) => ({
    method: method.toUpperCase(),
    pattern,
    responses,
  }));
});

const schemaOf = (response: Operation["responses"][string]) => response.content?.["application/json"]?.schema;

const anyOf = operations.flatMap(({ responses }) => Object.values(responses).flatMap((each) => schemaOf(each) ?? []));
const lookup = dereference({ components: document.components, anyOf });

/** Throws unless the value fits what /openapi.json says of this request's reply. `read` is called only for JSON. */
export async function checkAgainstDocument(method: string, url: string, status: number, read: () => Promise<unknown>) {
  const { pathname } = new URL(url);
  const { responses } = operations.find((each) => each.method === method && each.pattern.test(pathname)) ?? {};
  if (!responses) return;
  const described = responses[status >= 400 ? "default" : status];
  if (!described) throw new Error(`/openapi.json has no status ${status} for ${method} ${pathname}`);
  const schema = schemaOf(described);
  const errors = schema ? validate(await read(), schema, "2020-12", lookup).errors : [];
  const causes = errors.map(({ instanceLocation, error }) => `${instanceLocation}: ${error}`);
  if (causes.length > 0) throw new Error(`${method} ${pathname} does not fit /openapi.json:\n${causes.join("\n")}`);
}

/** Gives back a response, having checked it if the API made it. A download is left for its caller to read at its own pace. */
export async function checkReply({ method, url }: Request, response: Response): Promise<Response> {
  const { status, headers } = response;
  const isTheApis = headers.get("content-security-policy") === "sandbox; default-src 'none'; frame-ancestors 'none'";
  if (isTheApis && !headers.has("content-disposition"))
    await checkAgainstDocument(method, url, status, () => response.clone().json());
  return response;
}
