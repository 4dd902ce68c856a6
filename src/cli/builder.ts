import * as z from "zod";
import { messageOf } from "../protocol/errors.ts";

const ANSWER_MS = 300_000;

const ErrorReply = z.object({ error: z.object({ code: z.string(), message: z.string() }) });

/** A builder, and the owner key to try on it. */
export interface Builder {
  origin: string;
  key?: string;
}

/** Never throws: a request that got no answer has the status 0. */
export async function call({ origin, key }: Builder, path: string, method = "GET", body?: string, more = {}) {
  const headers = { ...more, "content-type": "application/json", ...(key && { authorization: `Bearer ${key}` }) };
  try {
    const signal = AbortSignal.timeout(ANSWER_MS);
    const response = await fetch(origin + path, { method, headers, body, signal, redirect: "manual" });
    const { ok, status } = response;
    const json: unknown = await response.json().catch(() => undefined);
    return { ok, status, json, problem: ErrorReply.safeParse(json).data?.error.message ?? `It answered ${status}` };
  } catch (error) {
    const cause = error instanceof Error && error.cause ? error.cause : error;
    return { ok: false, status: 0, json: undefined, problem: messageOf(cause) };
  }
}
