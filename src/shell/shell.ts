import {
  type BashExecResult,
  type Command,
  type ExecOptions,
  type IFileSystem,
  InMemoryFs,
  MountableFs,
} from "just-bash/browser";
import { clock } from "../lib/clock.ts";
import { holdMemory, type Lease } from "../lib/memory.ts";
import type { Project } from "../operations/project.ts";
import type { ExecResult } from "../protocol/api.ts";
import { type ApiError, messageOf } from "../protocol/errors.ts";
import { MAX_FILE_BYTES } from "../protocol/limits.ts";
import { storedValue } from "../storage/values.ts";
import type { FileAccess } from "../workspace/access.ts";
import { type FileSystemOptions, fileSystemOf } from "../workspace/file-system.ts";
import { MOUNT_POINT } from "../workspace/tree.ts";
import { newBash, type ShellSetup } from "./bash.ts";
import { PROJECT_COMMANDS } from "./commands/index.ts";
import { DOCS } from "./docs/index.ts";
import { hooksFor, type Watcher } from "./hooks.ts";
import { execInterruptibly } from "./interruptible.ts";
import { noteNewFolders } from "./new-folders.ts";
import { paceFiles } from "./paced-files.ts";
import { takeTurn } from "./take-turn.ts";
import { TOOLS } from "./tools/index.ts";
import { MAX_OUTPUT_BYTES } from "./tools/output.ts";

/** just-bash's own byte limits exceed an isolate's memory. Time is no limit here: production freezes the clock. */
const LIMITS = {
  maxCommandCount: 20_000,
  maxLoopIterations: 20_000,
  maxOutputSize: MAX_OUTPUT_BYTES,
  maxBraceExpansionResults: 100_000,
  maxStringLength: MAX_FILE_BYTES + 1_000_000,
  maxLiveBytes: 48_000_000,
  maxExecutionTimeMs: 10 * 60_000,
};

/** What /tmp and everything else outside /app may hold. It lasts only while the project is in memory. */
const SCRATCH_BYTES = 16_000_000;

const inTurn = (queue: Project["inTurn"], command: Command): Command => ({
  ...command,
  execute: (args, context) => takeTurn(queue, context.signal, () => command.execute(args, context)),
});

const withFiles = (fs: IFileSystem, command: Command): Command => ({
  ...command,
  execute: (args, context) => command.execute(args, Object.create(context, { fs: { value: fs } })),
});

/** A bash session on a project. Its directory lasts for good, and its variables while the project is in memory. */
export class Shell {
  readonly #project: Project;
  readonly #setup: (onBug: (error: ApiError) => void) => Omit<ShellSetup, "hooks">;
  readonly #workspace: FileAccess;
  readonly #fs: IFileSystem;
  readonly #scratch = new InMemoryFs({ "/tmp/.keep": "" }, { maxTotalBytes: SCRATCH_BYTES });
  readonly #directory;
  #variables: Record<string, string> | undefined;
  /** For the variables and /tmp. It expires about when an idle project leaves memory. */
  #kept: Lease | undefined;

  /** Shells with different names have different working directories. */
  constructor(name: string, project: Project, workspace: FileAccess, withoutCommands: string[] = []) {
    const mounted = (options?: FileSystemOptions) =>
      new MountableFs({
        base: this.#scratch,
        mounts: [{ mountPoint: MOUNT_POINT, filesystem: fileSystemOf(workspace, options) }],
      });
    const scheduled = (command: Command, onBug: (error: ApiError) => void) =>
      command.name === "git"
        ? inTurn(project.inGitTurn, withFiles(mounted({ exact: true, onBug }), command))
        : inTurn(project.inTurn, command);
    this.#project = project;
    this.#workspace = workspace;
    this.#directory = storedValue<string>(`shell_directory:${name}`);
    this.#fs = mounted();
    this.#setup = (onBug) => ({
      fs: mounted({ onBug }),
      cwd: MOUNT_POINT,
      env: { HOME: MOUNT_POINT },
      customCommands: [
        ...TOOLS,
        ...PROJECT_COMMANDS.map((command) => scheduled(command(project, onBug, workspace), onBug)),
      ].filter(({ name }) => !withoutCommands.includes(name)),
      executionLimits: LIMITS,
      // It patches globals to guard a Node host, and here would only trip the product's own commands.
      defenseInDepth: false,
    });
  }

  /** Everything that the shell sees, /tmp and /docs included. */
  get fs(): IFileSystem {
    this.#renewDocs();
    return this.#fs;
  }

  /** A lazy file is kept once it is read, and the profile may have changed since. */
  #renewDocs(): void {
    const project = this.#project;
    for (const [path, textOf] of Object.entries(DOCS))
      this.#scratch.writeFileLazy(path, async () => textOf(await project.profile(await project.source())));
  }

  /** `signal` abandons the script at once, and its output is lost. */
  exec(command: string, signal?: AbortSignal): Promise<ExecResult> {
    return this.#inSession((setup, options) => newBash(setup).exec(command, { ...options, signal }), {
      interrupt: signal,
    });
  }

  /** `interrupt` acts as Ctrl+C does: the script ends with its current command, and keeps its output. */
  execInterruptibly(command: string, interrupt: AbortSignal, onOpenEnded: () => void): Promise<ExecResult> {
    return this.#inSession((setup, options) => execInterruptibly(setup, command, options, interrupt), {
      interrupt,
      onOpenEnded,
    });
  }

  /** Throws when a command or a file has met a bug, whatever the script made of its exit code. */
  async #inSession(
    exec: (setup: ShellSetup, options: ExecOptions) => Promise<BashExecResult>,
    watcher: Omit<Watcher, "onHeld">,
  ): Promise<ExecResult> {
    const bugs: ApiError[] = [];
    const lease = holdMemory(0);
    const setup: ShellSetup = {
      ...this.#setup((bug) => bugs.push(bug)),
      hooks: hooksFor({ ...watcher, onHeld: lease.resize }),
      sleep(ms) {
        watcher.onOpenEnded?.();
        return clock.wait(ms, watcher.interrupt);
      },
    };
    paceFiles(setup.fs, () => this.#workspace.tree.size);
    const notes = noteNewFolders(setup.fs);
    const result = await this.#inDirectory((options) => exec(setup, options)).finally(lease.release);
    await this.#holdKept();
    if (bugs[0]) throw bugs[0];
    return { ...result, stderr: result.stderr + notes.join("") };
  }

  async #holdKept(): Promise<void> {
    let bytes = Object.values(this.#variables ?? {}).reduce((sum, value) => sum + 2 * value.length, 0);
    for (const path of this.#scratch.getAllPaths())
      if (path.startsWith("/tmp/")) bytes += (await this.#scratch.lstat(path).catch(() => undefined))?.size ?? 0;
    this.#kept ??= holdMemory(bytes);
    this.#kept.resize(bytes);
  }

  async #inDirectory(exec: (options: ExecOptions) => Promise<BashExecResult>): Promise<ExecResult> {
    const { sql } = this.#project;
    const last = (await this.#directory.get(sql)) ?? MOUNT_POINT;
    const cwd = (await this.#fs.exists(last)) ? last : MOUNT_POINT;
    this.#renewDocs();
    let result: BashExecResult;
    try {
      result = await exec({ cwd, env: { ...this.#variables, PWD: cwd }, rawScript: true });
    } catch (error) {
      // A redirection that the workspace refuses is thrown, not reported.
      return { stdout: "", stderr: `bash: ${messageOf(error)}\n`, exitCode: 1 };
    }
    const { stdout, stderr, exitCode, env } = result;
    // A PATH without the shell's own commands would fail every later call.
    const PATH = env.PATH?.split(":").includes("/usr/bin") ? env.PATH : "/usr/bin:/bin";
    this.#variables = { ...env, PATH };
    if (env.PWD && env.PWD !== last) await this.#directory.set(sql, env.PWD.slice(0, 4096));
    return { stdout: stdout.toWellFormed(), stderr: stderr.toWellFormed(), exitCode };
  }
}
