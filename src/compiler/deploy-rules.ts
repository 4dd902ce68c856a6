import type { Diagnostic } from "../protocol/diagnostics.ts";
import { legacyMessage } from "../protocol/handler-calls.ts";
import type { Profile } from "../protocol/profile.ts";
import { positionAt } from "./text.ts";

const LOOP_FIX = "use for...of, or a counted for loop such as for (let i = 0; i < n; i++)";

interface Rule {
  pattern: RegExp;
  message: string;
  unclaimedOnly?: true;
}

/** Lakebed's source scan, which reads raw text. */
const RULES: Rule[] = [
  { pattern: /\beval\s*\(/g, message: "Lakebed refuses eval: compute the value directly" },
  { pattern: /\bFunction\s*\(/g, message: "Lakebed refuses the Function constructor: write an ordinary function" },
  { pattern: /\bimport\s*\(/g, message: "Lakebed refuses import(), in types too: use an import statement" },
  { pattern: /\bwhile\s*\(/g, message: `Lakebed refuses while loops: ${LOOP_FIX}` },
  { pattern: /\bfor\s*\(\s*;/g, message: `Lakebed refuses a for loop with no initializer: ${LOOP_FIX}` },
  { pattern: /\bprocess\b/g, message: 'Lakebed refuses the word "process": reword it, and read settings from ctx.env' },
  { pattern: /\bglobalThis\b/g, message: 'Lakebed refuses the word "globalThis": name the global itself' },
  {
    pattern: /\bset(?:Timeout|Interval)\s*\(/g,
    message: "Lakebed refuses timers on the server: store a time and compare it, or use a timer in client/",
  },
  {
    pattern: /from\s+["']node:/g,
    message: "Lakebed refuses Node's modules: use web APIs, and move Node tests out of server/ and shared/",
  },
  {
    pattern: /\bfetch\b/g,
    message: 'Lakebed refuses the word "fetch" until a deploy is claimed: reword it, or deploy with a Lakebed token',
    unclaimedOnly: true,
  },
];

/** The rest of that scan. The patterns of `all` and `limit` are inferred. */
const LEGACY_CALLS: Rule[] = [
  { pattern: /\.where\s*\(/g, message: legacyMessage("where") },
  { pattern: /\.orderBy\s*\(/g, message: legacyMessage("orderBy") },
  { pattern: /\.all\s*\(\s*\)/g, message: legacyMessage("all") },
  { pattern: /\.limit\s*\(/g, message: legacyMessage("limit") },
];

const COUNT_CALL = /\.count\(\s*\)/g;

/** Preview has the API of Lakebed 0.0.41, the first release that is known to have `count()`. */
export const mayLackCount = (release: string): boolean => release.localeCompare("0.0.41", "en", { numeric: true }) < 0;

export const callsCount = (text: string): boolean => text.search(COUNT_CALL) >= 0;

export const countAdvice = (release: string): string =>
  `The server calls .count(), which the pinned Lakebed ${release} may lack. A deploy then counts by reading the rows, which fails from 1,000. Use .take(limit), or keep the total in a row.`;

export const isScanned = (root: string, path: string): boolean => /^(?:server|shared)\//.test(path.slice(root.length));

function scan(path: string, text: string, rules: Rule[], severity: Diagnostic["severity"]): Diagnostic[] {
  return rules.flatMap(({ pattern, message }) =>
    [...text.matchAll(pattern)].slice(0, 50).map(({ index }) => {
      const isComment = /\/[/*]|^\s*\*/.test(text.slice(text.lastIndexOf("\n", index) + 1, index));
      const note = isComment && severity === "error" ? " (its scan reads comments too)" : "";
      return { path, ...positionAt(text, index), severity, code: "deploy", message: message + note };
    }),
  );
}

/** What Lakebed refuses, and what works less well on the release that a deploy sends than in Preview. */
export function scanForLakebed(path: string, text: string, lakebed: NonNullable<Profile["lakebed"]>): Diagnostic[] {
  const { release, isClaimed } = lakebed;
  const refused = [...RULES.filter(({ unclaimedOnly }) => !(unclaimedOnly && isClaimed)), ...LEGACY_CALLS];
  const advised = mayLackCount(release) ? [{ pattern: COUNT_CALL, message: countAdvice(release) }] : [];
  return [...scan(path, text, refused, "error"), ...scan(path, text, advised, "warning")];
}

/** Names what replaces each call of the old database API, which no target has. */
export const scanForLegacyCalls = (path: string, text: string): Diagnostic[] =>
  scan(path, text, LEGACY_CALLS, "warning");
