import { lintCapsule } from "../../compiler/lint.ts";
import type { TypeCheck } from "../../compiler/type-check.ts";
import type { SourceTree } from "../../protocol/capsule.ts";
import { sha256Hex } from "../../protocol/digest.ts";
import { counted } from "../../protocol/words.ts";
import { storedValue } from "../../storage/values.ts";
import { projectCommand, type Report } from "../command.ts";
import { diagnosticLines } from "../format.ts";
import type { Project } from "../project.ts";

/** A restart can cut a check short by chance, so the same files are given a second try. */
const MAX_UNFINISHED_CHECKS = 2;

const unfinished = storedValue<{ files: string; tries: number }>("unfinished_type_check");

/** The checker runs outside the sandbox, and a few lines can exhaust the isolate. This keeps that from repeating. */
function guardedTypeCheck({ id, sql, flush }: Project): TypeCheck {
  return async (input) => {
    const files = sha256Hex(JSON.stringify([...input.files].map(([path, { version }]) => [path, version])));
    const last = await unfinished.get(sql);
    const tries = last?.files === files ? last.tries : 0;
    if (tries >= MAX_UNFINISHED_CHECKS) {
      const message =
        "These files crashed the type checker, so it waits for a change. Simplify very large or recursive types";
      return [{ path: input.roots[0] ?? "", line: 1, column: 1, severity: "error", code: "checker", message }];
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
  const diagnostics = await lintCapsule(source, await project.profile(), guardedTypeCheck(project));
  const errors = diagnostics.filter(({ severity }) => severity === "error");
  const warnings = diagnostics.filter(({ severity }) => severity === "warning");
  const summary =
    diagnostics.length > 0
      ? `${counted(errors.length, "error")}, ${counted(warnings.length, "warning")}.`
      : "No problems found.";
  return {
    ok: errors.length === 0,
    text: [...diagnosticLines([...errors, ...warnings]), summary].join("\n"),
    data: { diagnostics },
  };
}

export const lintCommand = projectCommand({
  name: "lint",
  usage: "",
  help: "Checks syntax, imports and strict types in the server, the client and the tests.\nLakebed's deploy rules are errors when the project's target is Lakebed, and warnings otherwise.\nWhere the app is shown in a frame, it warns of what cannot work there.",
  flags: {},
  maxArguments: 0,
  run: async ({ project }) => lint(project, await project.source()),
});
