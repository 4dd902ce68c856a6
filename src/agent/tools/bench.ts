import { posix } from "node:path";
import type { ExecResult } from "../../protocol/api.ts";
import { Shell } from "../../shell/shell.ts";
import { observedAccess } from "../../workspace/access.ts";
import { textOf } from "../../workspace/diff.ts";
import { followLinks, MOUNT_POINT } from "../../workspace/tree.ts";
import type { AgentHost } from "../host.ts";
import { markRead, protectSaves } from "../records/unread-saves.ts";

/** /tmp is small, so only this many long outputs are kept, each up to this size. */
const KEPT_OUTPUTS = 3;
const MAX_KEPT_OUTPUT_BYTES = 4_000_000;

export interface Rewrite {
  /** Relative to /app, or absolute when it is outside. */
  path: string;
  /** `undefined` for a new file, and for one that was not text. */
  before: string | undefined;
  after: string;
}

/** One chat's shell and files, as its tools use them. No write through it loses what a person saved. */
export class Bench {
  readonly #host: AgentHost;
  readonly #chatId: string;
  readonly #shell: Shell;
  readonly #readByCommand = new Set<string>();
  #outputs = 0;

  constructor(host: AgentHost, chatId: string) {
    this.#host = host;
    this.#chatId = chatId;
    const files = observedAccess(host.workspace, {
      onRead: (path) => this.#readByCommand.add(followLinks(host.workspace.tree, path)),
      onChange: (draft, transaction) => protectSaves(draft, transaction, chatId, this.#readByCommand),
    });
    this.#shell = new Shell(`agent:${chatId}`, host.project, files);
  }

  exec(command: string, signal?: AbortSignal): Promise<ExecResult> {
    this.#readByCommand.clear();
    return this.#shell.exec(command, signal);
  }

  /** Gives the path of a file that holds the output. */
  async keepOutput(output: string): Promise<string> {
    const pathOf = (number: number) => `/tmp/output-${number}.txt`;
    const number = ++this.#outputs;
    await this.#shell.fs.rm(pathOf(number - KEPT_OUTPUTS), { force: true });
    await this.#shell.fs.writeFile(pathOf(number), Buffer.from(output).subarray(0, MAX_KEPT_OUTPUT_BYTES));
    return pathOf(number);
  }

  #locate(given: string): { absolute: string; inProject?: string } {
    const absolute = posix.resolve(MOUNT_POINT, given);
    if (!`${absolute}/`.startsWith(`${MOUNT_POINT}/`)) return { absolute };
    return { absolute, inProject: followLinks(this.#host.workspace.tree, absolute.slice(MOUNT_POINT.length)) };
  }

  async read(given: string): Promise<Uint8Array> {
    const { absolute, inProject } = this.#locate(given);
    if (inProject === undefined) return this.#shell.fs.readFileBuffer(absolute);
    const { project, workspace } = this.#host;
    return project.sql.transaction(async (transaction) => {
      await markRead(transaction, this.#chatId, inProject);
      return (await workspace.readIn(transaction, inProject)).bytes;
    });
  }

  /** Reads, changes and writes a file in one step. An `edit` needs the old text, and builds on it; a `write` replaces it. */
  async rewrite(
    how: "write" | "edit",
    given: string,
    change: (before: string | undefined) => string,
  ): Promise<Rewrite> {
    const { absolute, inProject: path } = this.#locate(given);
    if (path === undefined) {
      throw new Error(`${absolute} is outside the project. Give a path under ${MOUNT_POINT}, or use bash for /tmp`);
    }
    const { workspace } = this.#host;
    return workspace.change(async (draft, transaction) => {
      const exists = how === "edit" || draft.tree.has(path);
      const before = exists ? textOf((await workspace.readIn(transaction, path)).bytes) : undefined;
      const after = change(before);
      draft.write(path, Buffer.from(after));
      if (how === "write") await protectSaves(draft, transaction, this.#chatId, new Set());
      return { path, before, after };
    });
  }
}
