// Steps that reach GitHub. Apart from a clone, which fills a new project, they write only in `.git`.
import { readHead } from "just-git/repo";
import { ApiError, isApiError } from "../../protocol/errors.ts";
import { withRoomFor } from "../room.ts";
import { MOUNT_POINT } from "../tree.ts";
import { type Checkout, gitFailure } from "./checkout.ts";
import { currentBranch, startFromRemote } from "./local.ts";
import { branchesOf, remoteUrlOf } from "./status.ts";

/** `ref` is a branch's name, perhaps with a path after it. */
export async function clone(checkout: Checkout, url: string, wanted: { branch?: string; ref?: string }): Promise<void> {
  const cloneWith = (...flags: string[]) => checkout.git("clone", "--no-checkout", ...flags, url, MOUNT_POINT);
  await cloneWith().catch(async (error) => {
    if (!isApiError(error) || error.code !== "too_large") throw error;
    // The history is too large, and the newest commits alone may not be.
    await checkout.fs.rm(`${MOUNT_POINT}/.git`, { recursive: true, force: true });
    await cloneWith("--depth", "1", "--no-single-branch");
  });

  const repository = await checkout.repository();
  const names = (await branchesOf(checkout)).filter(({ remote }) => remote).map(({ name }) => name);
  const { branch: usual } = await readHead(repository);
  const { branch, ref } = wanted;
  if (names.length === 0) {
    if (branch) await repository.refStore.writeRef("HEAD", { type: "symbolic", target: `refs/heads/${branch}` });
    return;
  }
  const named = ref && (names.find((name) => `${ref}/`.startsWith(`${name}/`)) ?? ref);
  const target = branch ?? named ?? names.find((name) => name === usual) ?? names[0] ?? "";
  if (!names.includes(target))
    throw new ApiError(
      "not_found",
      `There is no branch ${target}. The branches include ${names.slice(0, 10).join(", ")}`,
    );
  await withRoomFor(checkout.files.tree, () => startFromRemote(checkout, target));
}

export async function fetchRemote(checkout: Checkout): Promise<void> {
  try {
    await checkout.git("fetch", "--prune", "origin");
  } catch (error) {
    // A pack is stored before its index, and would only take up room if that was refused.
    const { tree } = checkout.files;
    for (const path of [...tree.keys()].filter((path) => /^\.git\/objects\/pack\/.*\.pack$/.test(path)))
      if (!tree.has(path.replace(/pack$/, "idx"))) await checkout.fs.rm(`${MOUNT_POINT}/${path}`);
    throw error;
  }
}

export async function pushBranch(checkout: Checkout): Promise<void> {
  const branch = await currentBranch(checkout);
  if (!(await readHead(await checkout.repository())).hash) throw new ApiError("conflict", "There is no commit to push");
  const result = await withRoomFor(checkout.files.tree, () =>
    checkout.attempt("push", "--set-upstream", "origin", `refs/heads/${branch}:refs/heads/${branch}`),
  );
  if (result.exitCode === 0) return;
  if (/\[rejected\].*\((?:fetch first|non-fast-forward)\)/.test(result.stderr))
    throw new ApiError("push_rejected", `${branch} has newer commits on GitHub. Pull them, then push again`);
  throw gitFailure(result);
}

export async function pushToNewRemote(checkout: Checkout, url: string): Promise<void> {
  if (await remoteUrlOf(checkout)) await checkout.git("remote", "remove", "origin");
  await checkout.git("remote", "add", "origin", url);
  await pushBranch(checkout);
}
