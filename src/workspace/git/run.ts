import type { IFileSystem } from "just-bash/browser";
import { createGit, type GitContext, type PrePushEvent } from "just-git";
import { readCapped, tooLarge } from "../../http/streams.ts";
import type { ExecResult } from "../../protocol/api.ts";
import { ApiError, isApiError, messageOf } from "../../protocol/errors.ts";
import { MAX_PACK_BYTES } from "../../protocol/limits.ts";
import type { GitRequest } from "../../protocol/objects.ts";
import { MOUNT_POINT } from "../tree.ts";
import { gitFileSystem } from "./file-system.ts";
import { checkUnpackedSize } from "./unpacking.ts";

export interface GitUser {
  identity: { name: string; email: string };
  /** Without it, git has no network. */
  send?(request: GitRequest): Promise<Response>;
}

export interface GitResult extends ExecResult {
  /** A limit or a refusal that made it fail. just-git passes on only an error's text. */
  cause?: ApiError;
}

/** These write a pack of what is here already, and do not unpack it. */
const REPACKING = ["gc", "repack"];

/** Asks the remote itself where its refs are. */
async function checkPushed({ url, refs }: PrePushEvent, exchange: (request: GitRequest) => Promise<Uint8Array>) {
  const advertised = new TextDecoder().decode(await exchange({ url: `${url}/info/refs?service=git-receive-pack` }));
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
  fs: IFileSystem,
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

  async function exchange(request: GitRequest): Promise<Uint8Array<ArrayBuffer>> {
    if (!send) throw new Error("There is no network here");
    if ((request.body?.length ?? 0) > MAX_PACK_BYTES) throw tooLarge("A git pack", MAX_PACK_BYTES);
    return readCapped(await send(request), MAX_PACK_BYTES, "A git pack");
  }

  async function fetchRemote(input: string | URL | Request, init?: RequestInit): Promise<Response> {
    const request = new Request(input, init);
    const body = request.method === "POST" ? await request.bytes() : undefined;
    const contentType = request.headers.get("content-type") ?? undefined;
    return new Response(await noted(exchange({ url: request.url, contentType, body })));
  }

  const git = createGit({
    identity: { ...identity, locked: true },
    network: send ? { fetch: fetchRemote } : false,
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
      fs: gitFileSystem(fs, { noted, checkPack: REPACKING.includes(args[0] ?? "") ? undefined : checkUnpackedSize }),
      cwd,
      env: new Map(),
      stdin,
    });
    if (result.exitCode === 0 && pushed) await noted(checkPushed(pushed, exchange));
    // A checkout goes on past a file that it could not write.
    return { ...result, exitCode: result.exitCode || (cause ? 128 : 0), cause };
  } catch (error) {
    return { stdout: "", stderr: `fatal: ${messageOf(error)}\n`, exitCode: 128, cause };
  }
}

export const findRepository = (fs: IFileSystem): Promise<GitContext | null> =>
  createGit().findRepo({ fs: gitFileSystem(fs), cwd: MOUNT_POINT });
