import { countAheadBehind, readBlob, readCommit, readHead, resolveRef, walkCommitHistory } from "just-git/repo";
import { clip } from "../../lib/words.ts";
import { ApiError } from "../../protocol/errors.ts";
import type { Branch, Commit, CommitPage, Conflict, GitStatus } from "../../protocol/git.ts";
import type { FileDiff } from "../../protocol/versions.ts";
import { changesBetween, commitSnapshot, diffSnapshots, workingSnapshot } from "./changes.ts";
import type { Checkout } from "./checkout.ts";

const COMMITS_PER_PAGE = 30;

export const remoteRef = (branch: string): string => `refs/remotes/origin/${branch}`;

/** Each conflicted path's sides: 1 is the common ancestor's, 2 is this branch's and 3 the other's. */
export async function unmergedFiles(checkout: Checkout) {
  const files = new Map<string, Map<number, { mode: string; hash: string }>>();
  for (const line of await checkout.lsFiles("--unmerged")) {
    const [, mode = "", hash = "", stage, path = ""] = /^(\d+) (\w+) (\d)\t(.*)$/s.exec(line) ?? [];
    files.set(path, (files.get(path) ?? new Map()).set(Number(stage), { mode, hash }));
  }
  return files;
}

async function hasMarkers({ files }: Checkout, path: string): Promise<boolean> {
  if (files.tree.get(path)?.kind !== "file") return false;
  return /^(?:<{7}|>{7}) /m.test(new TextDecoder().decode((await files.read(path)).bytes));
}

/** `changed` are looked at too, since `git add` takes a file that still has its markers. */
async function conflictsOf(checkout: Checkout, changed: string[]): Promise<Conflict[]> {
  const repository = await checkout.repository();
  const unmerged = await unmergedFiles(checkout);
  const isText = async (side?: { mode: string; hash: string }) =>
    side?.mode.startsWith("100") && !(await readBlob(repository, side.hash)).subarray(0, 8000).includes(0);
  const conflicts: Conflict[] = [];
  for (const path of new Set([...unmerged.keys(), ...(checkout.isMerging ? changed : [])])) {
    const sides = unmerged.get(path);
    const marked = await hasMarkers(checkout, path);
    if (marked || ((await isText(sides?.get(2))) && (await isText(sides?.get(3)))))
      conflicts.push({ path, kind: "lines", resolved: !marked });
    else if (sides) conflicts.push({ path, kind: "whole", resolved: false });
  }
  return conflicts;
}

export async function branchesOf(checkout: Checkout): Promise<Branch[]> {
  const repository = await checkout.repository();
  const namesUnder = async (prefix: string) =>
    (await repository.refStore.listRefs(prefix)).map(({ name }) => name.slice(prefix.length + 1));
  const { branch } = await readHead(repository);
  const local = [...(await namesUnder("refs/heads")), ...(branch ? [branch] : [])];
  const remote = (await namesUnder("refs/remotes/origin")).filter((name) => name !== "HEAD");
  return [...new Set([...local, ...remote])]
    .sort()
    .map((name) => ({ name, local: local.includes(name), remote: remote.includes(name) }));
}

export async function remoteUrlOf(checkout: Checkout): Promise<string | undefined> {
  const { stdout, exitCode } = await checkout.attempt("config", "remote.origin.url");
  return exitCode === 0 ? stdout.trim() : undefined;
}

/** All but the remote, which only the caller can place. */
export async function statusOf(checkout: Checkout): Promise<Omit<GitStatus, "remote">> {
  const repository = await checkout.repository();
  const { branch, hash: head } = await readHead(repository);
  const upstream = branch && (await resolveRef(repository, remoteRef(branch)));
  const branches = await branchesOf(checkout);
  let distance = { ahead: 0, behind: 0 };
  if (head && upstream) distance = await countAheadBehind(repository, head, upstream);
  else if (head) {
    const exclude = (await repository.refStore.listRefs("refs/remotes/origin")).map(({ hash }) => hash);
    for await (const _ of walkCommitHistory(repository, head, { exclude })) distance.ahead++;
  }
  const changes = changesBetween(await commitSnapshot(repository, head), await workingSnapshot(checkout));
  const conflicts = await conflictsOf(
    checkout,
    changes.map(({ path }) => path),
  );
  return { branch, head, ...distance, changes, merging: checkout.isMerging, conflicts, branches };
}

/** What a commit changed, or else what is not committed. */
export async function diffOf(checkout: Checkout, commit?: string): Promise<FileDiff[]> {
  const repository = await checkout.repository();
  if (!commit) {
    const { hash } = await readHead(repository);
    return diffSnapshots(await commitSnapshot(repository, hash), await workingSnapshot(checkout));
  }
  const { parents } = await readCommit(repository, commit).catch(() => {
    throw new ApiError("not_found", "There is no such commit");
  });
  const parent = parents[0] && (await repository.objectStore.exists(parents[0])) ? parents[0] : null;
  return diffSnapshots(await commitSnapshot(repository, parent), await commitSnapshot(repository, commit));
}

export async function logOf(checkout: Checkout, skip: number): Promise<CommitPage> {
  const repository = await checkout.repository();
  const { hash: head } = await readHead(repository);
  const commits: Commit[] = [];
  let seen = 0;
  for await (const { hash, message, author } of head ? walkCommitHistory(repository, head) : []) {
    if (seen++ < skip) continue;
    if (commits.length === COMMITS_PER_PAGE) return { commits, next: seen - 1 };
    const date = new Date(author.timestamp * 1000).toJSON();
    commits.push({ hash, message: clip(message.trim(), 2000), author: author.name, date });
  }
  return { commits, next: null };
}
