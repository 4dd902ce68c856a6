// The files in patches/just-git@*/, by name. What is expected is what real git gives. Submodules and a tracked env file
// come only from a remote, so those cases are in test/process/git-files.test.ts.
import { expect, it } from "vitest";
import { owner } from "../support/worker.ts";

/** Only what is sent to descriptor 3 counts as printed. */
const START = `set -e; save() { git add -A; git commit -m "$1"; }
git init --initial-branch main; echo a > a; echo b > b; save First`;

const CASES = [
  ["checkout-sets-mode", "chmod +x a; save X; rm a; git restore a; stat -c %a a >&3", "755\n"],
  ["status-sees-mode", "chmod +x a; git status --short >&3", " M a\n"],
  [
    "switch-carries-mode",
    "git switch -c x; chmod +x a; save X; git switch main; stat -c %a a >&3; git status --short >&3",
    "644\n",
  ],
  [
    "merge-carries-mode",
    `git switch -c x; chmod +x a; save X; git switch main; echo c > b; save C; git merge x
    git ls-files --stage a | cut -c 1-6 >&3`,
    "100755\n",
  ],
  ["add-skips-folders", "rm a; mkdir a; touch a/in; git add -A; git ls-files >&3", "a/in\nb\n"],
  [
    "add-takes-exact-names",
    `echo 0 > '[id]'; save 0; git switch -c x; echo 1 > '[id]'; save 1; git switch main; echo 2 > '[id]'; save 2
    git merge x || git add '[id]'; git ls-files --unmerged >&3`,
    "",
  ],
  ["checkout-deletes-first", "git switch -c x; rm a; mkdir a; touch a/in; save X; git switch main; cat a >&3", "a\n"],
  ["ref-folder-is-no-ref", "git branch x/y; git branch -D x/y; git branch x; git branch >&3", "* main\n  x\n"],
  [
    "fetch-prunes-first",
    `git branch x; git clone /app /tmp/copy; git branch -D x; git branch x/y
    cd /tmp/copy; git fetch --prune; git branch -r | grep x >&3`,
    "  origin/x/y\n",
  ],
  ["message-keeps-hash-lines", "echo c > a; save '#1'; git log -1 --format=%s >&3", "#1\n"],
  ["checkout-takes-pathspec", "echo c | tee a b; git checkout .; cat a b >&3", "a\nb\n"],
  [
    "walk-skips-nested-git",
    "mkdir v; cd v; git init; git commit --allow-empty -m V; cd ..; echo c > a; save X; git show HEAD:a >&3",
    "c\n",
  ],
  ["links-to-any-target", "mkdir d; ln -s ../a d/up; save X; rm d/up; git restore d; readlink d/up >&3", "../a\n"],
  [
    "rebase-tells-binaries-apart",
    `printf '\\0 0' > a; save 0; git switch -c x; printf '\\0 1' > a; save 1; git switch main; printf '\\0 2' > a; save 2
    git rebase x || git status --short >&3`,
    "UU a\n",
  ],
];

it.each(CASES)("%s", async (_patch, script, stdout) => {
  const project = await owner.createProject({ files: { b: "" } });
  const result = await project.exec(`{ ${START}\n${script}\n} 3> /tmp/printed > /dev/null; cat /tmp/printed`);
  expect(result).toMatchObject({ stdout, exitCode: 0 });
});
