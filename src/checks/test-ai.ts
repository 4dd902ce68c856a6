import * as z from "zod";
import type { AiRequest, CheckedAiAnswer } from "../protocol/ai-calls.ts";
import { type HostFunctions, hostFunction } from "../sandbox/host-function.ts";
import type { CheckedAi } from "./checked-ai.ts";
import { Mailbox } from "./mailbox.ts";

const Answer = z.union([z.object({ text: z.string() }), z.object({ failure: z.string() })]);

/** A test's `fakeAi` is a function in its own guest, which asks for each of the server's requests. */
export class TestAi {
  readonly functions: HostFunctions;
  readonly #mailbox = new Mailbox<CheckedAiAnswer, AiRequest>();
  readonly #ai: CheckedAi;

  constructor(ai: CheckedAi) {
    this.#ai = ai;
    ai.script = async () => undefined;
    this.functions = {
      nextAi: () => {
        ai.script = (request) => this.#mailbox.ask(request);
        return this.#mailbox.next();
      },
      answerAi: hostFunction(z.object({ id: z.number(), answer: Answer }), ({ id, answer }) =>
        this.#mailbox.answer(id, answer),
      ),
    };
  }

  end(): void {
    this.#mailbox.close();
    this.#ai.script = undefined;
  }
}
