// What the model is shown in place of the personal values of a live app's visitors.
import { sha256Hex } from "../../lib/digest.ts";
import { counted } from "../../lib/words.ts";
import type { StoredLogEntry } from "../../protocol/data.ts";
import type { Row } from "../../protocol/database.ts";
import {
  isAboutBusiness,
  isAboutPeople,
  isNeutral,
  isSensitive,
  type Meaning,
  meaningOf,
  meaningsIn,
} from "./personal.ts";

const USER_ID = /\b(?:guest:|google:usr_)[\w.-]+/g;
const EMAIL = /[\p{L}\p{N}._%+-]{1,64}(?:@|%40)[\p{L}\p{N}-]{1,63}(?:\.[\p{L}\p{N}-]{1,63})*\.\p{L}{2,}/gu;
/** 9 to 16 digits, as a phone or a card has. A date, a time in milliseconds or part of an id is none. */
const LONG_NUMBER = /(?<![\w:.-])(?!\d{4}-\d\d-\d\d|1\d{12}\b)\+?\(?\d(?:[ .()-]{0,2}\d){8,15}(?![\w:-])/g;
/** What is kept of a field whose name says that it is a state, a time or an id. */
const PLAIN_VALUE = /^[\w:.+-]{1,40}$/;

export const MASK_NOTE = "Personal values are masked. The person sees them whole in the Data and Logs tabs.";

/** The same user always gets the same mask, so that their rows can be told from others'. */
const maskText = (text: string): string =>
  text
    .replace(EMAIL, "[email]")
    .replace(LONG_NUMBER, "[number]")
    .replace(USER_ID, (id) => `[user ${sha256Hex(id).slice(0, 6)}]`);

const isPersonal = (meaning: Meaning) => isSensitive(meaning) || meaning === "name" || meaning === "message";

/** That a value is empty, and its length, are often what a bug turns on. */
function maskOf(value: string | number, meaning: Meaning): string {
  const label = ["email", "phone", "address", "name"].includes(meaning) ? meaning : "hidden";
  return value === "" ? "" : `[${label}, ${counted(String(value).length, "character")}]`;
}

/** Every value in a row, however deep, with the name of the field or the member that holds it. */
function leavesOf(name: string, value: unknown): [name: string, value: unknown][] {
  if (typeof value !== "object" || value === null) return [[name, value]];
  const inside = Object.entries(value).flatMap(([key, inner]) => leavesOf(Array.isArray(value) ? name : key, inner));
  return [[name, undefined], ...inside];
}

/** In a row that is someone's or about someone, no text is shown but states, times and ids. */
export function maskRow(table: string, row: Row): Row {
  const leaves = Object.entries(row).flatMap(([name, value]) => leavesOf(name, value));
  const values = leaves.map(([, value]) => value);
  const meanings = meaningsIn(table, [...new Set(leaves.map(([name]) => name))]);
  const namesUser = (value: unknown) => String(value).match(USER_ID)?.[0] === value && value !== undefined;
  // A value tells what a field in an unknown language holds.
  const hasDetails =
    [...meanings.values()].some((meaning) => meaning === "name" || isSensitive(meaning)) ||
    values.some((value) => typeof value === "string" && /^\[(?:email|number)\]$/.test(maskText(value)));
  const isOfPerson = values.some(namesUser) || isAboutPeople(table) || (!isAboutBusiness(table) && hasDetails);
  function masked(value: unknown, meaning: Meaning): unknown {
    if (Array.isArray(value)) return value.map((item) => masked(item, meaning));
    // All that stands in an address is part of it.
    if (typeof value === "object" && value !== null) return members(value, isPersonal(meaning) ? meaning : undefined);
    if (typeof value === "number") return isSensitive(meaning) ? maskOf(value, meaning) : value;
    if (typeof value !== "string") return value;
    // `from` may be a day or a sender.
    const isAsNamed = PLAIN_VALUE.test(value) && (meaning !== "time" || /\d/.test(value));
    const isPlain = namesUser(value) || (isNeutral(meaning) && isAsNamed);
    return isPersonal(meaning) || (isOfPerson && !isPlain) ? maskOf(value, meaning) : maskText(value);
  }
  const members = (object: object, outer?: Meaning) =>
    Object.fromEntries(
      Object.entries(object).map(([name, value]) => [name, masked(value, outer ?? meanings.get(name) ?? "other")]),
    );
  return { ...row, ...members(row), id: row.id };
}

/** A member as JSON or `console.log` writes it. */
const MEMBER = /(?<![\w])(["']?(\w{1,40})["']?: ?)("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')/g;

/** Apps log rows and arguments. A name in the middle of a sentence cannot be told from other words. */
export function maskLogText(text: string): string {
  const masked = text.replace(MEMBER, (whole, start: string, key: string, quoted: string) => {
    const meaning = key === "name" ? key : meaningOf(key);
    return isPersonal(meaning) ? `${start}"${maskOf(quoted.slice(1, -1), meaning)}"` : whole;
  });
  return maskText(masked);
}

export const maskLogEntry = (entry: StoredLogEntry): StoredLogEntry => ({
  ...entry,
  message: maskLogText(entry.message),
  data: entry.data && maskLogText(entry.data),
});
