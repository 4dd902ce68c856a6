import * as z from "zod";
import type { FakeAnswer } from "../protocol/outside-calls.ts";
import { type HostFunctions, hostFunction } from "../sandbox/host-function.ts";
import { Mailbox } from "./mailbox.ts";
import type { OutsideCalls } from "./outside-calls.ts";

const Answer = z.union([
  z.object({ failure: z.string() }),
  z.object({
    response: z.object({
      status: z.int().min(200).max(599),
      statusText: z.string(),
      headers: z.array(z.tuple([z.string(), z.string()])),
      body: z.string(),
    }),
  }),
]);

/** A test's fakes are functions in its own guest. From its first, it asks for each of the server's requests. */
export class TestFakes {
  readonly functions: HostFunctions;
  readonly #mailbox = new Mailbox<FakeAnswer>();
  readonly #outside: OutsideCalls;

  constructor(outside: OutsideCalls) {
    this.#outside = outside;
    this.functions = {
      nextFetch: () => {
        outside.fake = (request) => this.#mailbox.ask(request);
        return this.#mailbox.next();
      },
      answerFetch: hostFunction(z.object({ id: z.number(), answer: Answer.optional() }), ({ id, answer }) =>
        this.#mailbox.answer(id, answer),
      ),
    };
  }

  end(): void {
    this.#mailbox.close();
    this.#outside.fake = undefined;
  }
}
