import type { AiRequest, CheckedAiAnswer } from "../../protocol/ai-calls.ts";
import type { Asked } from "../../protocol/outside-calls.ts";
import { host } from "../guest/host.ts";
import { isFailedAssertion, obligations, requireTest } from "./current.ts";

/** A string is what the model writes, and other data is written as JSON. With an `Error`, `generate` throws. */
export type AiReply = Error | string | number | boolean | null | { [name: string]: unknown } | unknown[];

export type AiReplier = (request: AiRequest) => AiReply | Promise<AiReply>;

export interface FakeAi {
  /** Those that it has answered, oldest first. */
  readonly calls: AiRequest[];
}

interface Fake extends FakeAi {
  reply: AiReply | AiReplier;
}

/** The newest of the running test. */
const fakeByTest = new WeakMap<object, Fake>();

async function answerOf({ reply, calls }: Fake, request: AiRequest): Promise<CheckedAiAnswer> {
  calls.push(request);
  const given = typeof reply === "function" ? await reply(request) : reply;
  if (given instanceof Error) throw given;
  return { text: typeof given === "string" ? given : JSON.stringify(given ?? null) };
}

async function answerRequests(newest: () => Fake): Promise<void> {
  const mistakes: unknown[] = [];
  obligations.push(() => (mistakes.length > 0 ? Promise.reject(mistakes[0]) : undefined));
  function failure(error: unknown): CheckedAiAnswer {
    // The server may catch the failure, and the test must still hear of it.
    if (isFailedAssertion(error)) mistakes.push(error);
    return { failure: error instanceof Error ? error.message : String(error) };
  }
  const next = () => host.callHost<Asked<AiRequest> | null>("nextAi");
  for (let asked = await next(); asked; asked = await next()) {
    const { id, request } = asked;
    void answerOf(newest(), request)
      .catch(failure)
      .then((answer) => host.callHost("answerAi", { id, answer }));
  }
}

export function fakeAi(reply: AiReply | AiReplier): FakeAi {
  const test = requireTest("fakeAi");
  if (reply === undefined) throw new TypeError("fakeAi takes the reply, or a function that gives it");
  const [fake, isFirst] = [{ reply, calls: [] }, !fakeByTest.has(test)];
  fakeByTest.set(test, fake);
  if (isFirst) void answerRequests(() => fakeByTest.get(test) ?? fake);
  return { calls: fake.calls };
}
