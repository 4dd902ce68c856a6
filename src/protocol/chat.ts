import type { ProjectState } from "./api.ts";
import type { ModelChoice } from "./models.ts";

export type RunStatus = "queued" | "running" | "needs_key" | "done" | "failed" | "stopped";

export interface CheckResult {
  name: string;
  ok: boolean;
  output: string;
}

/** `GET /v1/projects/:id/runs/:runId`: one message, and the agent's work on it. */
export interface Run {
  id: string;
  chatId: string;
  text: string;
  model: ModelChoice;
  status: RunStatus;
  /** The files as the run left them pass the checks. */
  verified: boolean;
  /** Why the run failed, or why it is not verified. */
  error?: string;
  /** The product's own checks at the end of the run. */
  checks: CheckResult[];
}

export type ToolState = "running" | "done" | "failed" | "interrupted";

export type ChatItem = { id: string } & (
  | { kind: "user"; runId: string; text: string }
  /** `text` is Markdown from the model. */
  | { kind: "assistant"; text: string; state: "streaming" | "done" | "interrupted" }
  /** `subject` is the file's path or the shell command. `detail` is the written text, the diff or the output. */
  | { kind: "tool"; name: string; subject: string; detail: string; state: ToolState }
  /** From the product: failed checks that went back to the model, a retry, a compaction. */
  | { kind: "notice"; text: string; detail?: string }
);

/** `GET /v1/projects/:id/chats/:chatId?before=<cursor>`: a page of a chat, oldest first. */
export interface ChatPage {
  items: ChatItem[];
  /** The runs that these items' messages started, and those still queued. */
  runs: Run[];
  /** The cursor of the page before this one. */
  before: string | null;
}

/** The chat that a message with no `chatId` goes to. */
export const MAIN_CHAT = "main";

/** What `GET /v1/projects/:id/events?chat=<chatId>`, a WebSocket, pushes. The text frame `ping` is answered `pong`. */
export type ProjectEvent =
  | { type: "project"; project: ProjectState }
  | { type: "files" }
  | { type: "run"; run: Run }
  /** The chat's newest page. It comes first, and replaces whatever the page held. */
  | { type: "chat"; page: ChatPage }
  /** An item with a known id replaces it in place; others are appended in order. */
  | { type: "items"; items: ChatItem[]; removed: string[] };
