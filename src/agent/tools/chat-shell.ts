import { posix } from "node:path";
import { withMemory } from "../../lib/memory.ts";
import { Pace } from "../../lib/pace.ts";
import { MAX_CHANGES_SHOWN } from "../../packages/changes.ts";
import type { ExecResult } from "../../protocol/api.ts";
import type { Screenshot } from "../../protocol/browser.ts";
import type { SourceTree } from "../../protocol/capsule.ts";
import { messageOf } from "../../protocol/errors.ts";
import type { PackageChange } from "../../protocol/package-changes.ts";
import { Shell } from "../../shell/shell.ts";
import { observedAccess } from "../../workspace/access.ts";
import { changedPaths, textOf } from "../../workspace/diff.ts";
import { followLinks, MOUNT_POINT } from "../../workspace/tree.ts";
import type { AgentHost } from "../host.ts";
import { protectSaves } from "../records/unread-saves.ts";
import { MAX_COMPARED_CHARACTERS } from "./changed-part.ts";
import { mayHoldComment, placeholdersIn, refusalOf } from "./placeholders.ts";
import { type Lines, Readings } from "./readings.ts";

/** /tmp is small, so only this many long outputs are kept, each up to this size. */
const KEPT_OUTPUTS = 3;
const MAX_KEPT_OUTPUT_BYTES = 4_000_000;

/** The memory for each byte of a file that is changed: its bytes and its text, before and after. */
const REWRITE_COPIES = 7;
const BYTES_PER_MS = 100_000;

export interface Rewrite {
  /** Relative to /app, or absolute when it is outside. */
  path: string;
  /** `undefined` for a new file, and for one that was not text. */
  before: string | undefined;
  after: string;
}

/** One chat's shell and files, as its tools use them. No write through it loses what a person saved. */
export class ChatShell {
  readonly readings: Readings;
  readonly mayDeploy: boolean;
  readonly #host: AgentHost;
  readonly #chatId: string;
  readonly #shell: Shell;
  /** Why writes of the current command line were refused. Commands such as `sed -i` and `rm -f` hide the reason. */
  readonly #refusals = new Set<string>();
  readonly #screenshots: Screenshot[] = [];
  readonly #packageChanges: PackageChange[] = [];
  #outputs = 0;

  constructor(host: AgentHost, chatId: string, mayDeploy: boolean) {
    this.mayDeploy = mayDeploy;
    this.#host = host;
    this.#chatId = chatId;
    this.readings = new Readings(host, chatId);
    const files = observedAccess(host.workspace, {
      onChange: (draft, transaction) =>
        protectSaves(draft, transaction, chatId).catch((error) => {
          this.#refusals.add(messageOf(error));
          throw error;
        }),
    });
    const project = {
      ...host.project,
      onScreenshot: (taken: Screenshot) => void this.#screenshots.push(taken),
      onPackageChanges: (changes: PackageChange[]) => void this.#packageChanges.push(...changes),
    };
    this.#shell = new Shell(`agent:${chatId}`, project, files, mayDeploy ? [] : ["deploy"]);
  }

  async exec(command: string, signal?: AbortSignal): Promise<ExecResult> {
    const { workspace } = this.#host;
    const before = await workspace.source();
    this.#refusals.clear();
    this.takeScreenshots();
    this.takePackageChanges();
    const { stdout, stderr, exitCode } = await this.#shell.exec(command, signal);
    await this.#undoPlaceholders(command, before);
    const untold = [...this.#refusals].filter((reason) => !stderr.includes(reason)).map((reason) => `${reason}\n`);
    return { stdout, stderr: stderr + untold.join(""), exitCode: exitCode || Math.min(this.#refusals.size, 1) };
  }

  /** The pictures that commands have taken since this was last asked. */
  takeScreenshots(): Screenshot[] {
    return this.#screenshots.splice(0);
  }

  /** The same for what they have installed and removed. */
  takePackageChanges(): PackageChange[] {
    return this.#packageChanges.splice(0).slice(0, MAX_CHANGES_SHOWN);
  }

  /** A redirection empties its file before it writes, so a placeholder in a heredoc can be judged only afterwards. */
  async #undoPlaceholders(command: string, before: SourceTree): Promise<void> {
    if (!mayHoldComment(command)) return;
    const { workspace } = this.#host;
    for (const path of changedPaths(before, await workspace.source()).filter((path) => before.files.has(path))) {
      await this.#withRoomFor(Math.max(this.#sizeOf(path), before.files.get(path)?.size ?? 0), async () => {
        const bytes = await before.read(path);
        await workspace.change(async (draft, transaction) => {
          if (draft.tree.get(path)?.kind !== "file") return;
          const [was, is] = [textOf(bytes), textOf((await workspace.readIn(transaction, path)).bytes)];
          const found = was && is ? placeholdersIn(path, was, is) : [];
          // A comment that came from another file, as by `cp` or `git checkout`, is not the model's.
          const placeholder = found.find(({ comment }) => command.includes(comment));
          if (!placeholder) return;
          draft.write(path, bytes);
          this.#refusals.add(`${path}: ${refusalOf(placeholder)}`);
        });
      });
    }
  }

  /** Gives the path of a file that holds the output, or its start. */
  async keepOutput(output: string): Promise<{ path: string; isWhole: boolean }> {
    const pathOf = (number: number) => `/tmp/output-${number}.txt`;
    const number = ++this.#outputs;
    await this.#shell.fs.rm(pathOf(number - KEPT_OUTPUTS), { force: true });
    const bytes = new Uint8Array(Math.min(Buffer.byteLength(output), MAX_KEPT_OUTPUT_BYTES));
    const { read, written } = new TextEncoder().encodeInto(output, bytes);
    await this.#shell.fs.writeFile(pathOf(number), bytes.subarray(0, written));
    return { path: pathOf(number), isWhole: read === output.length };
  }

  #sizeOf(path: string): number {
    const node = this.#host.workspace.tree.get(path);
    return node?.kind === "file" ? node.size : 0;
  }

  /** For work on the whole of a file. One of the usual size waits for nothing. */
  async #withRoomFor<T>(size: number, work: () => Promise<T>, copies = REWRITE_COPIES): Promise<T> {
    const result = await (size > MAX_COMPARED_CHARACTERS ? withMemory(copies * size, work) : work());
    await new Pace().spend(size / BYTES_PER_MS);
    return result;
  }

  #locate(given: string): { absolute: string; inProject?: string } {
    const absolute = posix.resolve(MOUNT_POINT, given);
    if (!`${absolute}/`.startsWith(`${MOUNT_POINT}/`)) return { absolute };
    return { absolute, inProject: followLinks(this.#host.workspace.tree, absolute.slice(MOUNT_POINT.length)) };
  }

  /** The caller tells `shown` which lines go to the model. */
  async read(given: string): Promise<{ bytes: Uint8Array; shown(lines: Lines): void }> {
    const { absolute, inProject: path } = this.#locate(given);
    if (path === undefined) return { bytes: await this.#shell.fs.readFileBuffer(absolute), shown() {} };
    const { bytes, hash } = await this.#withRoomFor(this.#sizeOf(path), () => this.#host.workspace.read(path), 2);
    return { bytes, shown: (lines) => this.readings.note(path, hash, lines) };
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
    return this.#withRoomFor(this.#sizeOf(path), () =>
      workspace.change(async (draft, transaction) => {
        const exists = how === "edit" || draft.tree.has(path);
        const before = exists ? textOf((await workspace.readIn(transaction, path)).bytes) : undefined;
        const after = change(before);
        draft.write(path, Buffer.from(after));
        if (how === "write") await protectSaves(draft, transaction, this.#chatId);
        return { path, before, after };
      }),
    );
  }
}
