import type { ResolvedCommandContext } from "just-bash/browser";
import { literalOf, type Pipeline } from "../syntax.ts";

const UNITS: Record<string, number> = { "": 1, K: 1024, M: 1024 ** 2 };

/**
 * How much of a command's output the next in its pipeline will read, when that is a plain `head`. Real commands run
 * side by side, and end when their reader does.
 */
export function wantedOf(context: ResolvedCommandContext): { lines: number; bytes: number } | undefined {
  // patches/ adds it.
  const { reader } = context as { reader?: Pipeline["commands"][number] };
  if (reader?.type !== "SimpleCommand" || literalOf(reader.name) !== "head") return undefined;
  const args = reader.args.map((word) => literalOf(word) ?? "?").join(" ") || "-10";
  const [, kind, digits, unit = ""] = /^-(?:([nc]) ?)?(\d+)([KM]?)$/.exec(args) ?? [];
  const count = Number(digits) * (UNITS[unit] ?? 1);
  if (!digits) return undefined;
  return kind === "c" ? { lines: 0, bytes: count } : { lines: count, bytes: 0 };
}
