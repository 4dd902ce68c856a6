import { lintCapsule } from "../../compiler/lint.ts";
import { type TypeCheck, typesUnchecked, UNCHECKED_CODE } from "../../compiler/type-check.ts";
import { sha256Hex } from "../../lib/digest.ts";
import { counted } from "../../lib/words.ts";
import type { SourceTree } from "../../protocol/capsule.ts";
import type { Caveat } from "../../protocol/caveats.ts";
import { formatDiagnostic } from "../../protocol/diagnostics.ts";
import { storedValue } from "../../storage/values.ts";
import { projectCommand, type Report } from "../command.ts";
import { diagnosticLines } from "../format.ts";
import { demoteInherited, inheritedCaveat } from "../inherited.ts";
import type { Project } from "../project.ts";

/** A restart can cut a check short by chance, so the same files are given a second try. */
const MAX_UNFINISHED_CHECKS = 2;

/** The checker runs outside the sandbox, and a few lines can exhaust the isolate. This keeps that from repeating. */
function guardedTypeCheck({ id, sql, flush }: Project, recordName: string): TypeCheck {
  const unfinished = storedValue<{ files: string; tries: number }>(recordName);
  return async (input) => {
    const files = sha256Hex(JSON.stringify([...input.files].map(([path, { version }]) => [path, version])));
    const last = await unfinished.get(sql);
    const tries = last?.files === files ? last.tries : 0;
    if (tries >= MAX_UNFINISHED_CHECKS) {
      const message =
        "These files crashed the type checker, so it waits for a change. Simplify very large or recursive types";
      return typesUnchecked(input, message);
    }
    const { typeCheckFor } = await import("../../compiler/typescript.ts");
    await unfinished.set(sql, { files, tries: tries + 1 });
    await flush();
    const found = await typeCheckFor(id)(input);
    await unfinished.delete(sql);
    return found;
  };
}

export async function lint(project: Project, source: SourceTree): Promise<Report> {
  const profile = await project.profile(source);
  const found = await lintCapsule(source, profile, guardedTypeCheck(project, "unfinished_type_check"));
  const { rest, inherited } = await demoteInherited(project, source, found, (first) =>
    lintCapsule(first, profile, guardedTypeCheck(project, "unfinished_first_type_check")),
  );
  const errors = rest.filter(({ severity }) => severity === "error");
  const warnings = [...rest.filter(({ severity }) => severity === "warning"), ...inherited];
  const unchecked = rest.filter(({ code }) => code === UNCHECKED_CODE).map(({ message }) => message);
  const caveats = unchecked.map((why): Caveat => ({ kind: "unchecked", warning: `Types are unchecked. ${why}.` }));
  if (inherited.length > 0) {
    const problems = inherited.map((old) => formatDiagnostic({ ...old, severity: "error" }));
    caveats.push(inheritedCaveat("its types and imports", problems));
  }
  const summary = [
    found.length > 0
      ? `${counted(errors.length, "error")}, ${counted(warnings.length, "warning")}.`
      : "No problems found.",
    ...(inherited.length > 0 ? [`The project came with ${inherited.length} of them.`] : []),
    ...(unchecked.length > 0 ? ["Types are unchecked."] : []),
  ];
  return {
    ok: errors.length === 0,
    text: [...diagnosticLines([...errors, ...warnings]), summary.join(" ")].join("\n"),
    data: { diagnostics: [...rest, ...inherited], unchecked },
    caveats,
  };
}

export const lintCommand = projectCommand({
  name: "lint",
  usage: "",
  help: "Checks syntax, imports and strict types in the server, the client and the tests.\nIt names each global that the server lacks, and in a capsule/* app each fetch outside an action.\nLakebed's source rules apply when the project's target is Lakebed.\nWhere the app is shown in a frame, it warns of what cannot work there.\nErrors that the project came with, as in an import, are warnings.",
  flags: {},
  maxArguments: 0,
  run: async ({ project }) => lint(project, await project.source()),
});
