import * as z from "zod";
import type { Role } from "./accounts.ts";
import type { CaveatKind } from "./caveats.ts";
import { MAIN_CHAT } from "./chat.ts";
import type { Diagnostic } from "./diagnostics.ts";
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

/** `GET /v1/projects/:id/files?full=true`. Without `full`, it gives only `files`, with no `hash`. */
export interface FileList {
  /** `hash` is the value of the file's ETag. */
  files: { path: string; size: number; hash: string }[];
  emptyFolders: string[];
}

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
export const ChatPageQuery = z.object({
  before: z
    .string()
    .regex(/^[1-9]\d{0,14}$/, "Use the cursor that a page gave")
    .transform(Number)
    .optional(),
});
export const EventsQuery = z.object({ chat: z.string().default(MAIN_CHAT) });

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
  attachments: z
    .array(z.string())
    .max(MAX_ATTACHMENTS, `A message holds at most ${MAX_ATTACHMENTS} pictures`)
    .optional(),
  ...ResumeBody.shape,
});
export type MessageBody = z.infer<typeof MessageBody>;

const Host = z
  .string()
  .toLowerCase()
  .refine(
    (host) => !host.includes("*") && URL.parse(`ws://${host}`)?.href === `ws://${host}/`,
    "Give a host such as api.example.com or api.example.com:8443, with no scheme, path or wildcard",
  );
export const AllowedHostsBody = z.object({ hosts: z.array(Host).max(50) });

export const DeployTarget = z.enum(["builtin", "lakebed"]);
export type DeployTarget = z.infer<typeof DeployTarget>;

/** `GET /v1/starters` gives `{ starters }`. */
export interface StarterInfo {
  id: string;
  title: string;
  description: string;
}

export interface ProjectSummary {
  id: string;
  name: string;
}

/** `GET /v1/projects` gives `{ projects }`, newest first. */
export interface ListedProject extends ProjectSummary {
  role: Role;
}

/** The outcome of the latest `build`. */
export interface BuildState {
  ok: boolean;
  /** What `build` printed, when it failed. */
  error?: string;
  /** The build that Preview serves, which a failed build leaves in place. */
  serving: string | null;
}

export interface AppUrls {
  /** For scripts. On built-in hosting it is `/a/<slug>/` on the builder, where endpoints and sockets always answer. */
  url: string;
  /** The address to give people. */
  siteUrl: string;
}

export interface ProjectState extends ProjectSummary {
  target: DeployTarget;
  allowedHosts: string[];
  /** `null` until the first build has ended. */
  build: BuildState | null;
  /** The live app: its addresses, and the build that it serves. */
  live: (AppUrls & { serving: string }) | null;
  /** The same for the app on Lakebed. */
  lakebed: (AppUrls & { serving: string }) | null;
}

/** `GET /v1/projects/:id` */
export interface ProjectDetail extends ProjectState {
  /** The path of the caller's Preview. */
  previewUrl: string;
  role: Role;
}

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
export interface Confirmation {
  /** One shell word. It changes with what is at stake, so that an old answer never covers a new risk. */
  id: string;
  message: string;
}

/** `POST /v1/projects/:id/commands/<name>`: what the command prints, beside what its `--json` gives. */
export interface CommandReport {
  ok: boolean;
  text: string;
  /** From `build` and `lint`. */
  diagnostics?: Diagnostic[];
  /** From `deploy`: the live app, and where it is hosted. */
  url?: string;
  siteUrl?: string;
  target?: DeployTarget;
  /** From `deploy`: only `lint`, `tests`, `browse` or a query stood in the way, so `force` would pass. */
  forceable?: boolean;
  /** From `deploy`: what was not checked, what the project came with, and what strangers can read. */
  warnings?: string[];
  /** From `deploy`: which queries the live app answered, and which were not tried. */
  probed?: string;
  /** From `deploy`: what to know about the live app. */
  notes?: string[];
  /** From `deploy`: what stopped it or, when `ok`, what it left out. Repeat it with their ids in `confirm`. */
  confirmations?: Confirmation[];
}

export interface ExecResult {
  stdout: string;
  stderr: string;
  exitCode: number;
}
