// How the page and the command line call the API. The build makes these types from the routes' definitions.
import type { components, routes } from "../generated/api.ts";
import { holdsSlashes, type ParametersIn, partsOf } from "./route-name.ts";

export type ApiRoute = keyof routes;
export type ErrorReply = components["schemas"]["Error"];

type Payload<Content> = Content extends { "application/json": infer Json extends object } ? Json : Blob;

type BodyOf<Operation> = Operation extends { requestBody: { content: infer Content } }
  ? { body: Payload<Content> }
  : Operation extends { requestBody?: never }
    ? { body?: never }
    : Operation extends { requestBody?: { content: infer Content } }
      ? { body?: Payload<Content> }
      : never;

/** The path's parameters by their names, beside `query`, `headers` and `body`. */
export type Input<Name extends ApiRoute> = Record<ParametersIn<Name>, string | number> &
  Pick<routes[Name]["parameters"], "query"> & { headers?: routes[Name]["parameters"]["header"] } & BodyOf<routes[Name]>;

/** The input as an argument, which a route that needs none may go without. */
export type InputArgument<Name extends ApiRoute> =
  object extends Input<Name> ? [input?: Input<Name>] : [input: Input<Name>];

type JsonIn<Response> = Response extends { content: { "application/json": infer Json } } ? Json : undefined;
type Success<Operation> = Operation extends { responses: infer All } ? All[Exclude<keyof All, "default">] : never;

/** The JSON of a success. */
export type Reply<Name extends ApiRoute> = JsonIn<Success<routes[Name]>>;

interface AnyInput {
  query?: object;
  headers?: object;
  body?: object;
  [parameter: string]: unknown;
}

const given = (values: object = {}) =>
  Object.entries(values).flatMap(([name, value]): [string, string][] =>
    value === undefined ? [] : [[name, String(value)]],
  );

/** The arguments of `fetch`, with a URL that starts at the builder's root. A `Blob` is sent as it is, and any other body as JSON. */
export function requestFor<Name extends ApiRoute>(name: Name, ...[input]: InputArgument<Name>) {
  const { query, headers, body, ...parameters } = (input ?? {}) as AnyInput;
  const { method, fill } = partsOf(name);
  const path = fill((parameter) => {
    const encoded = encodeURIComponent(String(parameters[parameter]));
    return holdsSlashes(parameter) ? encoded.replaceAll("%2F", "/") : encoded;
  });
  const search = String(new URLSearchParams(given(query)));
  const isJson = body !== undefined && !(body instanceof Blob);
  return {
    url: search ? `${path}?${search}` : path,
    method,
    headers: Object.fromEntries(given({ ...headers, "content-type": isJson ? "application/json" : undefined })),
    body: isJson ? JSON.stringify(body) : (body as Blob | undefined),
  };
}
