import { Unsupported } from "../errors.ts";
import { DAY, UTC } from "./zone.ts";

export const WEEKDAYS = "Sunday Monday Tuesday Wednesday Thursday Friday Saturday".split(" ");
export const MONTHS = "January February March April May June July August September October November December".split(
  " ",
);

const SHORT_FOR: Record<string, string> = {
  F: "%Y-%m-%d",
  T: "%H:%M:%S",
  X: "%H:%M:%S",
  R: "%H:%M",
  D: "%m/%d/%y",
  x: "%m/%d/%y",
  r: "%I:%M:%S %p",
  c: "%a %b %e %T %Y",
  h: "%b",
};

const dayOfYear = (date: Date) => Math.floor((date.getTime() - Date.UTC(date.getUTCFullYear())) / DAY);

export function strftime(format: string, time: number, zone = UTC): string {
  const offset = zone.offsetAt(time);
  const date = new Date(time + offset);
  const [year, month, weekday, hour] = [
    date.getUTCFullYear(),
    date.getUTCMonth(),
    date.getUTCDay(),
    date.getUTCHours(),
  ];
  const sinceMonday = (weekday + 6) % 7;
  const thursday = new Date(date.getTime() + (3 - sinceMonday) * DAY);
  const numbers: Record<string, [value: number, width: number, padding?: string]> = {
    Y: [year, 4],
    C: [Math.floor(year / 100), 2],
    y: [year % 100, 2],
    m: [month + 1, 2],
    q: [Math.floor(month / 3) + 1, 1],
    d: [date.getUTCDate(), 2],
    e: [date.getUTCDate(), 2, " "],
    j: [dayOfYear(date) + 1, 3],
    H: [hour, 2],
    k: [hour, 2, " "],
    I: [hour % 12 || 12, 2],
    l: [hour % 12 || 12, 2, " "],
    M: [date.getUTCMinutes(), 2],
    S: [date.getUTCSeconds(), 2],
    s: [Math.floor(time / 1000), 1],
    u: [sinceMonday + 1, 1],
    w: [weekday, 1],
    U: [Math.floor((dayOfYear(date) + 7 - weekday) / 7), 2],
    W: [Math.floor((dayOfYear(date) + 7 - sinceMonday) / 7), 2],
    V: [Math.floor(dayOfYear(thursday) / 7) + 1, 2],
    g: [thursday.getUTCFullYear() % 100, 2],
    G: [thursday.getUTCFullYear(), 4],
  };
  const fromUtc = `${offset < 0 ? "-" : "+"}${new Date(Math.abs(offset)).toISOString().slice(11, 16)}`;
  const texts: Record<string, string | undefined> = {
    A: WEEKDAYS[weekday],
    a: WEEKDAYS[weekday]?.slice(0, 3),
    B: MONTHS[month],
    b: MONTHS[month]?.slice(0, 3),
    p: hour < 12 ? "AM" : "PM",
    P: hour < 12 ? "am" : "pm",
    z: fromUtc.replace(":", ""),
    ":z": fromUtc,
    Z: format.includes("Z") ? zone.nameAt(time) : "",
    n: "\n",
    t: "\t",
    "%": "%",
  };
  return format.replace(
    /%([-_0^]*)(\d{0,2})(?:[EO](?=[a-zA-Z]))?(:z|.)/g,
    (all, flags: string, width: string, letter: string) => {
      if (letter === "N")
        return `${date.getUTCMilliseconds()}`
          .padStart(3, "0")
          .padEnd(9, "0")
          .slice(0, Number(width || 9));
      const [value, digits = 0, padding = "0"] = numbers[letter] ?? [];
      const filler = flags.includes("-") ? "" : flags.includes("_") ? " " : flags.includes("0") ? "0" : padding;
      if (value !== undefined) return `${value}`.padStart(Number(width || digits), filler);
      const text = SHORT_FOR[letter] ? strftime(SHORT_FOR[letter], time, zone) : texts[letter];
      if (text === undefined && /^%[a-z]$/i.test(all)) return all;
      if (text === undefined) throw new Unsupported(`the format ${all}`);
      return (flags.includes("^") ? text.toUpperCase() : text).padStart(Number(width));
    },
  );
}
