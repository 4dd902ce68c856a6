import type { Confirmation } from "../../protocol/api.ts";
import type { ErrorCode } from "../../protocol/errors.ts";

export class RequestError extends Error {
  readonly code: ErrorCode | "unreachable";
  /** What a person must agree to before the request can succeed. */
  confirmations?: Confirmation[];

  constructor(code: RequestError["code"], message: string) {
    super(message);
    this.code = code;
  }
}

export const failedWith = (error: unknown, code: RequestError["code"]): boolean =>
  error instanceof RequestError && error.code === code;

/** What a failed request waits for a person to agree to. Any other failure is thrown again. */
export function confirmationsIn(error: unknown): Confirmation[] {
  if (error instanceof RequestError && error.confirmations) return error.confirmations;
  throw error;
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** Fires `unauthorized` when the server no longer knows this browser. */
export const apiEvents = new EventTarget();

async function failureOf(response: Response): Promise<RequestError> {
  const body: { error?: { code: ErrorCode; message: string }; confirmations?: Confirmation[] } | null = await response
    .json()
    .catch(() => null);
  const { code, message } = body?.error ?? { code: "internal", message: `The builder answered ${response.status}` };
  return Object.assign(new RequestError(code, message), { confirmations: body?.confirmations });
}

type Method = "GET" | "POST" | "PUT" | "PATCH" | "DELETE";

interface Options {
  body?: object;
  headers?: Record<string, string>;
  modelKey?: string;
}

/**
 * Calls a route under /v1. A `Blob` is sent as it is, and any other body as JSON.
 * Every failure is a `RequestError` whose message is fit to show.
 */
export async function request(
  method: Method,
  path: string,
  { body, modelKey, ...more }: Options = {},
): Promise<Response> {
  const headers = new Headers(more.headers);
  if (body && !(body instanceof Blob)) headers.set("content-type", "application/json");
  if (modelKey) headers.set("x-model-key", modelKey);
  const payload = body instanceof Blob ? body : JSON.stringify(body);
  const response = await fetch(`/v1${path}`, { method, headers, body: payload }).catch(() => {
    throw new RequestError("unreachable", "The builder cannot be reached. Check that it is running, then try again.");
  });
  if (!response.ok) {
    const failure = await failureOf(response);
    // A wrong key at sign-in says nothing of the cookie.
    if (failure.code === "unauthorized" && path !== "/sign-in") apiEvents.dispatchEvent(new Event("unauthorized"));
    throw failure;
  }
  return response;
}

/** As `request`, for a route that answers with JSON or with nothing. */
export async function api<Reply = void>(method: Method, path: string, options?: Options): Promise<Reply> {
  const text = await (await request(method, path, options)).text();
  return text ? JSON.parse(text) : (undefined as Reply);
}

/** Has the browser save what a route under /v1 gives. */
export const download = (path: string): void =>
  Object.assign(document.createElement("a"), { href: `/v1${path}`, download: "" }).click();
