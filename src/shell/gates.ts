import { throwingQueries } from "../checks/always-throws.ts";
import type { SourceTree } from "../protocol/capsule.ts";
import type { Report } from "./command.ts";
import { lint } from "./commands/lint.ts";
import { tests } from "./commands/tests.ts";
import { openFirstPage } from "./first-page.ts";
import { excusingInherited } from "./inherited.ts";
import type { Project } from "./project.ts";
import { loadCapsule } from "./verify-build.ts";

async function checkQueries(project: Project, source: SourceTree, signal?: AbortSignal): Promise<Report> {
  const { loaded } = await loadCapsule(project, source, signal);
  const errors = loaded ? [...(await throwingQueries(loaded.code)).values()] : [];
  return { ok: errors.length === 0, text: errors.join("\n"), data: { errors } };
}

/** The checks that follow a build, after an agent's run and before a deploy. None fails for what the project came with. */
export const gatesOf = (project: Project, source: SourceTree, signal?: AbortSignal) =>
  ({
    lint: () => lint(project, source),
    tests: () => excusingInherited(project, "its tests", source, (files) => tests(project, files, "", signal)),
    browse: () =>
      excusingInherited(project, "its first page", source, (files) => openFirstPage(project, files, signal)),
    queries: () => excusingInherited(project, "its queries", source, (files) => checkQueries(project, files, signal)),
  }) satisfies Record<string, () => Promise<Report>>;
