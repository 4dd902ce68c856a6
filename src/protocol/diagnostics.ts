import * as z from "zod";

/** A finding in a project's file. `path` is relative to /app; lines and columns count from 1. */
export const Diagnostic = z.object({
  path: z.string(),
  line: z.number(),
  column: z.number(),
  severity: z.enum(["error", "warning"]),
  code: z.string().optional().describe("TS2322, or a rule's name"),
  message: z.string(),
});
export type Diagnostic = z.infer<typeof Diagnostic>;

export function formatDiagnostic({ path, line, column, severity, code, message }: Diagnostic): string {
  return `${path}:${line}:${column}: ${severity === "warning" ? "warning: " : ""}${message}${code ? ` [${code}]` : ""}`;
}
