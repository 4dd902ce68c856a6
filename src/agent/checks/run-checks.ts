import type { SourceTree } from "../../protocol/capsule.ts";
import type { CheckResult } from "../../protocol/chat.ts";
import { type Diagnostic, formatDiagnostic } from "../../protocol/diagnostics.ts";
import { messageOf } from "../../protocol/errors.ts";
import { redact } from "../../protocol/redact.ts";
import { clip } from "../../protocol/words.ts";
import { type Report, reportOf } from "../../shell/command.ts";
import { build, reportBuild } from "../../shell/commands/build.ts";
import { lint } from "../../shell/commands/lint.ts";
import { tests } from "../../shell/commands/tests.ts";
import { openFirstPage } from "../../shell/first-page.ts";
import type { Project } from "../../shell/project.ts";
import { verifyBuild } from "../../shell/verify-build.ts";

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
  tests?: { file: string; name: string; status: string; message?: string }[];
  errors?: string[];
}

export const withoutPositions = (text: string): string => text.replace(/:\d+:\d+/g, "");

function findingsIn(check: string, report: Report): Finding[] {
  const { diagnostics = [], tests = [], errors = [] }: Failures = report.data;
  const finding = (text: string, name = withoutPositions(text)) => ({ check, identity: `${check} ${name}`, text });
  const findings = [
    ...diagnostics.filter(({ severity }) => severity === "error").map((found) => finding(formatDiagnostic(found))),
    // A test is known by its name, since its message may hold an id or a time.
    ...tests
      .filter(({ status }) => status === "failed")
      .map(({ file, name, message }) => finding(`${file}${name && ` > ${name}`}\n${message}`, `${file} > ${name}`)),
    ...errors.map((error) => finding(error)),
  ];
  return findings.length > 0 ? findings : [finding(report.text)];
}

/** Runs build, lint and tests on these files, and renders the app. The build refreshes Preview only if asked to. */
export async function runChecks(
  project: Project,
  source: SourceTree,
  { refreshPreview }: { refreshPreview: boolean },
  signal: AbortSignal,
): Promise<Checked> {
  const checked: Checked = { results: [], findings: [] };
  async function check(name: string, command: () => Promise<Report>): Promise<boolean> {
    signal.throwIfAborted();
    const report = await reportOf(project, command).catch(
      (error): Report => ({ ok: false, text: messageOf(error), data: {} }),
    );
    signal.throwIfAborted();
    checked.results.push({ name, ok: report.ok, output: redact(clip(report.text, MAX_OUTPUT_CHARACTERS)) });
    if (!report.ok) checked.findings.push(...findingsIn(name, report));
    return report.ok;
  }

  await project.inTurn(async () => {
    const builds = await check("build", async () =>
      refreshPreview && source === (await project.source())
        ? build(project, signal)
        : reportBuild(await verifyBuild(project, source, signal), ""),
    );
    await check("lint", () => lint(project, source));
    // These two would only repeat the build's errors.
    if (!builds) return;
    await check("tests", () => tests(project, source, "", signal));
    await check("browse", () => openFirstPage(project, source, signal));
  });
  return checked;
}
