import { untilAborted } from "../lib/until-aborted.ts";
import { AI_CALL, type AiRequest, type CheckedAiAnswer } from "../protocol/ai-calls.ts";
import { ApiError } from "../protocol/errors.ts";
import type { AskAi } from "../services/service.ts";

export const UNSCRIPTED = `no check reaches a model, and ${AI_CALL} was not faked. Call app.fakeAi(reply) first`;

/** Answers `ctx.ai` during one check. A test must script each reply, and any other check gets a pretend one. */
export class CheckedAi {
  /** Set during a test. It gives nothing where the test has scripted nothing. */
  script: ((request: AiRequest) => Promise<CheckedAiAnswer | undefined>) | undefined;
  hasPretended = false;
  readonly #onUnscripted: () => void;

  constructor(onUnscripted: () => void) {
    this.#onUnscripted = onUnscripted;
  }

  async answer(request: AiRequest): Promise<CheckedAiAnswer> {
    if (!this.script) {
      this.hasPretended = true;
      return { isPretend: true };
    }
    const scripted = await this.script(request);
    if (!scripted) this.#onUnscripted();
    return scripted ?? { failure: `Unchecked, since ${UNSCRIPTED}` };
  }
}

/** The model of a checked app. */
export const askingAi =
  (ask: (request: AiRequest) => Promise<CheckedAiAnswer | undefined>): AskAi =>
  async ({ request, signal }) => {
    const answer = await untilAborted(ask(request), signal).catch(() => undefined);
    if (!answer || "failure" in answer) throw new ApiError("refused", answer?.failure ?? "The check has ended");
    return answer;
  };
