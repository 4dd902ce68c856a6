import type { Person } from "./accounts.ts";
import type { DeployStep, ProjectState, StepState } from "./api.ts";
import type { CaveatKind } from "./caveats.ts";
import type { ModelChoice } from "./models.ts";
import type { FileChange } from "./versions.ts";

export type RunStatus = "queued" | "running" | "needs_key" | "done" | "failed" | "stopped";

/** Why a run failed, or, for `limit` and `steered`, why it stopped by itself. */
export type RunFailure =
  "bad_key" | "bad_model" | "quota" | "unavailable" | "context" | "rejected" | "limit" | "steered" | "internal";

/** Of one run, or from `GET /v1/projects/:id/usage` of a whole project. A step is one request to the model. */
export interface RunUsage {
  steps: number;
  inputTokens: number;
  outputTokens: number;
  /** Dollars, at the catalog's prices. A custom model has none. */
  cost: number;
}

export interface RunLimits {
  maxSteps: number;
  /** Dollars. */
  maxCost: number;
}

/** `POST /v1/projects/:id/attachments` takes a picture's bytes. `GET .../attachments/:id` gives them back. */
export interface Attachment {
  id: string;
  contentType: string;
}

/** `GET /v1/projects/:id/chats` gives `{ chats }`. A chat with no title takes one from its first message. */
export interface ChatSummary {
  id: string;
  title: string | null;
}

export interface CheckResult {
  name: string;
  ok: boolean;
  /** It did not fail, and is no plain pass either. The run's `warnings` say why. */
  caveat?: CaveatKind;
  output: string;
}

/** `GET /v1/projects/:id/runs/:runId`: one message, and the agent's work on it. */
export interface Run {
  id: string;
  chatId: string;
  /** Who sent the message. The run uses their model key and nobody else's. */
  author: Person;
  text: string;
  model: ModelChoice;
  status: RunStatus;
  /** It takes over from its chat's run after that run's current step, and does not wait for its end. */
  steer?: boolean;
  /** Queued, and held by a Stop until someone resumes the queue. */
  paused?: boolean;
  /** Queued, and held while its author edits it. So are the messages behind it in its chat. */
  editing?: boolean;
  /** Stopped while it was queued, so the model never saw it. */
  withdrawn?: boolean;
  /** The run that sent this one's message again. */
  replacedBy?: string;
  /** The files as the run left them pass the checks. */
  verified: boolean;
  /** Why the run failed, or why it is not verified. */
  error?: string;
  /** The product's own checks at the end of the run. */
  checks: CheckResult[];
  /** Those checks are running now. */
  checking?: boolean;
  failure?: RunFailure;
  /** What does not fail a run but should be read, such as rows that strangers can see. */
  warnings: string[];
  /** The ids of the message's pictures. */
  attachments: string[];
  usage: RunUsage;
  /** How much of the model's context the newest request took, in tokens. */
  context?: { used: number; size: number };
  changes: FileChange[];
  /** Set when it changed files. Restoring `before` undoes it. */
  versions?: { before: string; after: string };
}

export const isUnfinished = ({ status }: Run): boolean => ["queued", "running", "needs_key"].includes(status);

/** Of unfinished runs in the queue's order, those that go on without anyone's word. */
export function withoutHeld(queue: Run[]): Run[] {
  const isBehindEdit = ({ chatId }: Run, index: number) =>
    queue.slice(0, index + 1).some((ahead) => ahead.editing && !ahead.paused && ahead.chatId === chatId);
  return queue.filter((run, index) => !run.paused && !isBehindEdit(run, index));
}

export type ToolState = "running" | "done" | "failed" | "interrupted";

export type ChatItem = { id: string } & (
  | { kind: "user"; runId: string; text: string; attachments?: string[] }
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
  /** The list of chats, of versions or of members has changed, or the repository has. */
  | { type: "members" }
  | { type: "git" }
  | { type: "chats" }
  | { type: "versions" }
  | { type: "deploy"; step: DeployStep; state: StepState }
  | { type: "run"; run: Run }
  /** The chat's newest page. It comes first, and replaces whatever the page held. */
  | { type: "chat"; page: ChatPage }
  /** An item with a known id replaces it in place; others are appended in order. */
  | { type: "items"; items: ChatItem[]; removed: string[] };
