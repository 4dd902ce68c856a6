import type { Context, Hono } from "hono";
import * as z from "zod";
import { readJson } from "../http/body.ts";
import { holdsSlashes, type ParametersIn, partsOf, type RouteName } from "../http/route-name.ts";
import { parseInput } from "../protocol/errors.ts";
import type { InProject, Public, SignedIn } from "./env.ts";

/** A body that the handler reads or writes itself. `schema` only describes it. */
export interface Raw {
  mediaType: string;
  schema?: z.ZodType;
}

export const BYTES: Raw = { mediaType: "application/octet-stream" };
export const ZIP: Raw = { mediaType: "application/zip" };

/** Each value is parsed alone, so a refusal does not say its name. */
type Singles = Record<string, z.ZodType>;

/** `params`, `query`, `body` and `headers` are checked in the order in which they are written. */
interface Definition {
  /** The `operationId`, after which generated clients name their methods. It never changes. */
  id: string;
  summary: string;
  /** Needs no sign-in. */
  isPublic?: true;
  /** For those parameters of the path that are more than any text. */
  params?: Singles;
  query?: z.ZodObject;
  body?: z.ZodType | Raw;
  headers?: Singles;
  /** Of a success. The default is 200, or 204 where there is no `reply`. */
  status?: 101 | 201 | 202;
  reply?: z.ZodType | Raw;
}

interface Guarded<E extends Public> {
  /** Throws to refuse a request, before any of its input is read. */
  guard?: (c: Context<E>) => void;
}

/** A misspelt `guard` must not leave a route open. */
type NothingElse<D> = { [Key in Exclude<keyof D, keyof Definition | "guard">]: never };

type EnvOf<Name> = Name extends `${string} /v1/projects/{id}${string}`
  ? InProject
  : Name extends `${string} /v1/${string}`
    ? SignedIn
    : Public;

type Parsed<Schemas> = { [Key in keyof Schemas]: z.output<Schemas[Key]> };

interface Input<Name, D extends Definition> {
  params: Record<Exclude<ParametersIn<Name>, keyof D["params"]>, string> & Parsed<D["params"]>;
  query: z.output<D["query"]>;
  body: z.output<D["body"]>;
  headers: Parsed<D["headers"]>;
}

type Reply<D> = D extends { reply: z.ZodType }
  ? z.output<D["reply"]> | Response
  : D extends { reply: Raw } | { status: 101 }
    ? Response
    : // biome-ignore lint/suspicious/noConfusingVoidType: it is what a handler with no reply returns.
      void;

export interface Route extends Omit<Definition, "status"> {
  name: RouteName;
  status: number;
  answer(c: Context): Promise<Response>;
}

const parseEach = (schemas: Singles | undefined, given: (name: string) => string | undefined) =>
  Object.fromEntries(Object.entries(schemas ?? {}).map(([name, schema]) => [name, parseInput(schema, given(name))]));

async function inputOf(c: Context, definition: Definition) {
  const { params, query, body, headers } = definition;
  const input: Record<string, unknown> = { params: c.req.param() };
  for (const part of Object.keys(definition)) {
    if (part === "params") input.params = { ...c.req.param(), ...parseEach(params, (name) => c.req.param(name)) };
    if (part === "query" && query) input.query = parseInput(query, c.req.query());
    if (part === "body" && body instanceof z.ZodType) input.body = await readJson(c, body);
    if (part === "headers") input.headers = parseEach(headers, (name) => c.req.header(name));
  }
  return input;
}

/**
 * All that there is to a route: /openapi.json is made from this, and from that the page's and the command line's types.
 * The handler returns what `reply` describes, or a `Response` for a raw reply, a streamed one or a socket.
 */
export function route<Name extends RouteName, const D extends Definition & Guarded<EnvOf<Name>>>(
  name: Name,
  definition: D & NothingElse<D>,
  handler: (c: Context<EnvOf<Name>>, input: Input<Name, D>) => NoInfer<Reply<D> | Promise<Reply<D>>>,
): Route {
  const status = definition.status ?? (definition.reply ? 200 : 204);
  async function answer(c: Context): Promise<Response> {
    definition.guard?.(c);
    const reply: unknown = await handler(c, (await inputOf(c, definition)) as unknown as Input<Name, D>);
    if (status === 204) return c.body(null, status);
    return reply instanceof Response || status === 101 ? (reply as Response) : c.json(reply, status);
  }
  return { ...definition, name, status, answer };
}

export function mount<E extends Public>(app: Hono<E>, routes: Route[]): void {
  for (const { name, answer } of routes) {
    const { method, fill } = partsOf(name);
    const pattern = fill((parameter) => `:${parameter}${holdsSlashes(parameter) ? "{[\\s\\S]+}" : ""}`);
    app.on(method, pattern, answer);
  }
}
