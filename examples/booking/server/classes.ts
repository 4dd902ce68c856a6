import { MAX_PLACES, MAX_TITLE_LENGTH } from "../shared/studio";
import { addDays, dateAt, timeOf } from "../shared/time";
import type { Reader, Writer } from "./schema";

const MAX_LISTED = 60;

const SAMPLES = [
  { title: "Sunrise flow", time: "07:30", minutes: 60, places: 12 },
  { title: "Slow and strong", time: "18:30", minutes: 75, places: 10 },
  { title: "First steps", time: "10:00", minutes: 45, places: 8 },
  { title: "Yin by candlelight", time: "20:00", minutes: 60, places: 2 },
];

export interface NewClass {
  title: string;
  startsAt: number;
  minutes: number;
  places: number;
}

export const classesAfter = (ctx: Reader, at: number) =>
  ctx.db.classes.withIndex("by_start", (q) => q.gt("startsAt", at)).take(MAX_LISTED);

const isBetween = (value: number, least: number, most: number) =>
  Number.isInteger(value) && value >= least && value <= most;

/** Types do not hold at run time: a caller can send anything. */
export async function addClass(ctx: Writer, { title: given, startsAt, minutes, places }: NewClass): Promise<string> {
  const title = typeof given === "string" ? given.trim() : "";
  if (!isBetween(title.length, 1, MAX_TITLE_LENGTH))
    throw new Error(`A title has 1 to ${MAX_TITLE_LENGTH} characters.`);
  if (!Number.isInteger(startsAt) || startsAt <= Date.now()) throw new Error("Choose a time in the future.");
  if (!isBetween(minutes, 5, 480)) throw new Error("A class lasts 5 to 480 minutes.");
  if (!isBetween(places, 1, MAX_PLACES)) throw new Error(`A class has 1 to ${MAX_PLACES} places.`);
  const { id } = await ctx.db.classes.insert({ title, startsAt, minutes, places });
  await ctx.jobs.add("closeWaitlist", [id], { at: startsAt });
  return id;
}

/** Two a day, for a week from tomorrow. */
export async function addSamples(ctx: Writer) {
  for (let day = 0; day < 7; day++) {
    const date = addDays(dateAt(Date.now()), day + 1);
    for (const { time, ...sample } of day % 2 === 0 ? SAMPLES.slice(0, 2) : SAMPLES.slice(2))
      await addClass(ctx, { ...sample, startsAt: timeOf(`${date}T${time}`) });
  }
}
