// One request of `ctx.ai.generate`, between a guest, its host and a check.

export interface AiTurn {
  role: "user" | "assistant";
  content: string;
}

export interface AiRequest {
  /** The visitor's newest turn. */
  prompt: string;
  system?: string;
  /** The turns before it. */
  messages: AiTurn[];
  /** Uploads' keys and data URLs. */
  images: string[];
  /** As JSON Schema, whichever way it was written. */
  schema?: Record<string, unknown>;
  maxTokens: number;
  /** Set when the model is asked again: its first reply, and why that did not fit the schema. */
  rejected?: { reply: string; problem: string };
}

/** Where no model answers, the guest makes up a reply. */
export type AiAnswer = { text: string } | { isPretend: true };

/** `failure` is thrown in the handler. */
export type CheckedAiAnswer = AiAnswer | { failure: string };

/** What lists of a check's calls name it. */
export const AI_CALL = "ctx.ai.generate";

export const AI_REFUSAL =
  "A query, a mutation and a transaction cannot use ctx.ai. Use it in an action, a job or an endpoint with action: true, and write there with ctx.transaction. A mutation can start a job with ctx.jobs.add";
