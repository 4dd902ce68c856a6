import { type Exposure, findExposures } from "../checks/privacy.ts";
import { withScratch } from "../checks/scratch.ts";
import { clip } from "../lib/words.ts";
import { ApiError } from "../protocol/errors.ts";
import type { Candidate } from "./candidate.ts";
import { firstOf } from "./format.ts";
import { type Passed, refusalOf } from "./report.ts";

function warningOf({ query, table, owned, fields, readers }: Exposure): string {
  const rows = owned ? `one user's rows of ${table}` : `rows of ${table}`;
  return clip(
    `Privacy: the query ${query} shows ${rows} to ${readers.join(" and to ")}. Strangers can read: ${fields.join(", ")}.`,
    1000,
  );
}

/** What strangers can read. Some apps share on purpose, so this never fails. */
export async function privacy(candidate: Candidate): Promise<Passed<{ exposures: Exposure[]; warnings: string[] }>> {
  const { loaded } = await candidate.load();
  if (!loaded) throw new ApiError("refused", "the capsule does not load. Run build to see why");
  const { code, manifest } = loaded;
  const { exposures, complete } = await withScratch(candidate.project.sql, code, manifest, ({ capsule }) =>
    findExposures(capsule),
  );
  const warnings = firstOf(exposures.toSorted((a, b) => Number(b.owned) - Number(a.owned)).map(warningOf), 20);
  if (!complete) warnings.push("Privacy: not every query could be checked.");
  const text = warnings.join("\n") || "No query showed the rows to a stranger.";
  return { ok: true, text, data: { exposures, warnings } };
}

/** For a run's result and for a deploy. */
export const privacyWarnings = (candidate: Candidate): Promise<string[]> =>
  privacy(candidate).then(
    ({ data }) => data.warnings,
    (error) => [clip(`Privacy: not checked: ${refusalOf(error).message}`, 1000)],
  );
