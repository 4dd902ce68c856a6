import { addDays, differenceInDays, format, formatDistanceToNow, parseISO } from "date-fns";
import { pt } from "date-fns/locale";
import { marked } from "marked";
import { z } from "zod";

export const Booking = z.object({ name: z.string().min(1), email: z.email(), seats: z.coerce.number().int(), kind: z.enum(["day", "night"]).default("day") });
export type Booking = z.infer<typeof Booking>;

export function summaryOf(input: unknown): string {
  const result = Booking.safeParse(input);
  if (!result.success) return result.error.issues.map((issue) => issue.message).join();
  const booking: Booking = result.data;
  // @ts-expect-error
  booking.seat;
  // @ts-expect-error
  addDays(new Date(), "1");
  // @ts-expect-error
  marked.parse(1);
  const day = addDays(parseISO("2026-01-01"), differenceInDays(0, 1));
  return marked.parse(`${booking.name} ${format(day, "PPP", { locale: pt })} ${formatDistanceToNow(day)}`, { async: false });
}
