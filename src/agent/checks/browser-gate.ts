import { NoBrowser } from "../../checks/browser/errors.ts";
import { sha256Hex } from "../../lib/digest.ts";
import { withoutSecrets } from "../../lib/redact.ts";
import { type BrowserCheck, checkInBrowser } from "../../operations/browser-check.ts";
import type { Candidate } from "../../operations/candidate.ts";
import { excusingInherited } from "../../operations/inherited.ts";
import { type Report, refusalOf } from "../../operations/report.ts";
import type { SourceTree } from "../../protocol/capsule.ts";
import { storedValue } from "../../storage/values.ts";

/** A run's start, and what its rounds of repair left. */
const KEPT_REPORTS = 5;
const MAX_KEPT_PROBLEMS = 40;

type BrowserReport = Report<BrowserCheck>;

/**
 * Newest first. A run that changes nothing opens no browser, and must not undo what one has found. Files with no
 * `report` are owed a check, since theirs did not end.
 */
const storedReports = storedValue<{ files: string; report?: BrowserReport }[]>("browser_reports_1");

export const digestOf = ({ files }: SourceTree): string => sha256Hex(JSON.stringify([...files]));

async function remember({ project, source }: Candidate, found?: BrowserReport): Promise<void> {
  const short = !found || found.ok ? found : { ...found, problems: found.problems.slice(0, MAX_KEPT_PROBLEMS) };
  const report = short && withoutSecrets({ ...short, text: short.text.slice(0, 8000) }, await project.secrets());
  const files = digestOf(source);
  const others = (await storedReports.get(project.sql))?.filter((kept) => kept.files !== files) ?? [];
  await storedReports.set(project.sql, [{ files, report }, ...others].slice(0, KEPT_REPORTS));
}

/** What the real browser last found in these very files. It is opened only for a check that is owed. */
export async function recallBrowser(candidate: Candidate): Promise<BrowserReport | undefined> {
  const { project, source } = candidate;
  const kept = (await storedReports.get(project.sql))?.find(({ files }) => files === digestOf(source));
  return kept && (kept.report ?? askBrowser(candidate));
}

const withoutBrowser = (warnings: string[]): BrowserReport => ({
  ok: true,
  text: "",
  data: { browser: null, screenshots: [], warnings, doubts: [] },
});

/** Gives nothing where there is no browser. One that fails on the way is given a second try. */
export async function askBrowser(candidate: Candidate): Promise<BrowserReport | undefined> {
  if (!candidate.project.browser()) return undefined;
  await remember(candidate);
  let lost: string | undefined;
  for (const _ of [1, 2]) {
    try {
      const report = await excusingInherited("a real browser", checkInBrowser)(candidate);
      await remember(candidate, report);
      return report;
    } catch (error) {
      if (candidate.signal?.aborted || refusalOf(error).code !== "busy") throw error;
      if (error instanceof NoBrowser && !lost) {
        const report = withoutBrowser([error.message]);
        await remember(candidate, report);
        return report;
      }
      lost ??= refusalOf(error).message;
    }
  }
  const warning = `The app is unchecked in a real browser. ${lost}`;
  return { ...withoutBrowser([]), text: warning, caveats: [{ kind: "unchecked", warning }] };
}
