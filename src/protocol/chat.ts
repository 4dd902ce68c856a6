import * as z from "zod";
import { Person } from "./accounts.ts";
import { Screenshot } from "./browser.ts";
import { CAVEAT_KINDS } from "./caveats.ts";
import { Form } from "./forms.ts";
import { ModelChoice } from "./models.ts";
import { PackageChange } from "./package-changes.ts";
import { FileChange } from "./versions.ts";

const RunStatus = z.enum(["queued", "running", "needs_key", "needs_answer", "done", "failed", "stopped"]);

export const RunFailure = z.enum([
  "bad_key",
  "bad_model",
  "quota",
  "unavailable",
  "context",
  "rejected",
  "limit",
  "steered",
  "internal",
]);
export type RunFailure = z.infer<typeof RunFailure>;

/** Of one run, or of a whole project. */
export const RunUsage = z
  .object({
    steps: z.int().describe("Requests to the model that did not fail"),
    inputTokens: z.number(),
    outputTokens: z.number(),
    cost: z.number().describe("Dollars, at the catalog's prices. A custom model has none"),
  })
  .meta({ id: "RunUsage" });
export type RunUsage = z.infer<typeof RunUsage>;

export interface RunLimits {
  maxSteps: number;
  /** Dollars. */
  maxCost: number;
}

export const Attachment = z.object({ id: z.string(), contentType: z.string() }).meta({ id: "Attachment" });
export type Attachment = z.infer<typeof Attachment>;

/** A chat with no title takes one from its first message. */
export const ChatSummary = z.object({ id: z.string(), title: z.string().nullable() }).meta({ id: "ChatSummary" });
export type ChatSummary = z.infer<typeof ChatSummary>;

export const CheckResult = z
  .object({
    name: z.string(),
    ok: z.boolean(),
    caveat: z
      .enum(CAVEAT_KINDS)
      .optional()
      .describe("It did not fail, and is no plain pass. The run's `warnings` say why"),
    output: z.string(),
  })
  .meta({ id: "CheckResult" });
export type CheckResult = z.infer<typeof CheckResult>;

const flag = (meaning: string) => z.boolean().optional().describe(meaning);

/** One message, and the agent's work on it. */
export const Run = z
  .object({
    id: z.string(),
    chatId: z.string(),
    author: Person.describe("Who sent the message. The run uses their model key and nobody else's"),
    text: z.string(),
    model: ModelChoice,
    status: RunStatus,
    steer: flag("It takes over from its chat's run after that run's current step, and does not wait for its end"),
    forms: flag("Its author answers forms, so its model has the tool `ask`"),
    form: Form.optional().describe("What it waits for, as `needs_answer`"),
    paused: flag("Queued, and held by a Stop until someone resumes the queue"),
    editing: flag("Queued, and held while its author edits it. So are the messages behind it in its chat"),
    withdrawn: flag("Stopped while it was queued, so the model never saw it"),
    replacedBy: z.string().optional().describe("The run that sent this one's message again"),
    verified: z.boolean().describe("The files as the run left them pass the checks"),
    error: z.string().optional().describe("Why the run failed, or why it is not verified"),
    checks: z.array(CheckResult).describe("The product's own checks at the end of the run"),
    evidence: z
      .object({
        browser: z.string().nullable().describe("The real browser that checked these files, or null when none did"),
        screenshots: z.array(Screenshot).describe("Its pictures of the first page"),
        hasTests: z.boolean().describe("A test that uses the app has run"),
      })
      .optional()
      .describe("What the verdict rests on, for an app that builds"),
    checking: flag("Those checks are running now"),
    failure: RunFailure.optional().describe("Why it failed, or, for `limit` and `steered`, why it stopped by itself"),
    warnings: z.array(z.string()).describe("What does not fail a run but should be read"),
    attachments: z.array(z.string()).describe("The ids of the message's pictures"),
    usage: RunUsage,
    context: z
      .object({ used: z.number(), size: z.number() })
      .optional()
      .describe("How much of the model's context the newest request took, in tokens"),
    changes: z.array(FileChange),
    packages: z.array(PackageChange).optional().describe("The packages that it added, changed or removed"),
    versions: z
      .object({ before: z.string(), after: z.string() })
      .optional()
      .describe("Set when it changed files. Restoring `before` undoes it"),
  })
  .meta({ id: "Run" });
export type Run = z.infer<typeof Run>;

export const ToolState = z.enum(["running", "done", "failed", "interrupted"]);
export type ToolState = z.infer<typeof ToolState>;

const Item = z.object({ id: z.string() });

export const ChatItem = z
  .discriminatedUnion("kind", [
    Item.extend({
      kind: z.literal("user"),
      runId: z.string(),
      text: z.string(),
      attachments: z.array(z.string()).optional(),
    }),
    Item.extend({
      kind: z.literal("assistant"),
      text: z.string().describe("Markdown from the model"),
      state: z.enum(["streaming", "done", "interrupted"]),
    }),
    Item.extend({
      kind: z.literal("tool"),
      name: z.string(),
      subject: z.string().describe("The file's path or the shell command"),
      detail: z.string().describe("The written text, the diff or the output"),
      state: ToolState,
      screenshots: z.array(Screenshot).optional(),
      packages: z.array(PackageChange).optional(),
    }),
    Item.extend({
      kind: z.literal("notice"),
      text: z.string().describe("From the product: failed checks that went back to the model, a retry, a compaction"),
      detail: z.string().optional(),
    }),
  ])
  .meta({ id: "ChatItem" });
export type ChatItem = z.infer<typeof ChatItem>;

export const ChatPage = z
  .object({
    items: z.array(ChatItem).describe("Oldest first"),
    runs: z.array(Run).describe("The runs that these items' messages started, and those still queued"),
    before: z.string().nullable().describe("The cursor of the page before this one"),
  })
  .meta({ id: "ChatPage" });
export type ChatPage = z.infer<typeof ChatPage>;
