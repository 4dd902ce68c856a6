import { redact } from "../../lib/redact.ts";
import { clip } from "../../lib/words.ts";
import type { SourceTree } from "../../protocol/capsule.ts";
import { type Caveat, worstCaveat } from "../../protocol/caveats.ts";
import type { CheckResult } from "../../protocol/chat.ts";
import { messageOf } from "../../protocol/errors.ts";
import { type Report, reportOf } from "../../shell/command.ts";
import { build, reportBuild } from "../../shell/commands/build.ts";
import { type Finding, findingsIn } from "../../shell/findings.ts";
import { gatesOf } from "../../shell/gates.ts";
import type { Project } from "../../shell/project.ts";
import { verifyBuild } from "../../shell/verify-build.ts";

const MAX_OUTPUT_CHARACTERS = 8000;

export interface Checked {
  results: CheckResult[];
  findings: Finding[];
  caveats: Caveat[];
}

/** Runs build, lint and tests on these files, and renders the app. The build refreshes Preview only if asked to. */
export async function runChecks(
  project: Project,
  source: SourceTree,
  { refreshPreview }: { refreshPreview: boolean },
  signal: AbortSignal,
): Promise<Checked> {
  const checked: Checked = { results: [], findings: [], caveats: [] };
  async function check(name: string, command: () => Promise<Report>): Promise<boolean> {
    signal.throwIfAborted();
    const report = await reportOf(project, command).catch(
      (error): Report => ({ ok: false, text: messageOf(error), data: {} }),
    );
    signal.throwIfAborted();
    const { ok, text, caveats = [] } = report;
    const caveat = ok ? worstCaveat(caveats) : undefined;
    const output = redact(clip(text, MAX_OUTPUT_CHARACTERS));
    // `queries` is no command, and is listed only when it has found something.
    if (name !== "queries" || output) checked.results.push({ name, ok, caveat, output });
    checked.findings.push(...findingsIn(name, report));
    checked.caveats.push(...caveats);
    return ok;
  }

  await project.inTurn(async () => {
    const builds = await check("build", async () =>
      refreshPreview && source === (await project.source())
        ? build(project, signal)
        : reportBuild(await verifyBuild(project, source, signal), ""),
    );
    const gates = gatesOf(project, source, signal);
    await check("lint", gates.lint);
    // These would only repeat the build's errors.
    if (!builds) return;
    await check("tests", gates.tests);
    await check("browse", gates.browse);
    await check("queries", gates.queries);
  });
  return checked;
}
