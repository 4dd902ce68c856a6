import { ToolError, Unsupported } from "../errors.ts";
import { Scanner } from "../strings.ts";
import { MONTHS, WEEKDAYS } from "./format.ts";
import { DAY, fixedZone, offsetOf, UTC, type Zone } from "./zone.ts";

interface Reading {
  date?: [year: number | undefined, month: number, day: number];
  /** Since midnight. */
  time?: number;
  /** One that comes after the time, as `date` itself prints it. */
  year?: number;
  zone?: Zone;
  weekday?: { day: number; count: number };
  months: number;
  days: number;
  ms: number;
}

const UNITS: Record<string, ["months" | "days" | "ms", number]> = {
  year: ["months", 12],
  month: ["months", 1],
  fortnight: ["days", 14],
  week: ["days", 7],
  day: ["days", 1],
  hour: ["ms", 3_600_000],
  minute: ["ms", 60_000],
  min: ["ms", 60_000],
  second: ["ms", 1000],
  sec: ["ms", 1000],
};
const COUNTS: Record<string, number> = { last: -1, this: 0, next: 1 };

/** Hours ahead of UTC. */
const ZONES: Record<string, number> = {
  utc: 0,
  ut: 0,
  gmt: 0,
  z: 0,
  bst: 1,
  cet: 1,
  cest: 2,
  jst: 9,
  edt: -4,
  est: -5,
  cdt: -5,
  cst: -6,
  mdt: -6,
  mst: -7,
  pdt: -7,
  pst: -8,
};

const anyOf = (names: string[]) =>
  `(${names.map((name) => `${name.slice(0, 3)}(?:${name.slice(3)})?`).join("|")})\\b\\.?`;
const indexIn = (names: string[], name = "") =>
  names.findIndex((each) => each.toLowerCase().startsWith(name.slice(0, 3)));
const UNIT = `(${Object.keys(UNITS).join("|")})s?\\b`;
const YEAR = `(?:,? (\\d{4})\\b(?! ?${UNIT.replace("(", "(?:")}))?`;

function dateOf(year: string | undefined, month: number, day: string | undefined): Partial<Reading> {
  const century = year?.length !== 2 ? 0 : Number(year) < 69 ? 2000 : 1900;
  return { date: [year ? century + Number(year) : undefined, month, Number(day)] };
}

function timeOf([, hours, minutes = "0", seconds = "0", half, offset]: (string | undefined)[]): Partial<Reading> {
  const hour = half ? (Number(hours) % 12) + (half === "pm" ? 12 : 0) : Number(hours);
  const isValid = Number(hours) <= (half ? 12 : 23) && Number(minutes) < 60 && Number(seconds) < 60;
  const time = isValid ? (hour * 60 + Number(minutes)) * 60_000 + Math.round(Number(seconds) * 1000) : Number.NaN;
  return offset ? { time, zone: fixedZone(offsetOf(offset.replace(" ", ""))) } : { time };
}

function shiftOf([, word, sign, digits, unit = "", ago]: (string | undefined)[]): Partial<Reading> {
  const [field, size] = UNITS[unit] ?? ["ms", 0];
  return {
    [field]: size * (word ? (COUNTS[word] ?? 0) : Number(digits ?? 1)) * (sign === "-" ? -1 : 1) * (ago ? -1 : 1),
  };
}

/** As in GNU date, a signed number right after a time is its zone: "10:00 +1 day" is a day after 10:00 at UTC+1. */
const ITEMS = (
  [
    ["(\\d{4})[-/](\\d\\d?)[-/](\\d\\d?)(?:t(?=\\d))?", ([, year, month, day]) => dateOf(year, Number(month) - 1, day)],
    ["(\\d{4})(\\d\\d)(\\d\\d)\\b", ([, year, month, day]) => dateOf(year, Number(month) - 1, day)],
    ["(\\d\\d?)/(\\d\\d?)(?:/(\\d{4}|\\d\\d))?\\b", ([, month, day, year]) => dateOf(year, Number(month) - 1, day)],
    [
      `(\\d\\d?)[- ]${anyOf(MONTHS)}[- ](\\d{4}|\\d\\d)\\b(?!:| ?[ap]m| ?${UNIT})`,
      ([, day, month, year]) => dateOf(year, indexIn(MONTHS, month), day),
    ],
    [`${anyOf(MONTHS)}-(\\d\\d?)-(\\d{4})\\b`, ([, month, day, year]) => dateOf(year, indexIn(MONTHS, month), day)],
    [`(\\d\\d?) ${anyOf(MONTHS)}${YEAR}`, ([, day, month, year]) => dateOf(year, indexIn(MONTHS, month), day)],
    [`${anyOf(MONTHS)} (\\d\\d?)\\b${YEAR}`, ([, month, day, year]) => dateOf(year, indexIn(MONTHS, month), day)],
    [
      "(\\d\\d?)(?::(\\d\\d)(?::(\\d\\d(?:\\.\\d+)?))?|(?= ?[ap]m\\b)) ?(?:([ap]m)\\b|([+-] ?\\d\\d?:?(?:\\d\\d)?))?",
      timeOf,
    ],
    [`(?:(last|this|next) |([+-])? ?(\\d+) ?)?${UNIT}( ago)?`, shiftOf],
    [
      `(?:(last|this|next) )?${anyOf(WEEKDAYS)}`,
      ([, word = "this", day]) => ({ weekday: { day: indexIn(WEEKDAYS, day), count: COUNTS[word] ?? 0 } }),
    ],
    [
      `(${Object.keys(ZONES).join("|")})\\b([+-]\\d\\d?(?::?\\d\\d)?\\b(?! ?${UNIT}))?`,
      ([, name = "", offset = ""]) => ({ zone: fixedZone((ZONES[name] ?? 0) * 3_600_000 + offsetOf(offset)) }),
    ],
    ["(\\d{4})\\b", ([, year]) => ({ year: Number(year) })],
    ["\\([^()]*\\)", () => ({})],
    [
      "(tomorrow|yesterday|today|now)\\b",
      ([, word]) => ({ days: Number(word === "tomorrow") - Number(word === "yesterday") }),
    ],
  ] satisfies [string, (found: (string | undefined)[]) => Partial<Reading>][]
).map(([source, read]) => ({ pattern: new RegExp(source, "iy"), read }));

function readingOf(text: string): Reading {
  const scanner = new Scanner(
    text
      .toLowerCase()
      .replace(/\s+/g, " ")
      .replace(/\bsept\b/, "sep"),
  );
  const reading: Reading = { months: 0, days: 0, ms: 0 };
  while (scanner.match(/[ ,]*/y) && !scanner.isDone) {
    const item = ITEMS.values()
      .map(({ pattern, read }): Partial<Reading> | null => {
        const found = scanner.match(pattern);
        return found && read(found);
      })
      .find(Boolean);
    const followsDateAndTime = reading.date && reading.date[0] === undefined && reading.time !== undefined;
    if (!item || (item.year !== undefined && !followsDateAndTime))
      throw new Unsupported(`the date '${text}'`, "Write it like '2027-03-05 14:30', '+5 days' or 'next monday'.");
    const { months = 0, days = 0, ms = 0, ...fixed } = item;
    if (Object.keys(fixed).some((key) => key in reading)) throw new ToolError(`invalid date '${text}'`);
    Object.assign(reading, fixed, { months: reading.months + months, days: reading.days + days, ms: reading.ms + ms });
  }
  return reading;
}

function timeFrom(text: string, now: number, home: Zone): number {
  if (/^@-?\d+(\.\d+)?$/.test(text)) return Math.round(Number(text.slice(1)) * 1000);
  const { date, year, time, zone = home, weekday, months, days, ms } = readingOf(text);
  const day = new Date(now + home.offsetAt(now));
  const sinceMidnight = time ?? (date || weekday || !text.trim() ? 0 : day.getTime() % DAY);
  if (date) day.setUTCFullYear(date[0] ?? year ?? day.getUTCFullYear(), date[1], date[2]);
  if (date && (day.getUTCMonth() !== date[1] || day.getUTCDate() !== date[2])) return Number.NaN;
  const ahead = weekday && !date ? (weekday.day - day.getUTCDay() + 7) % 7 : 0;
  const weeks = weekday && !date ? weekday.count - Number(weekday.count > 0 && ahead > 0) : 0;
  const wall =
    Date.UTC(day.getUTCFullYear(), day.getUTCMonth() + months, day.getUTCDate() + ahead + 7 * weeks + days) +
    sinceMidnight;
  return Number.isNaN(wall) ? wall : wall - zone.offsetAt(wall - zone.offsetAt(wall)) + ms;
}

/** Reads a date as `date -d` does, and gives epoch milliseconds. */
export function parseDate(text: string, now: number, zone = UTC): number {
  const time = text.length > 200 ? Number.NaN : timeFrom(text, now, zone);
  if (Number.isNaN(new Date(time).getTime())) throw new ToolError(`invalid date '${text}'`);
  return time;
}
