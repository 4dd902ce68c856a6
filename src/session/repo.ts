import { RpcTarget } from "cloudflare:workers";
import { cloneUrl, locateOnGitHub } from "../github/addresses.ts";
import { redact } from "../lib/redact.ts";
import { clip } from "../lib/words.ts";
import { ApiError, isApiError, isPlatformFailure, messageOf } from "../protocol/errors.ts";
import {
  type CommitPage,
  FIRST_COMMIT_MESSAGE,
  type GitState,
  type GitStatus,
  type SaveRepoBody,
} from "../protocol/git.ts";
import type { FileDiff } from "../protocol/versions.ts";
import type * as Git from "../workspace/git/index.ts";
import { withRoomFor } from "../workspace/room.ts";
import { atomically } from "../workspace/staging.ts";
import type { History } from "./history.ts";
import type { OpenProject } from "./open-project.ts";

const loadGit = () => import("../workspace/git/index.ts");

/** A command can do anything to `.git`, and just-git then throws plain errors. */
function damaged(error: unknown): never {
  throw isApiError(error) || isPlatformFailure(error)
    ? error
    : new ApiError("conflict", `git cannot work with this project's .git folder: ${messageOf(error)}`);
}

/** What one person's request has to work with. */
interface Tools {
  git: typeof Git;
  /** Reaches GitHub with their token. */
  online: Git.Checkout;
  /** Runs a step that needs no network as one change. */
  atOnce<T>(step: (checkout: Git.Checkout) => Promise<T>): Promise<T>;
  /** The same, but not during a run. If it changes files, versions keep both sides of it. */
  change<T>(label: string, step: (checkout: Git.Checkout) => Promise<T>): Promise<T>;
}

/** A project's git repository, as people use it through the API. */
export class Repo extends RpcTarget {
  readonly #project: OpenProject;
  readonly #history: History;

  constructor(project: OpenProject, history: History) {
    super();
    this.#project = project;
    this.#history = history;
  }

  get #settings() {
    return this.#project.as("person").settings();
  }

  async #read<T>(work: (git: typeof Git, checkout: Git.Checkout) => Promise<T>): Promise<T> {
    const git = await loadGit();
    const { workspace } = this.#project;
    const read = () => workspace.reading(() => work(git, new git.Checkout(workspace)));
    return withRoomFor(workspace.tree, read).catch(damaged);
  }

  async #remote(): Promise<GitStatus["remote"]> {
    const url = await this.#read((git, checkout) => git.remoteUrlOf(checkout));
    return url ? { url: redact(clip(url, 500)), repo: locateOnGitHub(url, this.#settings)?.repo ?? null } : null;
  }

  async #requireGitHub(): Promise<void> {
    const remote = await this.#remote();
    if (!remote) throw new ApiError("conflict", "This project is not on GitHub yet. Save it to a new repository");
    if (!remote.repo) throw new ApiError("refused", `The remote origin is ${remote.url}, which is not on GitHub`);
  }

  async state(): Promise<GitState> {
    if (!this.#project.workspace.tree.has(".git/HEAD")) return { git: null };
    return { git: { ...(await this.#read((git, checkout) => git.statusOf(checkout))), remote: await this.#remote() } };
  }

  async diff(commit?: string): Promise<FileDiff[]> {
    return this.#read((git, checkout) => git.diffOf(checkout, commit));
  }

  async log(skip: number): Promise<CommitPage> {
    return this.#read((git, checkout) => git.logOf(checkout, skip));
  }

  async #toolsOf(accountId: string): Promise<Tools> {
    const git = await loadGit();
    const { workspace } = this.#project;
    const personFiles = this.#project.personFiles();
    const account = () => this.#project.account(accountId);
    const identity = await account().gitIdentity();
    const atOnce: Tools["atOnce"] = (step) =>
      withRoomFor(workspace.tree, () =>
        atomically(personFiles, (staged) => step(new git.Checkout(staged, { identity }))),
      );
    return {
      git,
      atOnce,
      online: new git.Checkout(personFiles, { identity, send: (request) => account().sendGitRequest(request) }),
      change: async (label, step) => {
        await this.#history.refuseDuringRun();
        await this.#history.keepEdits();
        const before = await workspace.source();
        const result = await atOnce(step);
        if ((await workspace.source()) !== before) await this.#history.versions.checkpoint(label);
        return result;
      },
    };
  }

  async #act(accountId: string, work: (tools: Tools) => Promise<unknown>): Promise<GitState> {
    const project = this.#project;
    const tools = await this.#toolsOf(accountId);
    const before = await project.workspace.source();
    await project
      .as("person")
      .inGitTurn(() => work(tools))
      .catch(damaged);
    if ((await project.workspace.source()) !== before) await project.operations.refreshPreview();
    return this.state();
  }

  /** Fills a new project. */
  async clone(accountId: string, from: { repo: string; branch?: string; ref?: string }): Promise<void> {
    const { git, online } = await this.#toolsOf(accountId);
    await git.clone(online, cloneUrl(from.repo, this.#settings), from);
  }

  /** If only the push fails, the project keeps its new remote, and `push` takes it from there. */
  saveToNewRepo(accountId: string, { name, private: isPrivate, message }: SaveRepoBody): Promise<GitState> {
    return this.#act(accountId, async ({ git, online, change }) => {
      if (online.isShallow)
        throw new ApiError(
          "conflict",
          "Only this repository's newest commits are here. Duplicate the project, and save the copy",
        );
      await change("Committed", async (checkout) => {
        await git.commitAll(checkout, message);
        await git.currentBranch(checkout);
        if (!(await git.statusOf(checkout)).head) throw new ApiError("conflict", "This project has no files to save");
      });
      const { repo } = await this.#project.account(accountId).createRepo(name, isPrivate);
      await git.pushToNewRemote(online, cloneUrl(repo, this.#settings));
    });
  }

  /** The last step of a run, which therefore has the files. It can be repeated. */
  async pushForRun(accountId: string, repo: string): Promise<void> {
    const { git, online, atOnce } = await this.#toolsOf(accountId);
    await this.#project.as("person").inGitTurn(async () => {
      await atOnce((checkout) => git.commitAll(checkout, FIRST_COMMIT_MESSAGE));
      await git.pushToNewRemote(online, cloneUrl(repo, this.#settings));
    });
  }

  commit(accountId: string, message: string): Promise<GitState> {
    return this.#act(accountId, async ({ git, change }) => {
      if (!(await change("Committed", (checkout) => git.commitAll(checkout, message))))
        throw new ApiError("conflict", "There is nothing to commit");
    });
  }

  push(accountId: string): Promise<GitState> {
    return this.#act(accountId, ({ git, online }) => this.#requireGitHub().then(() => git.pushBranch(online)));
  }

  /** git's `fetch`, a name that every stub has already. */
  download(accountId: string): Promise<GitState> {
    return this.#act(accountId, ({ git, online }) => this.#requireGitHub().then(() => git.fetchRemote(online)));
  }

  pull(accountId: string): Promise<GitState> {
    return this.#act(accountId, async ({ git, online, change }) => {
      git.refuseDuringMerge(online);
      await this.#requireGitHub();
      await git.fetchRemote(online);
      await change("Pulled from GitHub", git.mergeFetched);
    });
  }

  resolve(accountId: string, path: string, side: "mine" | "theirs"): Promise<GitState> {
    return this.#act(accountId, ({ git, change }) =>
      change(`Resolved ${clip(path, 60)}`, (checkout) => git.keepSide(checkout, path, side)),
    );
  }

  abort(accountId: string): Promise<GitState> {
    return this.#act(accountId, ({ git, change }) => change("Aborted a merge", git.abortMerge));
  }

  switchTo(accountId: string, name: string): Promise<GitState> {
    return this.#act(accountId, ({ git, change }) =>
      change(`Switched to ${name}`, (checkout) => git.switchBranch(checkout, name)),
    );
  }

  createBranch(accountId: string, name: string): Promise<GitState> {
    return this.#act(accountId, ({ git, change }) =>
      change(`Created ${name}`, (checkout) => git.createBranch(checkout, name)),
    );
  }

  deleteBranch(accountId: string, name: string, force: boolean): Promise<GitState> {
    return this.#act(accountId, ({ git, change }) =>
      change(`Deleted ${name}`, (checkout) => git.deleteBranch(checkout, name, force)),
    );
  }
}
