import { createGit, type GitContext, type PrePushEvent } from "just-git";
import type { ExecResult } from "../../protocol/api.ts";
import { ApiError, isApiError, messageOf } from "../../protocol/errors.ts";
import { MOUNT_POINT } from "../tree.ts";
import { type GitFiles, gitFileSystem } from "./file-system.ts";
import { LargeFiles } from "./large-files.ts";
import { gitNetwork, readReply, type Send } from "./network.ts";

export interface GitUser {
  identity: { name: string; email: string };
  /** Without it, git has no network. */
  send?: Send;
}

export interface GitResult extends ExecResult {
  /** A limit or a refusal that made it fail. just-git passes on only an error's text. */
  cause?: ApiError;
}

/** Asks the remote itself where its refs are. */
async function checkPushed({ url, refs }: PrePushEvent, send: Send) {
  const advertised = new TextDecoder().decode(
    await readReply(await send({ url: `${url}/info/refs?service=git-receive-pack` })),
  );
  for (const { srcHash, dstRef } of refs) {
    if (!["\0", "\n"].some((end) => advertised.includes(`${srcHash} ${dstRef}${end}`)))
      throw new ApiError(
        "github_failed",
        `GitHub took the push, but ${dstRef} is not at that commit. Fetch, and compare`,
      );
  }
}

/** These ignore whatever follows `--`, and succeed. */
function withoutSeparator(args: string[]): string[] {
  const at = ["add", "rm", "mv"].includes(args[0] ?? "") ? args.indexOf("--") : -1;
  return at < 0 ? args : [...args.slice(0, at), ...args.slice(at + 1).map((path) => path.replace(/^-/, "./-"))];
}

/** Runs one git command. A push that is forced or deletes is refused, and any other is checked afterwards. */
export async function runGit(
  where: GitFiles,
  { identity, send }: GitUser,
  args: string[],
  { cwd = MOUNT_POINT, stdin = "" as string | object } = {},
): Promise<GitResult> {
  let cause: ApiError | undefined;
  let pushed: PrePushEvent | undefined;
  const noted = <T>(work: Promise<T>) =>
    work.catch((error) => {
      if (isApiError(error)) cause ??= error;
      throw error;
    });

  const network = send && gitNetwork(send, new LargeFiles(where.fs, where.files), noted);
  const git = createGit({
    identity: { ...identity, locked: true },
    network: network ? { fetch: network.fetch } : false,
    config: { defaults: { "pull.rebase": "false" } },
    hooks: {
      prePush(event) {
        if (event.refs.some((ref) => ref.force || ref.delete))
          return { reject: true, message: "The builder never forces a push, or deletes on GitHub. Pull first\n" };
        if (/^https?:/.test(event.url)) pushed = event;
        return undefined;
      },
    },
  });
  try {
    const result = await git.execute(withoutSeparator(args), {
      fs: gitFileSystem(where, noted),
      cwd,
      env: new Map(),
      stdin,
    });
    if (result.exitCode === 0 && pushed && send) await noted(checkPushed(pushed, send));
    // A checkout goes on past a file that it could not write.
    return { ...result, exitCode: result.exitCode || (cause ? 128 : 0), cause };
  } catch (error) {
    return { stdout: "", stderr: `fatal: ${messageOf(error)}\n`, exitCode: 128, cause };
  } finally {
    network?.close();
  }
}

export const findRepository = (where: GitFiles): Promise<GitContext | null> =>
  createGit().findRepo({ fs: gitFileSystem(where), cwd: MOUNT_POINT });
