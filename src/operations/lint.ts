import { lintCapsule } from "../compiler/lint.ts";
import { withTypeScript } from "../compiler/load-typescript.ts";
import { type TypeCheck, typesUnchecked, UNCHECKED_CODE } from "../compiler/type-check.ts";
import { sha256Hex } from "../lib/digest.ts";
import { counted } from "../lib/words.ts";
import type { Caveat } from "../protocol/caveats.ts";
import { formatDiagnostic } from "../protocol/diagnostics.ts";
import type { LintResult } from "../protocol/operations.ts";
import { storedValue } from "../storage/values.ts";
import type { Candidate } from "./candidate.ts";
import { diagnosticLines } from "./format.ts";
import { demoteInherited, inheritedCaveat } from "./inherited.ts";
import { problemsAmong } from "./problems.ts";
import { judged, type Report } from "./report.ts";

/** A restart can cut a check short by chance, so the same files are given a second try. */
const MAX_UNFINISHED_CHECKS = 2;

/** The checker's budget is an estimate, and grows with the source. Should it exhaust the isolate, that must not repeat. */
function guardedTypeCheck({ project, signal }: Candidate, recordName: string): TypeCheck {
  const { id, sql, flush } = project;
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
    const { typeCheckFor } = await withTypeScript(() => import("../compiler/typescript.ts"));
    await unfinished.set(sql, { files, tries: tries + 1 });
    await flush();
    return typeCheckFor(id, signal)(input).finally(() => unfinished.delete(sql));
  };
}

export async function lint(candidate: Candidate): Promise<Report<LintResult, "lint_failed">> {
  const { source } = candidate;
  const profile = await candidate.profile();
  const found = await lintCapsule(source, profile, guardedTypeCheck(candidate, "unfinished_type_check"));
  const { rest, inherited } = await demoteInherited(candidate, found, async (first) =>
    lintCapsule(first.source, await first.profile(), guardedTypeCheck(first, "unfinished_first_type_check")),
  );
  const errors = rest.filter(({ severity }) => severity === "error");
  const warnings = [...rest.filter(({ severity }) => severity === "warning"), ...inherited];
  const unchecked = rest
    .filter(({ code }) => code === UNCHECKED_CODE)
    .map(({ path, line, message }) => `${message} (${path}:${line})`);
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
  const text = [...diagnosticLines([...errors, ...warnings]), summary.join(" ")].join("\n");
  const data = { diagnostics: [...rest, ...inherited], unchecked };
  return judged({ text, data, caveats }, "lint_failed", problemsAmong(errors));
}
