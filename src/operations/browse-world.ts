import type { ScratchApp } from "../checks/scratch-app.ts";
import type { TimeRequest } from "../protocol/app-time.ts";
import type { ListedMail } from "../protocol/email.ts";
import { type FakeAnswer, isAddressOf } from "../protocol/outside-calls.ts";
import { briefOf } from "./mail-lines.ts";

/** The steps that act on what surrounds an app, and not on its page. */
export type WorldStep = { do: "advance"; ms: number } | { do: "fake"; address: string; answer: string };

const PRETENDED =
  "ctx.ai.generate gave a pretend reply, since no check reaches a model. A test scripts one with app.fakeAi";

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

/** The time, the other hosts and the inbox of one `browse`. */
export class BrowsedWorld {
  readonly #app: ScratchApp;
  /** With whether a call had failed by then for want of a fake. */
  readonly #jobFailures = new Map<string, boolean>();
  readonly #limits = new Set<string>();
  /** The newest first. */
  readonly #fakes: { address: string; answer: FakeAnswer }[] = [];
  #mail: ListedMail[] = [];
  #seededMail = 0;

  constructor(app: ScratchApp) {
    this.#app = app;
    app.outside.fake = async (request) => this.#fakes.find(({ address }) => isAddressOf(address, request))?.answer;
  }

  get lacksFake(): boolean {
    return this.#app.outside.unfaked.total > 0;
  }

  async take(step: WorldStep): Promise<void> {
    if (step.do === "fake") this.#fakes.unshift({ address: step.address, answer: answerOf(step.answer) });
    else await this.#pass({ do: "advance", ms: step.ms, allowFailures: true });
  }

  /** A job that has met a limit would meet it again after each step. */
  async runDueJobs(): Promise<void> {
    if (this.#limits.size === 0) await this.#pass({ do: "runDue" });
  }

  /** What the seed has sent is not the steps' doing. */
  async skipMail(): Promise<void> {
    this.#seededMail = (await this.#app.listMail()).length;
  }

  async readMail(): Promise<void> {
    this.#mail = (await this.#app.listMail()).slice(this.#seededMail);
  }

  async #pass(request: TimeRequest): Promise<void> {
    const { failures, limit } = await this.#app.passTime(request);
    for (const failure of failures) if (!this.#jobFailures.has(failure)) this.#jobFailures.set(failure, this.lacksFake);
    if (limit) this.#limits.add(limit);
  }

  /** For the report. */
  summary() {
    const { outside } = this.#app;
    const failed = (isInDoubt: boolean) =>
      [...this.#jobFailures].flatMap(([text, doubt]) => (doubt === isInDoubt ? text : []));
    return {
      sent: outside.sent.take(),
      unfaked: outside.unfaked.take(),
      hostNotes: [...outside.takeHostNotes(), ...(outside.ai.hasPretended ? [PRETENDED] : [])],
      jobFailures: failed(false),
      doubtfulJobs: failed(true),
      limits: [...this.#limits],
      mail: this.#mail.map(briefOf),
    };
  }
}
