import { simple } from "acorn-walk";
import { MODULE_PREFIX, type ModuleGraph } from "../protocol/capsule.ts";
import type { Diagnostic } from "../protocol/diagnostics.ts";
import { noSuchJobMessage } from "../protocol/jobs.ts";
import { nameOf, stringOf } from "./global-paths.ts";
import { parseCompiled } from "./scan.ts";
import { overWholeFile } from "./whole-file.ts";

const CONTEXTS = ["ctx", "tx"];

/** Each `ctx.jobs.add("name")` of a job that the capsule lacks. Types cannot find these, since jobs add one another. */
export async function unknownJobs({ modules, dialect }: ModuleGraph, names: string[]): Promise<Diagnostic[]> {
  const found: Diagnostic[] = [];
  for (const module of modules.filter(({ code }) => dialect === "capsule" && code.includes(".jobs.add("))) {
    const parsed = await overWholeFile(module.code, () => parseCompiled(module));
    if (!parsed) continue;
    simple(parsed.program, {
      CallExpression({ callee, arguments: [first] }) {
        if (callee.type !== "MemberExpression" || nameOf(callee) !== "add" || !first) return;
        const jobs = callee.object;
        if (jobs.type !== "MemberExpression" || nameOf(jobs) !== "jobs" || jobs.object.type !== "Identifier") return;
        const name = stringOf(first);
        if (!CONTEXTS.includes(jobs.object.name) || name === undefined || names.includes(name)) return;
        const path = module.name.slice(MODULE_PREFIX.length);
        found.push({
          path,
          ...parsed.placeOf(first),
          severity: "error",
          code: "job",
          message: noSuchJobMessage(name, names),
        });
      },
    });
  }
  return found;
}
