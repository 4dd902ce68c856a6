import { type ApiRoute, type ErrorReply, type InputArgument, type Reply, requestFor } from "../../http/calls.ts";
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
  const body: Partial<ErrorReply> | null = await response.json().catch(() => null);
  const { code, message } = body?.error ?? { code: "internal", message: `The builder answered ${response.status}` };
  return Object.assign(new RequestError(code, message), { confirmations: body?.confirmations });
}

/** Calls a route. Every failure is a `RequestError` whose message is fit to show. */
export async function request<Name extends ApiRoute>(name: Name, ...input: InputArgument<Name>): Promise<Response> {
  const { url, ...init } = requestFor(name, ...input);
  const response = await fetch(url, init).catch(() => {
    throw new RequestError("unreachable", "The builder cannot be reached. Check that it is running, then try again.");
  });
  if (!response.ok) {
    const failure = await failureOf(response);
    // A wrong key at sign-in says nothing of the cookie.
    if (failure.code === "unauthorized" && name !== "POST /v1/sign-in")
      apiEvents.dispatchEvent(new Event("unauthorized"));
    throw failure;
  }
  return response;
}

/** As `request`, for a route that answers with JSON or with nothing. */
export async function api<Name extends ApiRoute>(name: Name, ...input: InputArgument<Name>): Promise<Reply<Name>> {
  const text = await (await request(name, ...input)).text();
  return text ? JSON.parse(text) : (undefined as Reply<Name>);
}

export type GetRoute = Extract<ApiRoute, `GET ${string}`>;

/** For a link, a picture or a socket. */
export const urlOf = <Name extends GetRoute>(name: Name, ...input: InputArgument<Name>): string =>
  requestFor(name, ...input).url;

/** Has the browser save what is at a URL. */
export const download = (href: string): void =>
  Object.assign(document.createElement("a"), { href, download: "" }).click();
