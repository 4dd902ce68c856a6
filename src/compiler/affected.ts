// Which files an edit can affect. TypeScript's builder knows that too, but works it out in one step that cannot pause, and
// keeps a checker alive between edits.
import type * as ts from "typescript-isolate";
import type { Diagnostic } from "../protocol/diagnostics.ts";
import type { Checker } from "./checker.ts";
import { isOwn } from "./program.ts";

/** What is known of one file of an app. */
interface Finding {
  name: string;
  /** Its version, and the files that it refers to. */
  key: string;
  /** Or adds to a module, which can also affect files that do not refer to it. */
  declaresGlobals: boolean;
  signature?: string;
  /** Unset while the file has to be checked. */
  diagnostics?: Diagnostic[];
}

export type Findings = Map<ts.Path, Finding>;

/** An entry for each of the app's files, which keeps its `earlier` diagnostics if they still hold. */
export async function findingsAfterEdit(program: ts.Program, checker: Checker, earlier: Findings): Promise<Findings> {
  const { fileInfos, referencedMap } = await checker.references();
  const findings: Findings = new Map();
  const changed = new Map<ts.SourceFile, Finding>();
  for (const file of program.getSourceFiles().filter(isOwn)) {
    const key = [file.version, ...(referencedMap.getValues(file.path) ?? [])].join("\0");
    const known = earlier.get(file.path);
    const declaresGlobals = fileInfos.get(file.path)?.affectsGlobalScope ?? file.moduleAugmentations.length > 0;
    const finding: Finding = known?.key === key ? { ...known } : { name: file.fileName, key, declaresGlobals };
    findings.set(file.path, finding);
    if (known?.key !== key) changed.set(file, finding);
  }

  const removed = [...earlier.keys()].filter((path) => !findings.has(path));
  const reshaped = new Set<ts.Path>();
  for (const [file, finding] of changed) {
    const known = earlier.get(file.path);
    const isWorthComparing = known && !file.isDeclarationFile && referencedMap.getKeys(file.path) && !checker.isSpent;
    if (isWorthComparing && /\.tsx?$/.test(file.fileName)) finding.signature = await checker.signatureOf(file);
    // A signature names a module as the import does, so it stays the same when that file is gone.
    const hasLostFile = removed.some((path) => known?.key.includes(path));
    if (hasLostFile || finding.signature === undefined || finding.signature !== known?.signature)
      reshaped.add(file.path);
  }
  for (const path of reshaped) for (const user of referencedMap.getKeys(path) ?? []) reshaped.add(user);

  const reachesAll = [...reshaped, ...removed].some(
    (path) => findings.get(path)?.declaresGlobals || earlier.get(path)?.declaresGlobals,
  );
  const fresh = new Set(changed.values());
  for (const [path, finding] of findings) {
    if ((reachesAll || reshaped.has(path)) && !fresh.has(finding))
      Object.assign(finding, { signature: undefined, diagnostics: undefined });
  }
  return findings;
}

/** In bytes. */
export function sizeOf(findings: Findings): number {
  let bytes = 100;
  for (const { key, diagnostics = [] } of findings.values())
    bytes += diagnostics.reduce((sum, { message }) => sum + message.length + 150, key.length + 250);
  return bytes;
}
