import type { AgentHost } from "../host.ts";
import { markRead } from "../records/unread-saves.ts";

/** A part of a file, counted from 1. */
export interface Lines {
  first: number;
  last: number;
  total: number;
}

/** How far a chat's model has read into files. A person's save counts as read once all of it has reached the model. */
export class Readings {
  readonly #host: AgentHost;
  readonly #chatId: string;
  readonly #files = new Map<string, { hash: string; upTo: number; total: number }>();

  constructor(host: AgentHost, chatId: string) {
    this.#host = host;
    this.#chatId = chatId;
  }

  note(path: string, hash: string, { first, last, total }: Lines): void {
    const known = this.#files.get(path);
    const upTo = known?.hash === hash ? known.upTo : 0;
    if (first <= upTo + 1) this.#files.set(path, { hash, upTo: Math.max(upTo, last), total });
  }

  /** Call as a request goes to the model. A write in the same reply as a read was composed without its result. */
  async deliver(): Promise<void> {
    const { project, workspace } = this.#host;
    for (const [path, { hash, upTo, total }] of this.#files) {
      if (upTo < total) continue;
      this.#files.delete(path);
      await project.sql.transaction(async (transaction) => {
        const node = workspace.tree.get(path);
        if (node?.kind === "file" && node.hash === hash) await markRead(transaction, this.#chatId, path);
      });
    }
  }
}
