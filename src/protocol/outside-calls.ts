// A `fetch` of an app's server during a check, and what the check makes of it. Bodies are base64.

export interface OutsideRequest {
  url: string;
  method: string;
  headers: [string, string][];
  body: string;
  /** Its host is among the project's allowed ones. */
  isAllowed: boolean;
}

/** What stands in for the other host: its response, or a failure to reach it. */
export type FakeAnswer =
  { response: { status: number; statusText: string; headers: [string, string][]; body: string } } | { failure: string };

/** `send` lets it go to the network, and `unfaked` says why it may not. */
export type OutsideAnswer = FakeAnswer | { send: true } | { unfaked: string };

/** A request that waits for its answer. */
export interface Asked<Request = OutsideRequest> {
  id: number;
  request: Request;
}

/** A fake's address is the start of a URL, whose scheme may be left out, and may follow a method. `*` stands for any text. */
export function isAddressOf(address: string, { method, url }: OutsideRequest): boolean {
  const [, wanted = method, start = ""] = /^(?:([A-Z]+) +)?(.*)$/s.exec(address) ?? [];
  const [first = "", ...parts] = start.split("*");
  const text = /^https?:/.test(first) ? url : url.replace(/^https?:\/\//, "");
  let at = text.startsWith(first) ? first.length : -1;
  for (const part of parts) {
    const found = at < 0 ? -1 : text.indexOf(part, at);
    at = found < 0 ? -1 : found + part.length;
  }
  return wanted === method && at >= 0;
}
