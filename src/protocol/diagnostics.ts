/** A finding in a project's file. `path` is relative to /app; lines and columns count from 1. */
export interface Diagnostic {
  path: string;
  line: number;
  column: number;
  severity: "error" | "warning";
  /** `TS2322`, or a rule's name. */
  code?: string;
  message: string;
}

export function formatDiagnostic({ path, line, column, severity, code, message }: Diagnostic): string {
  return `${path}:${line}:${column}: ${severity === "warning" ? "warning: " : ""}${message}${code ? ` [${code}]` : ""}`;
}
