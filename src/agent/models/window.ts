import type { AssistantMessage, Message } from "@earendil-works/pi-ai";
import { MIN_CONTEXT_TOKENS } from "../../protocol/limits.ts";
import { MAX_CONTEXT_TOKENS } from "./catalog.ts";
import { SMALL_WINDOW, TRUNCATED } from "./errors.ts";
import type { ModelRequest } from "./request.ts";
import { askWindow, windowNamedIn } from "./server-window.ts";
import { promptTokens, truncationOf } from "./truncation.ts";

const inDigits = (tokens: number) => tokens.toLocaleString("en-US");

/** What a run finds out about the size of a custom server's context. */
export class CustomWindow {
  readonly #request: ModelRequest;
  #told: number | undefined;
  /** The most of a prompt that the server was seen to keep. */
  #kept: number | undefined;
  #timesAsked = 0;
  #countsWholePrompt = true;

  constructor(request: ModelRequest) {
    this.#request = request;
  }

  /** The least that the person, the server or its counts say, if any of them does. */
  get tokens(): number | undefined {
    const known = [this.#request.statedWindow, this.#told, this.#kept].filter((tokens) => tokens !== undefined);
    return known.length > 0 ? Math.min(MAX_CONTEXT_TOKENS, ...known) : undefined;
  }

  /** Why the agent cannot work on this server, if it cannot. */
  get problem(): string | undefined {
    if (this.#told !== undefined && this.#told < MIN_CONTEXT_TOKENS)
      return `${SMALL_WINDOW}: it gives this model ${inDigits(this.#told)} tokens`;
    if (this.#kept !== undefined && this.#kept < MIN_CONTEXT_TOKENS)
      return `${SMALL_WINDOW}: it read only ${inDigits(this.#kept)} tokens of the chat, and dropped the rest`;
    return undefined;
  }

  /** Called before the run's first request, and after each reply, since the first may have loaded the model. */
  async ask(signal: AbortSignal | undefined): Promise<void> {
    if (this.#told !== undefined || this.#timesAsked++ >= 2) return;
    this.#told = await askWindow(this.#request.model, this.#request.key, signal);
  }

  noteRefusal(error: string): void {
    this.#told = windowNamedIn(error) ?? this.#told;
  }

  /** The error that takes a reply's place, if the model did not read all that it was sent. */
  async check(
    messages: Message[],
    { usage }: AssistantMessage,
    sendAgain: () => Promise<AssistantMessage>,
  ): Promise<string | undefined> {
    const truncation = this.#countsWholePrompt && truncationOf(messages, usage);
    if (this.problem || !truncation) return this.problem;
    const counted = promptTokens(usage);
    if (truncation === "suspected") {
      const again = await sendAgain();
      if (again.errorMessage) return again.errorMessage;
      // A count that leaves out the cache falls when the same prompt comes again.
      this.#countsWholePrompt = promptTokens(again.usage) === counted;
      if (!this.#countsWholePrompt) return undefined;
    }
    const mayBeEnough = counted * 2 >= MIN_CONTEXT_TOKENS;
    if (this.#told === undefined) this.#kept = mayBeEnough ? Math.max(counted, MIN_CONTEXT_TOKENS) : counted;
    return this.problem ?? TRUNCATED;
  }
}
