import type { Project } from "../operations/project.ts";
import type { ProjectEvent } from "../protocol/events.ts";
import type { Settings } from "../protocol/settings.ts";
import type { FileAccess } from "../workspace/access.ts";
import type { Versions } from "../workspace/versions.ts";
import type { ChatStore } from "./records/chats.ts";
import type { RunStore } from "./records/runs.ts";

/** What the agent is given by the Session that it lives in. */
export interface AgentHost {
  storage: DurableObjectStorage;
  settings: Settings;
  project: Project;
  workspace: FileAccess;
  versions: Versions;
  chats: ChatStore;
  runs: RunStore;
  /** From now on, `project` acts for this user. */
  workFor(accountId: string): void;
  /** To the open pages of one chat. */
  send(event: ProjectEvent, chatId: string): void;
  /** Stores an alarm that calls the agent's `wake` before long, even after a crash. */
  wakeSoon(): Promise<void>;
  wakeWithin(ms: number): Promise<void>;
  /** Names the project, unless a person has. */
  nameIfUnnamed(name: string): Promise<void>;
  /** Commits the files as this user, and pushes them to a new repository, given as `owner/name`. */
  pushToNewRepo(accountId: string, repo: string): Promise<void>;
}
