import * as z from "zod";
import { Role } from "./accounts.ts";
import type { CaveatKind } from "./caveats.ts";
import { BranchName } from "./git.ts";
import { MAX_ATTACHMENTS, MAX_MESSAGE_CHARACTERS } from "./limits.ts";
import { ModelChoice } from "./models.ts";

/** What a project is called until someone names it. */
export const UNNAMED_PROJECT = "New app";

export const ProjectName = z.string().trim().min(1).max(100);

export const SignInBody = z.object({ key: z.string().min(1).max(1000) });
export const CreateProjectBody = z
  .object({
    name: ProjectName.optional(),
    starter: z.string().optional(),
    /** `owner/name`, or a URL on GitHub. */
    repo: z.string().max(1000).optional(),
    branch: BranchName.optional(),
  })
  .refine(({ starter, repo }) => starter === undefined || repo === undefined, "Give a starter or a repo, not both");
export const RenameProjectBody = z.object({ name: ProjectName });
export const ImportQuery = z.object({ name: ProjectName.default("Imported app") });
export const DuplicateBody = RenameProjectBody.partial();
export const FilePath = z
  .string()
  .refine(
    (path) => path.split("/").every((part) => part !== "" && part !== "." && part !== ".."),
    'A file\'s path is relative to the project, with no empty, "." or ".." part',
  );
export const FilesQuery = z.object({ full: z.stringbool().default(false) });

export const FileSize = z.object({ path: z.string(), size: z.int() }).meta({ id: "FileSize" });

export const FileList = z
  .object({
    files: z.array(FileSize.extend({ hash: z.string().describe("The value of the file's ETag") })),
    emptyFolders: z.array(z.string()),
  })
  .meta({ id: "FileList" });
export type FileList = z.infer<typeof FileList>;

export const MoveBody = z.object({ from: FilePath, to: FilePath });

/** The caller's own name for one run of a command line, by which to interrupt it or to ask for its result again. */
export const ExecId = z.string().regex(/^[\w-]{1,64}$/, "Use 1 to 64 letters, digits, dashes or underscores");
export const ExecBody = z.object({ command: z.string(), id: ExecId.optional() });

/** A resumed run gets its limits anew: those given here, or else the ones that it had. */
export const ResumeBody = z.object({
  maxSteps: z.int().positive().optional(),
  maxCost: z.number().positive().optional(),
});
export type ResumeBody = z.infer<typeof ResumeBody>;

export const ChatBody = z.object({ title: z.string().trim().min(1).max(100) });

export const NewChatBody = ChatBody.partial();
const ChatCursor = z
  .string()
  .regex(/^[1-9]\d{0,14}$/, "Use the cursor that a page gave")
  .transform(Number);
export const ChatPageQuery = z.object({
  before: z.preprocess((given) => given || undefined, ChatCursor.optional()).optional(),
});

export const MessageBody = z.object({
  text: z
    .string()
    .max(MAX_MESSAGE_CHARACTERS, `A message holds at most ${MAX_MESSAGE_CHARACTERS} characters`)
    .refine((text) => text.trim() !== "", "A message cannot be empty"),
  model: ModelChoice,
  chatId: z.string().optional(),
  /** Goes ahead of the queue, and takes over from the chat's run after its current step. */
  steer: z.boolean().optional(),
  /** An ended run of the chat, whose message this one takes the place of in the model's history. */
  replaces: z.string().optional(),
  forms: z.boolean().optional().describe("The sender answers forms, so the run may wait as `needs_answer`"),
  attachments: z
    .array(z.string())
    .max(MAX_ATTACHMENTS, `A message holds at most ${MAX_ATTACHMENTS} pictures`)
    .optional(),
  ...ResumeBody.shape,
});
export type MessageBody = z.infer<typeof MessageBody>;

export const Host = z
  .string()
  .toLowerCase()
  .refine(
    (host) => !host.includes("*") && URL.parse(`ws://${host}`)?.href === `ws://${host}/`,
    "Give a host such as api.example.com or api.example.com:8443, with no scheme, path or wildcard",
  );
export const AllowedHostsBody = z.object({ hosts: z.array(Host).max(50) });

export const DeployTarget = z.enum(["builtin", "lakebed"]);
export type DeployTarget = z.infer<typeof DeployTarget>;

export const StarterInfo = z
  .object({ id: z.string(), title: z.string(), description: z.string() })
  .meta({ id: "StarterInfo" });
export type StarterInfo = z.infer<typeof StarterInfo>;

export const ProjectId = z.object({ id: z.string() }).meta({ id: "ProjectId" });

const ProjectSummary = z.object({ id: z.string(), name: z.string() });

export const ListedProject = ProjectSummary.extend({ role: Role }).meta({ id: "ListedProject" });
export type ListedProject = z.infer<typeof ListedProject>;

/** The outcome of the latest `build`. */
export const BuildState = z
  .object({
    ok: z.boolean(),
    error: z.string().optional().describe("What `build` printed, when it failed"),
    serving: z.string().nullable().describe("The build that Preview serves, which a failed build leaves in place"),
  })
  .meta({ id: "BuildState" });
export type BuildState = z.infer<typeof BuildState>;

export const AppUrls = z
  .object({
    url: z
      .string()
      .describe("For scripts. On built-in hosting it is /a/<slug>/, where endpoints and sockets always answer"),
    siteUrl: z.string().describe("The address to give people"),
  })
  .meta({ id: "AppUrls" });
export type AppUrls = z.infer<typeof AppUrls>;

const HostedApp = AppUrls.extend({ serving: z.string().describe("The build that it serves") }).meta({
  id: "HostedApp",
});

export const ProjectState = ProjectSummary.extend({
  target: DeployTarget,
  allowedHosts: z.array(z.string()),
  build: BuildState.nullable().describe("`null` until the first build has ended"),
  live: HostedApp.nullable().describe("The app on built-in hosting"),
  lakebed: HostedApp.nullable().describe("The app on Lakebed"),
});
export type ProjectState = z.infer<typeof ProjectState>;

export const ProjectDetail = ProjectState.extend({
  previewUrl: z.string().describe("The path of the caller's Preview"),
  role: Role,
}).meta({ id: "ProjectDetail" });
export type ProjectDetail = z.infer<typeof ProjectDetail>;

export const TargetBody = z.object({ target: DeployTarget });

export const DeployBody = z.object({
  target: DeployTarget.optional(),
  force: z.boolean().default(false),
  confirm: z.array(z.string().max(200)).max(200).default([]),
});
export type DeployBody = z.infer<typeof DeployBody>;

/** A deploy's steps, in order. Pages are told as each one starts and ends. */
export type DeployStep = "build" | "lint" | "tests" | "browse" | "publish" | "probe";
export type StepState = "running" | "passed" | "failed" | CaveatKind;

/** A step of a deploy that needs a person's word. */
export const Confirmation = z
  .object({
    id: z
      .string()
      .describe("One shell word. It changes with what is at stake, so an old answer never covers a new risk"),
    message: z.string(),
    backup: z
      .object({ id: z.int(), release: z.int() })
      .optional()
      .describe("In place of a rollback across a migration, restore this backup and confirm `rollback:<release>`"),
  })
  .meta({ id: "Confirmation" });
export type Confirmation = z.infer<typeof Confirmation>;

export const ExecResult = z
  .object({ stdout: z.string(), stderr: z.string(), exitCode: z.int() })
  .meta({ id: "ExecResult" });
export type ExecResult = z.infer<typeof ExecResult>;
