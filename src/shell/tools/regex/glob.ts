import type { Work } from "../work.ts";
import { Regex } from "./regex.ts";

const TOKENS = /(?<=^|\/)\*\*(?:\/|$)|\*+|\[[!^]?\]?(?:\[:\w+:\]|[^\]])*?\]|\\?./gsu;
const BRACES: Record<string, string> = { "{": "(?:", ",": "|", "}": ")" };

interface GlobOptions {
  ignoresCase?: boolean;
  /** As in .gitignore and rg: only `**` crosses folders, and braces hold alternatives. */
  byFolder?: boolean;
}

export function globOf(glob: string, work: Work, { ignoresCase, byFolder }: GlobOptions = {}): Regex {
  const any = byFolder ? "[^/]" : ".";
  let depth = 0;
  work.spend((glob.length ** 2) >> 2);
  const pattern = glob.replace(TOKENS, (token) => {
    if (token === "**/") return byFolder ? "(?:.*/)?" : ".*/";
    if (token.startsWith("*")) return token === "**" ? ".*" : `${any}*`;
    if (token === "?") return any;
    if (token.startsWith("[") && token.length > 2) return token.replace(/^\[!/, "[^");
    if (byFolder && token === "{") depth++;
    const operator = depth > 0 ? BRACES[token] : undefined;
    if (operator === ")") depth--;
    if (operator) return operator;
    return token.replace(/^\\(?=.)/s, "").replace(/[^\w\x80-\uffff]/g, "\\$&");
  });
  return new Regex([pattern], { dialect: "perl", whole: "text", ignoresCase }, work);
}
