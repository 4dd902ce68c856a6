import type { SourceTree } from "../../protocol/capsule.ts";
import type { CheckResult } from "../../protocol/chat.ts";
import { type Diagnostic, formatDiagnostic } from "../../protocol/diagnostics.ts";
import { messageOf } from "../../protocol/errors.ts";
import { redact } from "../../protocol/redact.ts";
import type { Report } from "../../shell/command.ts";
import { build, reportBuild } from "../../shell/commands/build.ts";
import { lint } from "../../shell/commands/lint.ts";
import type { Project } from "../../shell/project.ts";
import { verifyBuild } from "../../shell/verify-build.ts";
import { clip } from "../clip.ts";

const MAX_OUTPUT_CHARACTERS = 8000;

/** One thing that is wrong. Its `identity` stays the same when other edits move it to another line. */
export interface Finding {
  check: string;
  identity: string;
  text: string;
}

export interface Checked {
  results: CheckResult[];
  findings: Finding[];
}

/** What the commands' reports hold about failures. */
interface Failures {
  diagnostics?: Diagnostic[];
}

function failuresIn({ text, data }: Report): string[] {
  const { diagnostics = [] }: Failures = data;
  const failures = diagnostics.filter(({ severity }) => severity === "error").map(formatDiagnostic);
  return failures.length > 0 ? failures : [text];
}

/** Runs build, lint and tests, and renders the app. Given `earlier` files, it checks those and leaves Preview alone. */
export async function runChecks(project: Project, signal: AbortSignal, earlier?: SourceTree): Promise<Checked> {
  const checked: Checked = { results: [], findings: [] };
  async function check(name: string, command: () => Promise<Report>): Promise<boolean> {
    signal.throwIfAborted();
    const report = await command().catch((error): Report => ({ ok: false, text: messageOf(error), data: {} }));
    signal.throwIfAborted();
    checked.results.push({ name, ok: report.ok, output: redact(clip(report.text, MAX_OUTPUT_CHARACTERS)) });
    for (const text of report.ok ? [] : failuresIn(report)) {
      checked.findings.push({ check: name, identity: `${name} ${text.replace(/:\d+:\d+/g, "")}`, text });
    }
    return report.ok;
  }

  await project.inTurn(async () => {
    const source = earlier ?? (await project.source());
    await check("build", async () =>
      earlier ? reportBuild(await verifyBuild(project, earlier, signal), "") : build(project, signal),
    );
    await check("lint", async () => lint(project, source, await project.target()));
  });
  return checked;
}
