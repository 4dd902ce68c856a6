// Apart from the schema, so that the page can use it without loading zod.
import type { Diagnostic } from "./operations.ts";

export type { Diagnostic };

export function formatDiagnostic({ path, line, column, severity, code, message }: Diagnostic): string {
  return `${path}:${line}:${column}: ${severity === "warning" ? "warning: " : ""}${message}${code ? ` [${code}]` : ""}`;
}
