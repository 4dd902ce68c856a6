import { MASK_NOTE, maskLogEntry } from "../../checks/privacy/masks.ts";
import type { Project } from "../../operations/project.ts";
import type { LogsApi } from "../../protocol/app-host.ts";
import { ApiError } from "../../protocol/errors.ts";
import { noLiveApp } from "../../protocol/hosting.ts";
import type { TablesApi } from "../../protocol/tables-api.ts";
import { projectCommand } from "../command.ts";

export async function hostOf(project: Project, live: boolean | undefined): Promise<LogsApi & TablesApi> {
  if (live && !(await project.slug())) throw noLiveApp();
  return live ? project.objects.live() : project.objects.preview();
}

/** What the model reads goes to its provider, and a live app's visitors have not agreed to that. */
export const isMasked = ({ actor }: Project, live: boolean | undefined): boolean => Boolean(live) && actor !== "person";

export function limitOf(given: number | undefined, fallback: number): number {
  const limit = given ?? fallback;
  if (Number.isInteger(limit) && limit >= 1 && limit <= 1000) return limit;
  throw new ApiError("bad_request", "--limit takes a number from 1 to 1000");
}

export const logsCommand = projectCommand({
  name: "logs",
  usage: "[--live] [--limit N]",
  help: "Prints the newest entries of Preview's log, from its server and its pages.\n  --live     The live app's server log. Personal values are masked for the agent\n  --limit N  How many (default 50)",
  flags: { "--live": Boolean, "--limit": Number },
  maxArguments: 0,
  async run({ project, args }) {
    const stored = await (await hostOf(project, args["--live"])).logs(0, limitOf(args["--limit"], 50));
    const masks = isMasked(project, args["--live"]);
    const entries = masks ? stored.map(maskLogEntry) : stored;
    const lines = entries.map(
      ({ at, side, level, message, data }) => `${at} ${side} [${level}] ${message}${data ? ` ${data}` : ""}`,
    );
    if (masks && lines.length > 0) lines.push(MASK_NOTE);
    return { ok: true, text: lines.join("\n") || "The log is empty.", data: { entries } };
  },
});
