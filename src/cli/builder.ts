import * as z from "zod";
import { type ApiRoute, type InputArgument, type Reply, requestFor } from "../http/calls.ts";
import { messageOf } from "../protocol/errors.ts";

const ANSWER_MS = 300_000;

const ErrorReply = z.object({ error: z.object({ code: z.string(), message: z.string() }) });

/** A builder, and the owner key to try on it. */
export interface Builder {
  origin: string;
  key?: string;
}

/** `problem` is for a failure, and for a success that the caller does not believe. */
export type Answer<Json> = { status: number; problem: string } & (
  | { ok: true; json: Json }
  | { ok: false; json?: undefined; code?: string }
);

/** Never throws: a request that got no answer has the status 0. A success that is not JSON came from another server. */
export async function call<Name extends ApiRoute>(
  { origin, key }: Builder,
  name: Name,
  ...input: InputArgument<Name>
): Promise<Answer<Reply<Name>>> {
  const { url, ...init } = requestFor(name, ...input);
  const headers = { ...init.headers, ...(key && { authorization: `Bearer ${key}` }) };
  try {
    const signal = AbortSignal.timeout(ANSWER_MS);
    const response = await fetch(origin + url, { ...init, headers, signal, redirect: "manual" });
    const { ok, status } = response;
    const json: unknown = await response.json().catch(() => undefined);
    const { code, message: problem = `It answered ${status}` } = ErrorReply.safeParse(json).data?.error ?? {};
    return ok && (json || status === 204)
      ? { ok, status, problem, json: json as Reply<Name> }
      : { ok: false, status, problem, code };
  } catch (error) {
    const cause = error instanceof Error && error.cause ? error.cause : error;
    return { ok: false, status: 0, problem: messageOf(cause) };
  }
}
