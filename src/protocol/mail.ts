import * as z from "zod";
import { PauseCause } from "./jobs.ts";

/** Preview and checks capture all their mail. The other states are a live app's. */
export const MailState = z.enum(["waiting", "sent", "failed", "captured"]);
export type MailState = z.infer<typeof MailState>;

/** Who wrote it: the app's code, or its host, as for a sign-in code. */
export const MailAuthor = z.enum(["app", "host"]);
export type MailAuthor = z.infer<typeof MailAuthor>;

const NamedAddress = z.object({ name: z.string(), address: z.string() });

export const MailInfo = z
  .object({
    id: z.int().describe("A later message has a higher one"),
    author: MailAuthor.describe("What the host writes for a live app is never shown, and its subject is only a label"),
    state: MailState,
    to: NamedAddress,
    subject: z.string(),
    at: z.string().describe("When it was queued"),
    stateAt: z.string().describe("When its next try is due, or when it was sent or failed"),
    tries: z.int(),
    error: z.string().optional().describe("Why the last try failed"),
  })
  .meta({ id: "MailInfo" });
export type MailInfo = z.infer<typeof MailInfo>;

const AttachmentInfo = z.object({ filename: z.string(), contentType: z.string(), size: z.int() });
export type AttachmentInfo = z.infer<typeof AttachmentInfo>;

export const MailMessage = MailInfo.extend({
  replyTo: NamedAddress.optional(),
  text: z.string().optional().describe("Left out where the message is not shown"),
  html: z.string().optional(),
  attachments: z.array(AttachmentInfo),
}).meta({ id: "MailMessage" });
export type MailMessage = z.infer<typeof MailMessage>;

export const MailQuery = z.object({
  state: MailState.optional(),
  to: z.string().max(500).optional().describe("A whole address, in any case"),
  before: z.coerce.number().int().optional().describe("An id"),
  limit: z.coerce.number().int().min(1).max(1000).default(50),
});
export type MailQuery = z.infer<typeof MailQuery>;

const MailHold = z.object({
  cause: z.enum(["no-server", "paused", "server", "cap"]),
  message: z.string(),
  until: z.string().optional(),
});
export type MailHold = z.infer<typeof MailHold>;

export const MailOverview = z
  .object({
    messages: z.array(MailInfo).describe("The newest first"),
    hasMore: z.boolean(),
    counts: z.object({ waiting: z.int(), sent: z.int(), failed: z.int(), captured: z.int() }),
    hold: MailHold.optional().describe("Why a live app's mail waits"),
    pausedBy: PauseCause.optional().describe("Mail is paused and resumed with jobs"),
    today: z.object({ used: z.int(), cap: z.int() }).optional().describe("Of a live app, by UTC"),
  })
  .meta({ id: "MailOverview" });
export type MailOverview = z.infer<typeof MailOverview>;
