import type { Run } from "../protocol/chat.ts";
import type { Flaw } from "./models/replies.ts";
import type { Notice, Progress, Turn } from "./records/runs.ts";

/** How often the model is asked again for each kind of reply, before the run fails. */
const MAX_NUDGES = 2;

type Next = Turn | Pick<Run, "status" | "failure" | "error">;

const FLAWS: Record<Flaw, { notice: Notice; failure: Run["failure"]; error: string }> = {
  cut_short: {
    notice: {
      text: "The reply hit the model's output limit. Nothing in it was run or written",
      prompt:
        "Your reply hit the output limit, so none of its tool calls ran and nothing was written. " +
        "Go on in smaller steps: split large files, and use edit for changes.",
    },
    failure: "context",
    error: "The model's replies kept hitting its output limit. Ask for less at once, or pick another model.",
  },
  empty: {
    notice: {
      text: "The model gave no answer, so it is asked again",
      prompt:
        "Your reply held no answer and no tool call. Nobody sees your reasoning, and a call inside it does not run. " +
        "Go on with the work. If it is finished, say what you did.",
    },
    failure: "rejected",
    error: "The model kept giving empty replies, or reasoning alone. Try again, or pick another model.",
  },
  lost_call: {
    notice: {
      text: "The model's tool call could not be read, so it is asked again",
      prompt:
        "Your tool call could not be read, so nothing ran. Make it again as a real tool call, with valid arguments " +
        "and nothing after it. If you meant no call, answer without one.",
    },
    failure: "rejected",
    error:
      "The model's tool calls kept arriving as text, or not at all. Pick another model, or check that the server's " +
      "chat template and tool parser fit this one.",
  },
};

const LOOP: Notice = {
  text: "The model is repeating the same calls, so it is told to try another way",
  prompt:
    "You keep making the same tool calls, and they bring you no further. Do not make them again. " +
    "Read their results and try another way, or tell the person what is in your way. " +
    "If you are waiting, or working through batches, do that with a loop in one command.",
};

const KEPT_LOOPING =
  "The model kept repeating the same calls, so it was stopped. Its work so far is saved. " +
  "Tell it what to try, or pick another model.";

/** What the model has been told on its way to one answer. A run that is resumed has its nudges anew. */
export class Nudges {
  readonly #progress: Progress;
  #unusableInARow = 0;
  readonly #loops = new Set<string>();

  constructor(progress: Progress) {
    this.#progress = progress;
  }

  noteCalls(): void {
    this.#unusableInARow = 0;
  }

  /** What follows a reply that is no answer. The caller saves the record. */
  afterFlaw(flaw: Flaw): Next {
    const { notice, failure, error } = FLAWS[flaw];
    const count = flaw === "cut_short" ? ++this.#progress.repliesCutShort : ++this.#unusableInARow;
    return count <= MAX_NUDGES ? { kind: "notice", ...notice } : { status: "failed", failure, error };
  }

  /** What follows a loop of calls, given by its digest. */
  afterLoop(loop: string, status: "stopped" | "failed"): Next {
    if (this.#loops.has(loop)) return { status, failure: "limit", error: KEPT_LOOPING };
    this.#loops.add(loop);
    return { kind: "notice", ...LOOP };
  }
}
