export interface EndpointResponseOptions {
  status?: number;
  headers?: Record<string, string>;
}

export interface EndpointResponse {
  kind: "response";
  status: number;
  headers: Record<string, string>;
  body: string;
}

function respond(
  body: string,
  status: number,
  defaults: Record<string, string>,
  options: EndpointResponseOptions = {},
): EndpointResponse {
  const given = Object.keys(options.headers ?? {}).map((name) => name.toLowerCase());
  const kept = Object.entries(defaults).filter(([name]) => !given.includes(name.toLowerCase()));
  const headers = { ...Object.fromEntries(kept), ...options.headers };
  return { kind: "response", status: options.status ?? status, headers, body };
}

export const json = (value: unknown, options?: EndpointResponseOptions) =>
  respond(JSON.stringify(value) ?? "null", 200, { "Content-Type": "application/json; charset=utf-8" }, options);

export const text = (value: unknown, options?: EndpointResponseOptions) =>
  respond(String(value ?? ""), 200, { "Content-Type": "text/plain; charset=utf-8" }, options);

export const empty = (options?: EndpointResponseOptions) => respond("", 204, {}, options);

export const redirect = (url: string, options?: EndpointResponseOptions) =>
  respond("", 302, { Location: String(url) }, options);
