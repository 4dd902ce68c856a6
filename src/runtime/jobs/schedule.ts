import { Cron } from "croner";
import { clock } from "../../lib/clock.ts";
import { messageOf } from "../../protocol/errors.ts";
import type { CronSpec } from "../../protocol/jobs.ts";
import { type Manifest, ManifestError } from "../../protocol/manifest.ts";

const MAX_CRONS = 100;

/** A cron's first time after `after`, if it has one. */
export function nextTimeOf({ schedule, timeZone = "UTC" }: CronSpec, after: number): number | undefined {
  return new Cron(schedule, { timezone: timeZone, mode: "5-part" }).nextRun(new Date(after))?.getTime();
}

function flawOf(spec: CronSpec): string | undefined {
  try {
    new Intl.DateTimeFormat("en", { timeZone: spec.timeZone });
  } catch {
    return `"${spec.timeZone}" is no time zone. Use an IANA name, such as "Europe/Lisbon"`;
  }
  const form =
    'A schedule has five fields, as in "30 18 * * 1-5": minute, hour, day of the month, month and day of the week';
  // The library would take a date and time as a schedule that runs once.
  if (spec.schedule.includes(":")) return form;
  try {
    return nextTimeOf(spec, clock.now()) === undefined ? `The schedule "${spec.schedule}" never comes` : undefined;
  } catch (error) {
    return `${messageOf(error).replace(/^CronPattern: |\.$/g, "")}. ${form}`;
  }
}

export function checkSchedules({ crons = {} }: Manifest): void {
  if (Object.keys(crons).length > MAX_CRONS)
    throw new ManifestError([{ path: ["crons"], message: `A capsule has at most ${MAX_CRONS}` }]);
  const flaws = Object.entries(crons).flatMap(([name, spec]) => {
    const message = flawOf(spec);
    return message ? { path: ["crons", name], message } : [];
  });
  if (flaws.length > 0) throw new ManifestError(flaws);
}
