import { DAY_MS } from "../lib/durations.ts";

export type DateFormat = "dayFirst" | "monthFirst";

const MINUTE_MS = 60_000;
const MAX_CHARACTERS = 60;

const MONTHS = "january february march april may june july august september october november december".split(" ");

const TIME = /(?:T|,? +)(\d\d?):(\d\d)(?::(\d\d)([.,]\d+)?)? ?([ap]m)? ?(z|utc|gmt|[+-]\d\d(?::?\d\d)?)?$/i;
const YEAR_FIRST = /^(\d{4})([-/.])(\d\d?)\2(\d\d?)$/;
const YEAR_LAST = /^(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)$/;
const DAY_AND_NAME = /^(\d\d?)(?:st|nd|rd|th|\.)?[- ]([a-z]{3,})\.?,?[- ](\d{4}|\d\d)$/i;
const NAME_AND_DAY = /^([a-z]{3,})\.? (\d\d?)(?:st|nd|rd|th)?,? (\d{4})$/i;

/** A date as it is written. */
export interface WrittenDate {
  /** What a clock on the wall shows, counted as if that were UTC. */
  wallMs: number;
  hasTime: boolean;
  offsetMs?: number;
}

const monthNamed = (name = "") => MONTHS.findIndex((month) => month.startsWith(name.toLowerCase())) + 1;

/** Excel takes 29 for 2029, and 30 for 1930. */
const fullYear = (year = "") => Number(year) + (year.length > 2 ? 0 : Number(year) < 30 ? 2000 : 1900);

function partsOf(date: string, format: DateFormat): [year: number, month: number, day: number] | undefined {
  const iso = YEAR_FIRST.exec(date);
  if (iso) return [Number(iso[1]), Number(iso[3]), Number(iso[4])];
  const [, first, , second, year] = YEAR_LAST.exec(date) ?? [];
  if (year && format === "dayFirst") return [fullYear(year), Number(second), Number(first)];
  if (year) return [fullYear(year), Number(first), Number(second)];
  const british = DAY_AND_NAME.exec(date);
  if (british) return [fullYear(british[3]), monthNamed(british[2]), Number(british[1])];
  const american = NAME_AND_DAY.exec(date);
  return american ? [fullYear(american[3]), monthNamed(american[1]), Number(american[2])] : undefined;
}

function offsetOf(zone: string): number {
  const [, sign, hours = 0, minutes = 0] = /^([+-])(\d\d):?(\d\d)?$/.exec(zone) ?? [];
  return (sign === "-" ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * MINUTE_MS;
}

export function readDate(written: string, format: DateFormat): WrittenDate | undefined {
  if (written.length > MAX_CHARACTERS) return undefined;
  const text = written.replace(/\s/g, " ").trim();
  const time = TIME.exec(text);
  const parts = partsOf(text.slice(0, time?.index), format);
  if (!parts) return undefined;
  const [year, month, day] = parts;
  const midnight = new Date(Date.UTC(year, month - 1, day));
  if (midnight.getUTCFullYear() !== year || midnight.getUTCMonth() !== month - 1) return undefined;
  if (!time) return { wallMs: midnight.getTime(), hasTime: false };

  const [, hour, minutes, seconds = 0, fraction = "", half, zone] = time;
  if (Number(hour) > (half ? 12 : 23) || Number(minutes) > 59 || Number(seconds) > 59) return undefined;
  const hours = half ? (Number(hour) % 12) + (/p/i.test(half) ? 12 : 0) : Number(hour);
  const ms = Number(seconds) * 1000 + Number(fraction.slice(1, 4).padEnd(3, "0"));
  const wallMs = midnight.getTime() + (hours * 60 + Number(minutes)) * MINUTE_MS + ms;
  return { wallMs, hasTime: true, offsetMs: zone ? offsetOf(zone) : undefined };
}

/** As apps keep a date in text: `2026-03-01`, or `2026-03-01T18:30`. */
export function isoText({ wallMs, hasTime, offsetMs }: WrittenDate): string {
  if (offsetMs !== undefined) return new Date(wallMs - offsetMs).toISOString();
  const iso = new Date(wallMs).toISOString();
  return hasTime ? iso.replace(/(?::00)?\.000Z$|Z$/, "") : iso.slice(0, 10);
}

/** Gives the epoch milliseconds of dates that are written in one time zone. */
export function instantsIn(timeZone: string): (date: WrittenDate) => number {
  const format = new Intl.DateTimeFormat("en", { timeZone, timeZoneName: "longOffset" });
  const offsetAt = (ms: number) => offsetOf(/[+-]\d\d:\d\d/.exec(format.format(ms))?.[0] ?? "");
  return ({ wallMs, offsetMs }) => {
    if (offsetMs !== undefined) return wallMs - offsetMs;
    // A time that the clocks repeat is the first of the two, and one that they skip moves forward.
    const [before, after] = [offsetAt(wallMs - DAY_MS), offsetAt(wallMs + DAY_MS)];
    const isAfter = before !== after && offsetAt(wallMs - before) !== before && offsetAt(wallMs - after) === after;
    return wallMs - (isAfter ? after : before);
  };
}
