import * as z from "zod";
import { FileChange } from "./versions.ts";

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

export const Conflict = z
  .object({
    path: z.string(),
    kind: z
      .enum(["lines", "whole"])
      .describe("`lines` are marked in the file. A `whole` file is binary or deleted on one side, so pick a side"),
    resolved: z.boolean(),
  })
  .meta({ id: "Conflict" });
export type Conflict = z.infer<typeof Conflict>;

export const Branch = z
  .object({
    name: z.string(),
    local: z.boolean().describe("It has been checked out here"),
    remote: z.boolean().describe("GitHub had it at the last fetch"),
  })
  .meta({ id: "Branch" });
export type Branch = z.infer<typeof Branch>;

export const GitStatus = z
  .object({
    branch: z.string().nullable().describe("`null` when HEAD is detached"),
    head: z.string().nullable().describe("`null` before the first commit"),
    remote: z
      .object({ url: z.string(), repo: z.string().nullable() })
      .nullable()
      .describe("The remote `origin`. `repo` is owner/name, or `null` when the remote is not on GitHub"),
    ahead: z.int().describe("Commits that only this side has"),
    behind: z.int().describe("Commits that only GitHub had at the last fetch"),
    changes: z.array(FileChange.pick({ path: true, change: true })),
    merging: z.boolean().describe("A merge waits for its commit"),
    conflicts: z.array(Conflict),
    branches: z.array(Branch),
  })
  .meta({ id: "GitStatus" });
export type GitStatus = z.infer<typeof GitStatus>;

export const GitState = z
  .object({ git: GitStatus.nullable().describe("`null` when the project has no repository") })
  .meta({ id: "GitState" });
export type GitState = z.infer<typeof GitState>;

export const Commit = z
  .object({ hash: z.string(), message: z.string(), author: z.string(), date: z.string() })
  .meta({ id: "Commit" });
export type Commit = z.infer<typeof Commit>;

export const CommitPage = z
  .object({ commits: z.array(Commit), next: z.int().nullable().describe("The `skip` of the following page") })
  .meta({ id: "CommitPage" });
export type CommitPage = z.infer<typeof CommitPage>;

export const RepoSummary = z
  .object({
    repo: z.string().describe("owner/name"),
    private: z.boolean(),
    description: z.string().nullable(),
    defaultBranch: z.string(),
  })
  .meta({ id: "RepoSummary" });
export type RepoSummary = z.infer<typeof RepoSummary>;

export const RepoPage = z
  .object({ repos: z.array(RepoSummary), next: z.int().nullable().describe("The `page` that goes on from here") })
  .meta({ id: "RepoPage" });
export type RepoPage = z.infer<typeof RepoPage>;

export const DiffQuery = z.object({ commit: CommitHash.optional() });

export const LogQuery = z.object({ skip: z.coerce.number().int().nonnegative().default(0) });

export const RepoQuery = z.object({
  q: z.string().trim().max(200).default(""),
  page: z.coerce.number().int().positive().default(1),
});

export const DeleteBranchQuery = z.object({ force: z.stringbool().default(false) });
