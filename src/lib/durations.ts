export const DAY_MS = 86_400_000;
const UNIT_MS = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: DAY_MS };

export const DURATION_RULE = "a number with ms, s, m, h or d, such as 90m";

/** The milliseconds in a text such as `90m` or `1.5h`. */
export function parseDuration(text: string): number | undefined {
  const [, count, unit] = /^(\d+(?:\.\d+)?) ?(ms|s|m|h|d)$/.exec(text) ?? [];
  return unit ? Math.round(Number(count) * UNIT_MS[unit as keyof typeof UNIT_MS]) : undefined;
}
