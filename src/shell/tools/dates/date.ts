import { clock } from "../../../lib/clock.ts";
import { ToolError, Unsupported } from "../errors.ts";
import type { Flags } from "../flags.ts";
import { tool } from "../tool.ts";
import { strftime } from "./format.ts";
import { parseDate } from "./parse.ts";
import { zoneOf } from "./zone.ts";

const CLOCKS = { date: "", hours: "%H", minutes: "%H:%M", seconds: "%T", ns: "%T,%N" };

function formatOf(flags: Flags): string {
  const [given, extra] = flags.operands;
  if (extra !== undefined) throw new ToolError(`extra operand '${extra}'`);
  if (given?.startsWith("+")) return given.slice(1);
  if (given !== undefined) throw new Unsupported("setting the time", "A format starts with +, and a date follows -d.");
  const precision = flags.value("I", "rfc-3339");
  if (precision === undefined) return flags.has("R") ? "%a, %d %b %Y %T %z" : "%a %b %e %T %Z %Y";
  const [, time] = Object.entries(CLOCKS).find(([name]) => name.startsWith(precision)) ?? [];
  if (time === undefined) throw new ToolError(`invalid argument '${precision}'`);
  return time === "" ? "%F" : flags.has("I") ? `%FT${time}%:z` : `%F ${time.replace(",", ".")}%:z`;
}

export const date = tool({
  name: "date",
  flags: "d,date= r,reference= u,utc,universal I,iso-8601=? R,rfc-email,rfc-2822 rfc-3339=",
  approximates: /^TZ=[A-Za-z_/]+$/,
  async run(run) {
    const { flags } = run;
    const zone = zoneOf(flags.has("u") ? "" : run.context.env.get("TZ"));
    const [text, file] = [flags.value("d"), flags.value("r")];
    const now = file === undefined ? clock.now() : (await run.stat(file))?.mtime.getTime();
    if (now === undefined) throw new ToolError(`${file}: No such file or directory`);
    run.print(`${strftime(formatOf(flags), text === undefined ? now : parseDate(text, now, zone), zone)}\n`);
  },
});
