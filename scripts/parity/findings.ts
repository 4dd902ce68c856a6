import type { Diagnostic } from "../../src/protocol/diagnostics.ts";

/** Type errors as sorted `path:line:column code` lines. Wording differs between versions, so it is left out. */
export function findingsOf(diagnostics: Pick<Diagnostic, "path" | "line" | "column" | "code">[]): string[] {
  return diagnostics
    .filter(({ code }) => code?.startsWith("TS"))
    .map(({ path, line, column, code }) => `${path}:${line}:${column} ${code}`)
    .sort();
}

/** One line for each finding that the two lists hold a different number of times. */
export function differences(native: string[], found: string[]): string[] {
  const count = (list: string[], wanted: string) => list.filter((finding) => finding === wanted).length;
  return [...new Set([...native, ...found])].flatMap((finding) => {
    const surplus = count(found, finding) - count(native, finding);
    return surplus === 0 ? [] : [`${surplus < 0 ? "missing" : "extra  "} ${finding}`];
  });
}
