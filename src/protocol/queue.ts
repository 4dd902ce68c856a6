import * as z from "zod";
import { MessageBody } from "./api.ts";

export const StopBody = z.object({
  /** Pauses the queue, and stops the run that is under way in this run's chat. */
  pauseQueue: z.boolean().optional(),
});

/** `{ editing: true }` holds a queued message in its place. Any other body ends that, with or without changes. */
export const EditBody = z.object({
  editing: z.boolean().default(false),
  text: MessageBody.shape.text.optional(),
  attachments: MessageBody.shape.attachments,
});
export type EditBody = z.infer<typeof EditBody>;
