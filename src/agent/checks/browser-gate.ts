import { sha256Hex } from "../../lib/digest.ts";
import { withoutSecrets } from "../../lib/redact.ts";
import { type BrowserCheck, checkInBrowser } from "../../operations/browser-check.ts";
import type { Candidate } from "../../operations/candidate.ts";
import { excusingInherited } from "../../operations/inherited.ts";
import type { Report } from "../../operations/report.ts";
import type { SourceTree } from "../../protocol/capsule.ts";
import { isApiError } from "../../protocol/errors.ts";
import { storedValue } from "../../storage/values.ts";

/** A run's start, and what its rounds of repair left. */
const KEPT_REPORTS = 5;
const MAX_KEPT_PROBLEMS = 40;

/** Newest first. A run that changes nothing opens no browser, and must not undo what one has found. */
const storedReports = storedValue<{ files: string; report: Report<BrowserCheck> }[]>("browser_reports_1");

export const digestOf = ({ files }: SourceTree): string => sha256Hex(JSON.stringify([...files]));

/** What the real browser last found in these very files. */
export async function recallBrowser({ project, source }: Candidate): Promise<Report<BrowserCheck> | undefined> {
  return (await storedReports.get(project.sql))?.find(({ files }) => files === digestOf(source))?.report;
}

async function remember({ project, source }: Candidate, found: Report<BrowserCheck>): Promise<void> {
  const short = found.ok ? found : { ...found, problems: found.problems.slice(0, MAX_KEPT_PROBLEMS) };
  const report = withoutSecrets({ ...short, text: short.text.slice(0, 8000) }, await project.secrets());
  const files = digestOf(source);
  const others = (await storedReports.get(project.sql))?.filter((kept) => kept.files !== files) ?? [];
  await storedReports.set(project.sql, [{ files, report }, ...others].slice(0, KEPT_REPORTS));
}

/** Gives nothing where there is no browser, and why when there is one that cannot be used. */
export async function askBrowser(candidate: Candidate): Promise<Report<BrowserCheck> | string | undefined> {
  if (!candidate.project.browser()) return undefined;
  try {
    const report = await excusingInherited("a real browser", checkInBrowser)(candidate);
    await remember(candidate, report);
    return report;
  } catch (error) {
    if (isApiError(error) && error.code === "busy") return error.message;
    throw error;
  }
}
