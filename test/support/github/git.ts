import { execFileSync, spawnSync } from "node:child_process";
import { chmodSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

const ENV = {
  PATH: process.env.PATH,
  GIT_CONFIG_GLOBAL: "/dev/null",
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_AUTHOR_NAME: "Laptop",
  GIT_AUTHOR_EMAIL: "laptop@example.com",
  GIT_COMMITTER_NAME: "Laptop",
  GIT_COMMITTER_EMAIL: "laptop@example.com",
};
const maxBuffer = 200_000_000;

/** `null` deletes a file. */
export type Files = Record<string, string | Uint8Array | { link: string } | { executable: string } | null>;

/** A bare repository, and real git on it. */
export function bareRepository(dir: string, defaultBranch: string) {
  const gitIn = (cwd: string, ...args: string[]) =>
    execFileSync("git", args, { cwd, env: ENV, stdio: "pipe", maxBuffer });
  const git = (...args: string[]) =>
    gitIn(dir, ...args)
      .toString()
      .trim();
  mkdirSync(dir, { recursive: true });
  git("init", "--bare", "--initial-branch", defaultBranch);
  git("config", "receive.fsckObjects", "true");

  return {
    dir,
    git,
    bytes: (path: string, branch = defaultBranch) => gitIn(dir, "show", `${branch}:${path}`),
    /** Throws unless real git accepts every object. */
    fsck: () => git("fsck", "--strict", "--full"),
    /** Adds a commit for each of these, far sooner than `commit` would. */
    importCommits(commits: Record<string, string | Uint8Array>[], branch = defaultBranch) {
      const data = (content: string | Uint8Array) => [`data ${Buffer.byteLength(content)}\n`, content, "\n"];
      const parent = git("branch", "--list", branch) && `from refs/heads/${branch}^0\n`;
      const stream = commits.flatMap((files, n) => [
        `commit refs/heads/${branch}\ncommitter Laptop <laptop@example.com> ${1_700_000_000 + n} +0000\n`,
        ...data(`Commit ${n}\n`),
        n === 0 ? parent : "",
        ...Object.entries(files).flatMap(([path, content]) => [`M 100644 inline ${path}\n`, ...data(content)]),
      ]);
      const input = Buffer.concat(stream.map((part) => Buffer.from(part)));
      execFileSync("git", ["-c", "core.compression=1", "fast-import", "--quiet"], { cwd: dir, env: ENV, input });
    },
    /** Commits and pushes as someone on a laptop would. `before` may do more in their clone. */
    commit(
      files: Files,
      { branch = defaultBranch, message = "From a laptop", before = (_git: (...args: string[]) => Buffer) => {} } = {},
    ) {
      const work = mkdtempSync(`${dir}-clone-`);
      const inClone = (...args: string[]) => gitIn(work, ...args);
      inClone("clone", dir, ".");
      inClone("checkout", ...(git("branch", "--list", branch) ? [branch] : ["-B", branch]));
      for (const [path, content] of Object.entries(files)) {
        const at = join(work, path);
        rmSync(at, { force: true, recursive: true });
        if (content === null) continue;
        mkdirSync(dirname(at), { recursive: true });
        if (typeof content === "string" || content instanceof Uint8Array) writeFileSync(at, content);
        else if ("link" in content) symlinkSync(content.link, at);
        else {
          writeFileSync(at, content.executable);
          chmodSync(at, 0o755);
        }
      }
      inClone("add", "--all", "--force");
      before(inClone);
      inClone("commit", "--message", message);
      inClone("push", "origin", branch);
      rmSync(work, { recursive: true });
    },
  };
}

/** Answers through real `git http-backend`. */
export async function gitHttpBackend(request: Request, dir: string, service: string, user: string): Promise<Response> {
  const { stdout } = spawnSync("git", ["http-backend"], {
    input: Buffer.from(await request.arrayBuffer()),
    maxBuffer,
    env: {
      ...ENV,
      GIT_PROJECT_ROOT: dir,
      GIT_HTTP_EXPORT_ALL: "1",
      PATH_INFO: `/${service}`,
      REQUEST_METHOD: request.method,
      QUERY_STRING: new URL(request.url).search.slice(1),
      CONTENT_TYPE: request.headers.get("content-type") ?? "",
      REMOTE_USER: user,
    },
  });
  const end = stdout.indexOf("\r\n\r\n");
  const headers = new Headers(
    stdout
      .subarray(0, end)
      .toString()
      .split("\r\n")
      .map((line) => line.split(": ") as [string, string]),
  );
  return new Response(stdout.subarray(end + 4), {
    status: Number.parseInt(headers.get("status") ?? "200", 10),
    headers,
  });
}
