import * as z from "zod";
import type { FileChange } from "./versions.ts";

/** What `git check-ref-format --branch` takes. */
export const BranchName = z
  .string()
  .min(1)
  .max(200)
  .refine(
    (name) => !/[\p{Cc} ~^:?*[\\]|\.\.|@\{|\/\/|^[-/]|[./]$|(?:^|\/)\.|\.lock(?:\/|$)|^(?:@|HEAD)$/u.test(name),
    "A branch's name has no spaces, no ~ ^ : ? * [ \\ or two dots, and cannot start with a dash or a dot",
  );

export const RepoName = z
  .string()
  .trim()
  .regex(/^(?!\.{1,2}$)(?!.*\.git$)[\w.-]{1,100}$/, "Use up to 100 letters, digits, dots, hyphens and underscores");

const CommitMessage = z
  .string()
  .trim()
  .min(1, "A commit needs a message")
  .max(10_000)
  .refine((message) => !message.includes("\0"), "A message cannot hold a NUL character");

export const FIRST_COMMIT_MESSAGE = "Save from Capsule Builder";

export const CommitBody = z.object({ message: CommitMessage });
export const BranchBody = z.object({ name: BranchName });
export const ResolveBody = z.object({ path: z.string().min(1), keep: z.enum(["mine", "theirs"]) });
export const SaveRepoBody = z.object({
  name: RepoName,
  private: z.boolean().default(true),
  message: CommitMessage.default(FIRST_COMMIT_MESSAGE),
});
export type SaveRepoBody = z.infer<typeof SaveRepoBody>;

const CommitHash = z.string().regex(/^[0-9a-f]{40}$/, "Give a commit's whole hash");

export interface Conflict {
  path: string;
  /** `lines` are marked in the file. A `whole` file is binary or deleted on one side, so one side must be picked. */
  kind: "lines" | "whole";
  resolved: boolean;
}

export interface Branch {
  name: string;
  /** It has been checked out here. */
  local: boolean;
  /** GitHub had it at the last fetch. */
  remote: boolean;
}

export interface GitStatus {
  /** `null` when HEAD is detached. */
  branch: string | null;
  /** `null` before the first commit. */
  head: string | null;
  /** The remote `origin`. `repo` is `owner/name`, or `null` when the remote is not on GitHub. */
  remote: { url: string; repo: string | null } | null;
  /** Commits that only this side has, and that only GitHub had at the last fetch. */
  ahead: number;
  behind: number;
  changes: Pick<FileChange, "path" | "change">[];
  /** A merge waits for its commit. */
  merging: boolean;
  conflicts: Conflict[];
  branches: Branch[];
}

/** `GET /v1/projects/:id/git`, and the reply to whatever changes it. */
export interface GitState {
  /** `null` when the project has no repository. */
  git: GitStatus | null;
}

export interface Commit {
  hash: string;
  message: string;
  author: string;
  date: string;
}

/** `GET /v1/projects/:id/git/log?skip=`. `next` is the `skip` of the following page. */
export interface CommitPage {
  commits: Commit[];
  next: number | null;
}

export interface RepoSummary {
  /** `owner/name` */
  repo: string;
  private: boolean;
  description: string | null;
  defaultBranch: string;
}

/** `GET /v1/github/repos?q=&page=`. `next` is the `page` that goes on from here. */
export interface RepoPage {
  repos: RepoSummary[];
  next: number | null;
}

export const DiffQuery = z.object({ commit: CommitHash.optional() });

export const LogQuery = z.object({ skip: z.coerce.number().int().nonnegative().default(0) });

export const RepoQuery = z.object({
  q: z.string().trim().max(200).default(""),
  page: z.coerce.number().int().positive().default(1),
});

export const DeleteBranchQuery = z.object({ force: z.stringbool().default(false) });
