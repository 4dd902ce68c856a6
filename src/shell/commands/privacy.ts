import { type Exposure, findExposures } from "../../checks/privacy.ts";
import { withScratch } from "../../checks/scratch.ts";
import { clip } from "../../lib/words.ts";
import type { SourceTree } from "../../protocol/capsule.ts";
import { messageOf } from "../../protocol/errors.ts";
import { projectCommand } from "../command.ts";
import { firstOf } from "../format.ts";
import type { Project } from "../project.ts";
import { loadCapsule } from "../verify-build.ts";

function warningOf({ query, table, owned, fields, readers }: Exposure): string {
  const rows = owned ? `one user's rows of ${table}` : `rows of ${table}`;
  return clip(
    `Privacy: the query ${query} shows ${rows} to ${readers.join(" and to ")}. Strangers can read: ${fields.join(", ")}.`,
    1000,
  );
}

async function check(project: Project, source: SourceTree, signal?: AbortSignal) {
  const { loaded } = await loadCapsule(project, source, signal);
  if (!loaded) throw new Error("the capsule does not load. Run build to see why");
  const { code, manifest } = loaded;
  const { exposures, complete } = await withScratch(project.sql, code, manifest, ({ capsule }) =>
    findExposures(capsule),
  );
  const warnings = firstOf(exposures.toSorted((a, b) => Number(b.owned) - Number(a.owned)).map(warningOf), 20);
  return { exposures, warnings: complete ? warnings : [...warnings, "Privacy: not every query could be checked."] };
}

/** For a run's result and for a deploy. Some apps share on purpose, so this never fails either. */
export function privacyWarnings(project: Project, source: SourceTree, signal?: AbortSignal): Promise<string[]> {
  return check(project, source, signal).then(
    ({ warnings }) => warnings,
    (error) => [clip(`Privacy: not checked: ${messageOf(error)}`, 1000)],
  );
}

export const privacyCommand = projectCommand({
  name: "privacy",
  usage: "",
  help: "Writes rows as one user on scratch data, then calls the queries as another user and as nobody.\nIt lists what they could read. That is a warning, since some apps share on purpose.",
  flags: {},
  maxArguments: 0,
  async run({ project, signal }) {
    const data = await check(project, await project.source(), signal);
    return { ok: true, text: data.warnings.join("\n") || "No query showed the rows to a stranger.", data };
  },
});
