import { jsonIn } from "../../lib/json-in.ts";
import { type Asked, type FakeAnswer, isAddressOf, type OutsideRequest } from "../../protocol/outside-calls.ts";
import { host } from "../guest/host.ts";
import { isFailedAssertion, obligations, requireTest } from "./current.ts";

/** One request that the server sent. */
export interface FetchCall {
  method: string;
  url: string;
  /** Their names are in lower case. */
  headers: Record<string, string>;
  body: string;
  /** The body, if it is JSON. */
  json: unknown;
}

/** A `Response` is sent as it is, a string as text and other data as JSON. With an `Error`, the `fetch` fails. */
export type FetchAnswer = Response | Error | string | number | boolean | null | { [name: string]: unknown } | unknown[];

export interface FakeFetch {
  /** Those that it has answered, oldest first. */
  readonly calls: FetchCall[];
}

export type FetchAnswerer = (call: FetchCall) => FetchAnswer | Promise<FetchAnswer>;

interface Fake extends FakeFetch {
  url: string | RegExp;
  answer: FetchAnswer | FetchAnswerer;
}

/** Of the running test, the newest first. */
const fakesByTest = new WeakMap<object, Fake[]>();

async function answerOf({ answer, calls }: Fake, { method, url, headers, body }: OutsideRequest): Promise<FakeAnswer> {
  const text = new TextDecoder().decode(host.fromBase64(body));
  const call = { method, url, headers: Object.fromEntries(headers), body: text, json: jsonIn(text) };
  calls.push(call);
  const given = typeof answer === "function" ? await answer(call) : answer;
  if (given instanceof Error) throw given;
  const response =
    given instanceof Response
      ? given.clone()
      : typeof given === "string"
        ? new Response(given)
        : Response.json(given ?? null);
  const { status, statusText } = response;
  return {
    response: { status, statusText, headers: [...response.headers], body: host.toBase64(await response.bytes()) },
  };
}

async function answerRequests(fakes: Fake[]): Promise<void> {
  const mistakes: unknown[] = [];
  obligations.push(() => (mistakes.length > 0 ? Promise.reject(mistakes[0]) : undefined));
  async function reply({ id, request }: Asked): Promise<void> {
    const fake = fakes.find(({ url }) =>
      typeof url === "string" ? isAddressOf(url, request) : request.url.search(url) >= 0,
    );
    try {
      await host.callHost("answerFetch", { id, answer: fake && (await answerOf(fake, request)) });
    } catch (error) {
      // The server may catch the failure, and the test must still hear of it.
      if (isFailedAssertion(error)) mistakes.push(error);
      await host.callHost("answerFetch", {
        id,
        answer: { failure: error instanceof Error ? error.message : String(error) },
      });
    }
  }
  for (let asked = await host.callHost<Asked | null>("nextFetch"); asked; ) {
    void reply(asked);
    asked = await host.callHost<Asked | null>("nextFetch");
  }
}

export function fakeFetch(url: string | RegExp, answer: FetchAnswer | FetchAnswerer): FakeFetch {
  const test = requireTest("fakeFetch");
  if (typeof url !== "string" && !(url instanceof RegExp))
    throw new TypeError("fakeFetch takes the start of a URL or a RegExp, and then the answer");
  const fakes = fakesByTest.get(test) ?? [];
  const calls: FetchCall[] = [];
  fakesByTest.set(test, fakes);
  if (fakes.unshift({ url, answer, calls }) === 1) void answerRequests(fakes);
  return { calls };
}
