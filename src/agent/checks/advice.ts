import type { Candidate } from "../../operations/candidate.ts";
import { lint } from "../../operations/lint.ts";
import { problem, splitProblems } from "../../operations/problems.ts";
import { perform } from "../../operations/report.ts";
import { type Diagnostic, formatDiagnostic } from "../../protocol/diagnostics.ts";

/** lint's warnings of code that does nothing, or fails when it is reached. */
const CODES: Diagnostic["code"][] = ["preact", "tailwind", "database"];

async function warningsIn(candidate: Candidate) {
  const { project, signal } = candidate;
  const { data } = await project.inTurn(() => perform(project, signal, () => lint(candidate)));
  return data.diagnostics
    .filter(({ severity, code }) => severity === "warning" && CODES.includes(code))
    .map((found) => problem(formatDiagnostic(found)));
}

/** Those that a run has added. They fail no check, since they are new to apps that were released. */
export async function newWarnings(after: Candidate, before: Candidate | undefined): Promise<string[]> {
  const now = await warningsIn(after);
  const earlier = now.length > 0 && before ? await warningsIn(before) : [];
  return splitProblems(now, earlier).fresh.map(({ text }) => text);
}
