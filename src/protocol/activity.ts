import * as z from "zod";

export const ACTIVITY_DAYS = 30;

export const ActivityDay = z.object({
  day: z.string().describe("YYYY-MM-DD, in UTC"),
  visits: z.number().describe("How many times a browser opened the app"),
  errors: z.number().describe("How many errors its server logged"),
});
export type ActivityDay = z.infer<typeof ActivityDay>;

export const RecentError = z.object({
  message: z.string().describe("A visitor may have chosen part of it"),
  count: z.number(),
  lastAt: z.string(),
});
export type RecentError = z.infer<typeof RecentError>;

export const Activity = z.object({
  days: z.array(ActivityDay).describe(`The last ${ACTIVITY_DAYS}, oldest first`),
  errors: z.array(RecentError).describe("Newest first"),
});
export type Activity = z.infer<typeof Activity>;
