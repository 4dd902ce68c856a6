import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";

const OTHER_SOURCE =
  /\b(?:Date\.now|new Date\(\)|Temporal\.Now|AbortSignal\.timeout|performance\.now|process\.hrtime|scheduler\.wait|node:timers|set(?:Timeout|Interval|Immediate)\()/;

/** What does not run in the Worker, and the clock itself. */
const EXEMPT = ["ui/**", "sdk/**", "cli/**", "generated/**", "lib/clock.ts"];

/** One `path:line:column: message` for each line of the Worker that reads the time or sets a timer without the clock. */
export function clockViolations(src: string): string[] {
  return globSync("**/*.ts", { cwd: src, exclude: EXEMPT }).flatMap((name) => {
    const file = join(src, name);
    return readFileSync(file, "utf8")
      .split("\n")
      .flatMap((line, index) => {
        const found = OTHER_SOURCE.exec(line);
        return found ? `${file}:${index + 1}:${found.index + 1}: time comes from lib/clock.ts, not ${found[0]}` : [];
      });
  });
}
