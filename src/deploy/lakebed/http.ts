import { readCapped } from "../../http/streams.ts";
import { clock } from "../../lib/clock.ts";
import { ApiError, messageOf } from "../../protocol/errors.ts";

const ANSWER_MS = 60_000;
const MAX_ANSWER_BYTES = 3_000_000;

export interface Answer {
  ok: boolean;
  status: number;
  headers: Headers;
  bytes: Uint8Array;
  text: string;
  /** `undefined` when the body is not JSON. */
  json: unknown;
  webSocket: WebSocket | null;
}

function jsonOf(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export const bearer = (token?: string): Record<string, string> => (token ? { authorization: `Bearer ${token}` } : {});

/** One request, read to its end. It follows no redirect unless asked to, so that a token stays where it was sent. */
export async function send(url: string | URL, init: RequestInit = {}): Promise<Answer> {
  try {
    const response = await fetch(url, { redirect: "manual", signal: clock.timeout(ANSWER_MS), ...init });
    const { ok, status, headers, webSocket } = response;
    const bytes = await readCapped(response, MAX_ANSWER_BYTES, "An answer");
    const text = new TextDecoder().decode(bytes);
    return { ok, status, headers, bytes, text, json: jsonOf(text), webSocket };
  } catch (error) {
    throw new ApiError("refused", `Could not reach ${new URL(url).origin}: ${messageOf(error)}`);
  }
}
