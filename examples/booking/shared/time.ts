import { TIME_ZONE } from "./studio";

export const DAY = 86_400_000;

const format = (at: number, options: Intl.DateTimeFormatOptions, locale = "en-GB") =>
  new Date(at).toLocaleString(locale, { ...options, timeZone: TIME_ZONE });

export const formatDay = (at: number) => format(at, { weekday: "long", day: "numeric", month: "long" });
export const formatTime = (at: number) => format(at, { hour: "2-digit", minute: "2-digit" });
export const formatWhen = (at: number) => `${formatDay(at)} at ${formatTime(at)}`;

/** What the studio's clock shows, as "2031-05-01T09:00". Swedish writes dates in that order. */
const clockAt = (at: number) => format(at, { dateStyle: "short", timeStyle: "short" }, "sv-SE").replace(" ", "T");

export const dateAt = (at: number) => clockAt(at).slice(0, 10);

/** When the studio's clock shows this, wherever the visitor is. */
export function timeOf(clock: string): number {
  const wanted = Date.parse(`${clock}Z`);
  const corrected = (guess: number) => guess + wanted - Date.parse(`${clockAt(guess)}Z`);
  // Twice, for the days when the clocks change.
  return corrected(corrected(wanted));
}

export const addDays = (date: string, days: number) =>
  new Date(Date.parse(date) + days * DAY).toISOString().slice(0, 10);

/** The date of its Monday. */
export function weekOf(at: number): string {
  const date = dateAt(at);
  return addDays(date, -((new Date(date).getUTCDay() + 6) % 7));
}
