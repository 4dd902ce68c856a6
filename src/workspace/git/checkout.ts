import { type IFileSystem, InMemoryFs, MountableFs } from "just-bash/browser";
import type { GitContext } from "just-git";
import { clip } from "../../lib/words.ts";
import { ApiError } from "../../protocol/errors.ts";
import { fileSystemOf } from "../file-system.ts";
import type { StagedFiles } from "../staging.ts";
import { MOUNT_POINT } from "../tree.ts";
import { findRepository, type GitResult, type GitUser, runGit } from "./run.ts";

/** For commands that record no author. */
const READER: GitUser = { identity: { name: "Capsule Builder", email: "builder@capsule-builder.invalid" } };

export function gitFailure({ cause, stdout, stderr }: GitResult): ApiError {
  const said = (stderr || stdout).replace(/^hint: .*\n/gm, "").replace(/^(?:fatal|error): /gm, "");
  return cause ?? new ApiError("conflict", clip(said.trim().toWellFormed(), 2000));
}

/** A project's files as a git working tree, used by one person. */
export class Checkout {
  readonly files: StagedFiles;
  readonly fs: IFileSystem;
  readonly #user: GitUser;

  constructor(files: StagedFiles, user = READER) {
    this.files = files;
    this.#user = user;
    this.fs = new MountableFs({
      base: new InMemoryFs(),
      mounts: [{ mountPoint: MOUNT_POINT, filesystem: fileSystemOf(files, { exact: true }) }],
    });
  }

  get exists(): boolean {
    return this.files.tree.has(".git/HEAD");
  }

  get isMerging(): boolean {
    return this.files.tree.has(".git/MERGE_HEAD");
  }

  get isShallow(): boolean {
    return this.files.tree.has(".git/shallow");
  }

  attempt(...args: string[]): Promise<GitResult> {
    return runGit(this, this.#user, args);
  }

  /** Gives what the command printed, or throws why it failed. */
  async git(...args: string[]): Promise<string> {
    const result = await this.attempt(...args);
    if (result.exitCode !== 0) throw gitFailure(result);
    return result.stdout;
  }

  async lsFiles(...flags: string[]): Promise<string[]> {
    return (await this.git("ls-files", "-z", ...flags)).split("\0").filter(Boolean);
  }

  async repository(): Promise<GitContext> {
    const found = await findRepository(this);
    if (!found) throw new ApiError("conflict", "This project has no git repository. Save it to GitHub, or commit");
    return found;
  }
}
