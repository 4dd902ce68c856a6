// Steps that need no network. The caller runs each as one change of the workspace.
import { isAncestor, readBlob, readHead, resolveRef } from "just-git/repo";
import { isEnvFile } from "../../protocol/env-file.ts";
import { ApiError } from "../../protocol/errors.ts";
import { isGitPath, MOUNT_POINT } from "../tree.ts";
import { commitSnapshot } from "./changes.ts";
import { type Checkout, gitFailure } from "./checkout.ts";
import type { GitResult } from "./run.ts";
import { branchesOf, remoteRef, statusOf, unmergedFiles } from "./status.ts";

const listed = (paths: string[]) => paths.slice(0, 10).join(", ") + (paths.length > 10 ? " and more" : "");

/** `restore` takes a path as a pattern. */
const literal = (path: string) => `:(literal)${path}`;

export async function currentBranch(checkout: Checkout): Promise<string> {
  const { branch } = await readHead(await checkout.repository());
  if (!branch) throw new ApiError("conflict", "No branch is checked out. Switch to one, or create one");
  return branch;
}

export function refuseDuringMerge({ isMerging }: Checkout): void {
  if (isMerging) throw new ApiError("conflict", "A merge is under way. Commit it, or abort it");
}

function overwriteFailure(result: GitResult, step: string): ApiError {
  const clash = /^E(?:IS|NOT)DIR.*'\/app\/(.*)'/m.exec(result.stderr)?.[1];
  if (clash)
    return new ApiError(
      "conflict",
      `${clash} is a file on one side and a folder on the other. Rename yours, commit, and try again`,
    );
  if (!/would be overwritten/.test(result.stderr)) return gitFailure(result);
  const paths = result.stderr.match(/(?<=^(?:\t| {2})).+/gm) ?? [];
  return new ApiError(
    "uncommitted_changes",
    `${step} would overwrite uncommitted work in ${listed(paths)}. Commit it first`,
  );
}

/** Commits every change. Gives false when there is none. */
export async function commitAll(checkout: Checkout, message: string): Promise<boolean> {
  if (!checkout.exists) await checkout.git("init", "--initial-branch", "main");
  const { changes, conflicts, merging } = await statusOf(checkout);
  const open = conflicts.filter(({ resolved }) => !resolved).map(({ path }) => path);
  if (open.length > 0) throw new ApiError("conflict", `Resolve the conflicts in ${listed(open)} first`);
  if (changes.length === 0 && !merging) return false;
  await checkout.git("add", "--all");
  await checkout.git("commit", `--message=${message}`);
  return true;
}

/** Checks out a fetched branch where no commit is checked out yet. A file that is there already stays, as a change. */
export async function startFromRemote(checkout: Checkout, branch: string): Promise<void> {
  const repository = await checkout.repository();
  const target = `refs/heads/${branch}`;
  await repository.refStore.writeRef(target, (await resolveRef(repository, remoteRef(branch))) ?? "");
  await repository.refStore.writeRef("HEAD", { type: "symbolic", target });
  await checkout.git("branch", "--set-upstream-to", `origin/${branch}`);
  const isEmpty = checkout.files.tree.keys().every(isGitPath);
  await checkout.git("reset", ...(isEmpty ? ["--hard"] : []));
  const missing = isEmpty ? [] : await checkout.lsFiles("--deleted");
  if (missing.length > 0) await checkout.git("restore", "--", ...missing.map(literal));
}

/** Merges what the last fetch brought of this branch. Conflicts are left in the files. */
export async function mergeFetched(checkout: Checkout): Promise<void> {
  const branch = await currentBranch(checkout);
  const repository = await checkout.repository();
  const theirs = await resolveRef(repository, remoteRef(branch));
  if (!theirs) {
    const others = (await branchesOf(checkout)).flatMap(({ name, remote }) => (remote ? name : []));
    if (others.length === 0) return;
    throw new ApiError(
      "conflict",
      `GitHub has no branch ${branch}. Push to create it, or switch to one of ${listed(others)}`,
    );
  }
  if (!(await readHead(repository)).hash) return startFromRemote(checkout, branch);
  const result = await checkout.attempt("merge", `origin/${branch}`);
  if (result.cause || (result.exitCode !== 0 && !checkout.isMerging)) throw overwriteFailure(result, "Pulling");
}

/** Takes one side's whole file, or its absence. */
export async function keepSide(checkout: Checkout, path: string, side: "mine" | "theirs"): Promise<void> {
  const repository = await checkout.repository();
  const sides = (await unmergedFiles(checkout)).get(path);
  if (!sides) throw new ApiError("not_found", `${path} has no conflict that git knows both sides of. Edit the file`);
  const kept = sides.get(side === "mine" ? 2 : 3);
  const at = `${MOUNT_POINT}/${path}`;
  await checkout.fs.rm(at, { force: true });
  if (kept) {
    const bytes = await readBlob(repository, kept.hash);
    await checkout.files.change((draft) => {
      if (kept.mode === "120000") draft.link(path, new TextDecoder().decode(bytes));
      else draft.write(path, bytes, kept.mode === "100755" ? 0o755 : 0o644);
    });
  }
  await checkout.git("add", "--force", "--", path);
}

/** Uncommitted work in files that the merge did not touch stays. */
export async function abortMerge(checkout: Checkout): Promise<void> {
  if (!checkout.isMerging) throw new ApiError("conflict", "No merge is under way");
  const repository = await checkout.repository();
  const head = await commitSnapshot(repository, (await readHead(repository)).hash);
  const staged = (await checkout.lsFiles("--stage")).map((line) => /^(\d+ \w+) \d\t(.*)$/s.exec(line) ?? []);
  // git will not abort over a merged file that has been edited since, unless the edit is staged.
  const merged = staged.flatMap(([, id, path = ""]) => (head.get(path)?.id === id || isEnvFile(path) ? [] : path));
  if (merged.length > 0) await checkout.git("add", "--force", "--", ...new Set(merged));
  await checkout.git("merge", "--abort");
}

/** Uncommitted work comes along, or else nothing happens. */
export async function switchBranch(checkout: Checkout, name: string): Promise<void> {
  refuseDuringMerge(checkout);
  if (!(await branchesOf(checkout)).some((branch) => branch.name === name))
    throw new ApiError("not_found", `There is no branch ${name}`);
  const result = await checkout.attempt("switch", name);
  if (result.exitCode !== 0) throw overwriteFailure(result, "Switching");
}

export async function createBranch(checkout: Checkout, name: string): Promise<void> {
  refuseDuringMerge(checkout);
  const clash = (await branchesOf(checkout)).find(
    (branch) => `${branch.name}/`.startsWith(`${name}/`) || name.startsWith(`${branch.name}/`),
  );
  if (clash) throw new ApiError("conflict", `There is already a branch ${clash.name}`);
  await checkout.git("switch", "--create", name);
}

/** Deletes it here, and never on GitHub. */
export async function deleteBranch(checkout: Checkout, name: string, force: boolean): Promise<void> {
  const repository = await checkout.repository();
  const { branch } = await readHead(repository);
  if (branch === name) throw new ApiError("conflict", `Switch to another branch before deleting ${name}`);
  const tip = await resolveRef(repository, `refs/heads/${name}`);
  if (!tip) throw new ApiError("not_found", `There is no local branch ${name}`);
  let isKept = force;
  for (const ref of await repository.refStore.listRefs("refs"))
    isKept ||= ref.name !== `refs/heads/${name}` && (await isAncestor(repository, tip, ref.hash));
  if (!isKept) throw new ApiError("unmerged_branch", `${name} has commits that are on no other branch, nor on GitHub`);
  await checkout.git("branch", "--force-delete", name);
}
