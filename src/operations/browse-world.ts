import { AppTime } from "../checks/app-time.ts";
import type { ScratchApp } from "../checks/scratch-app.ts";
import { type FakeAnswer, isAddressOf } from "../protocol/outside-calls.ts";

/** The steps that act on what surrounds an app, and not on its page. */
export type WorldStep = { do: "advance"; ms: number } | { do: "fake"; address: string; answer: string };

function answerOf(text: string): FakeAnswer {
  let type = "application/json";
  try {
    JSON.parse(text);
  } catch {
    type = "text/plain";
  }
  const body = Buffer.from(text).toString("base64");
  return { response: { status: 200, statusText: "OK", headers: [["content-type", type]], body } };
}

/** The time and the other hosts of one `browse`. */
export class BrowsedWorld {
  readonly #app: ScratchApp;
  readonly #time: AppTime;
  /** The newest first. */
  readonly #fakes: { address: string; answer: FakeAnswer }[] = [];

  constructor(app: ScratchApp) {
    this.#app = app;
    this.#time = new AppTime(app);
    app.outside.fake = async (request) => this.#fakes.find(({ address }) => isAddressOf(address, request))?.answer;
  }

  get lacksFake(): boolean {
    return this.#app.outside.unfaked.total > 0;
  }

  async take(step: WorldStep): Promise<void> {
    if (step.do === "fake") this.#fakes.unshift({ address: step.address, answer: answerOf(step.answer) });
    else await this.#time.advance(step.ms);
  }

  /** For the report. */
  summary() {
    const { outside } = this.#app;
    return { sent: outside.sent.take(), unfaked: outside.unfaked.take(), hostNotes: outside.takeHostNotes() };
  }
}
