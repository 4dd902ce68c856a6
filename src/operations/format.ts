import { type Diagnostic, formatDiagnostic } from "../protocol/diagnostics.ts";

export const indented = (text: string): string => text.replace(/^/gm, "  ");

/** The first `limit` lines, and how many more there are. */
export const firstOf = (lines: string[], limit: number): string[] =>
  lines.length > limit ? [...lines.slice(0, limit), `… and ${lines.length - limit} more`] : lines;

export const diagnosticLines = (diagnostics: readonly Diagnostic[]): string[] =>
  firstOf(diagnostics.map(formatDiagnostic), 100);

export function logLine({ level, message, data }: { level: string; message: string; data?: unknown }): string {
  return `[${level}] ${message}${data === undefined ? "" : ` ${JSON.stringify(data)}`}`;
}

/** A heading over indented lines, or nothing when there are none. */
export const section = (heading: string, lines: string[]): string[] =>
  lines.length > 0 ? [`${heading}:`, ...lines.map(indented)] : [];
