import { type Diagnostic, formatDiagnostic } from "../protocol/diagnostics.ts";
import type { Report } from "./command.ts";

/** One thing that is wrong. Its `identity` stays the same when other edits move it to another line. */
export interface Finding {
  check: string;
  identity: string;
  text: string;
}

/** What the commands' reports hold about failures. */
interface Failures {
  diagnostics?: Diagnostic[];
  tests?: { file: string; name: string; status: string; message?: string }[];
  errors?: string[];
}

export const withoutPositions = (text: string): string => text.replace(/:\d+:\d+/g, "");

export function findingsIn(check: string, report: Report): Finding[] {
  if (report.ok) return [];
  const { diagnostics = [], tests = [], errors = [] }: Failures = report.data;
  const finding = (text: string, name = withoutPositions(text)) => ({ check, identity: `${check} ${name}`, text });
  const findings = [
    ...diagnostics.filter(({ severity }) => severity === "error").map((found) => finding(formatDiagnostic(found))),
    // A test is known by its name, since its message may hold an id or a time.
    ...tests
      .filter(({ status }) => status === "failed")
      .map(({ file, name, message }) =>
        name ? finding(`${file} > ${name}\n${message}`, `${file} > ${name}`) : finding(`${file}\n${message}`),
      ),
    ...errors.map((error) => finding(error)),
  ];
  return findings.length > 0 ? findings : [finding(report.text)];
}

/** Splits off what was there before, by each identity in turn. Each earlier item excuses only one like it. */
export function splitOffOld<Item>(
  items: Item[],
  earlier: Item[],
  identities: ((item: Item) => string)[],
): { fresh: Item[]; old: Item[] } {
  const old = new Set<Item>();
  let unused = earlier;
  for (const identityOf of identities) {
    const excuses = Map.groupBy(unused, identityOf);
    for (const item of items) if (!old.has(item) && excuses.get(identityOf(item))?.shift()) old.add(item);
    unused = [...excuses.values()].flat();
  }
  return { fresh: items.filter((item) => !old.has(item)), old: items.filter((item) => old.has(item)) };
}

export const splitFindings = (findings: Finding[], earlier: Finding[]) =>
  splitOffOld(findings, earlier, [({ identity }) => identity]);
