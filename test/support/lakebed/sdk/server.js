// The stand-in's `lakebed/server`. The real hook's contract is unknown, so this one is made up: only a bundle that
// inlines these files can reach the stand-in's database.
import { openTable } from "./database/query.js";

export { boolean, id, number, string, table, userId } from "./database/schema.js";

export const query = (handler) => handler;
export const mutation = (handler) => handler;
export const action = (handler) => handler;

export function endpoint({ method, path, readOnly }, handler) {
  const verb = method.toUpperCase();
  return { kind: "endpoint", method: verb, path, readOnly: readOnly ?? ["GET", "HEAD"].includes(verb), handler };
}

function response(body, status, headers, options = {}) {
  return { kind: "response", status: options.status ?? status, headers: { ...headers, ...options.headers }, body };
}

export const json = (value, options) =>
  response(JSON.stringify(value ?? null), 200, { "Content-Type": "application/json; charset=utf-8" }, options);
export const text = (value, options) =>
  response(String(value ?? ""), 200, { "Content-Type": "text/plain; charset=utf-8" }, options);
export const empty = (options) => response("", 204, {}, options);
export const redirect = (url, options) => response("", 302, { Location: url }, options);

export function capsule(definition) {
  const createDb = (rowsOf, writable) =>
    Object.fromEntries(
      Object.entries(definition.schema ?? {}).map(([name, spec]) => [name, openTable(spec, rowsOf(name), writable)]),
    );
  const app = Object.defineProperty({ ...definition }, "__lakebedCreateDb", { value: createDb });
  return Object.freeze(Object.defineProperty(app, "release", { value: "RELEASE" }));
}
