import * as z from "zod";
import type { DeployStep, ProjectState, StepState } from "./api.ts";
import type { ChatItem, ChatPage, Run } from "./chat.ts";
import { MAIN_CHAT } from "./chat-rules.ts";

export const EventsQuery = z.object({ chat: z.string().default(MAIN_CHAT) });

/** What `GET /v1/projects/:id/events?chat=<chatId>`, a WebSocket, pushes. The text frame `ping` is answered `pong`. */
export type ProjectEvent =
  | { type: "project"; project: ProjectState }
  | { type: "files" }
  /** The list of chats, of versions or of members has changed, or the repository has. */
  | { type: "members" }
  | { type: "git" }
  | { type: "chats" }
  | { type: "versions" }
  /** A secret, an allowed host or a connection has changed. */
  | { type: "grants" }
  | { type: "deploy"; step: DeployStep; state: StepState }
  | { type: "run"; run: Run }
  /** The chat's newest page. It comes first, and replaces whatever the page held. */
  | { type: "chat"; page: ChatPage }
  /** An item with a known id replaces it in place; others are appended in order. */
  | { type: "items"; items: ChatItem[]; removed: string[] };
