// What patches/ lets just-bash's interpreter ask of its host, so that a script yields, stops and stays within memory.
import { Pace } from "../lib/pace.ts";
import { Regex } from "./tools/regex/regex.ts";
import { Work } from "./tools/work.ts";

const MAX_VARIABLE_BYTES = 40_000_000;
const ELEMENT_BYTES = 80;
/** A pipe or a redirection copies its text twice on the way. */
const OUTPUT_COPIES = 3;

export const INTERRUPTED = "interrupted";

interface State {
  env: Map<string, string>;
  arrays?: Map<string, { elements: Map<string, string> }>;
  /** The values that `local` has hidden. */
  localScopes: Map<string, string | undefined>[];
}

export interface Watcher {
  /** Ends the script once it has aborted. */
  interrupt?: AbortSignal;
  /** The script has repeated a statement or slept. Until then, its length bounds its time. */
  onOpenEnded?(): void;
  onHeld(bytes: number): void;
}

/** One character past Latin-1 makes V8 hold all of a string in two bytes for each. */
const bytesOf = (text: string) => (text.length > 100_000 && /[^\0-\xff]/.test(text) ? 2 : 1) * text.length;

/** Counting takes about as long as making them did, so it waits for that much new work. */
function sizeOf({ env, arrays, localScopes }: State): { bytes: number; count: number } {
  let [bytes, count] = [0, 0];
  for (const values of [env, ...localScopes, ...Array.from(arrays?.values() ?? [], ({ elements }) => elements)]) {
    count += values.size;
    for (const value of values.values()) bytes += ELEMENT_BYTES + bytesOf(value ?? "");
  }
  return { bytes, count };
}

export function hooksFor({ interrupt, onOpenEnded, onHeld }: Watcher) {
  const pace = new Pace();
  const seen = new WeakSet<object>();
  let variables = { bytes: 0, count: 0 };
  let uncountedNs = 0;
  return {
    beforeStatement(statement: object): void {
      if (seen.has(statement)) onOpenEnded?.();
      seen.add(statement);
    },

    /** Gives the reason when the script must end. */
    async pace(nanoseconds: number, state: State, outputBytes: number): Promise<string | undefined> {
      uncountedNs += nanoseconds;
      if (uncountedNs > 200 * variables.count) [variables, uncountedNs] = [sizeOf(state), 0];
      if (variables.bytes > MAX_VARIABLE_BYTES)
        return `variables hold more than ${MAX_VARIABLE_BYTES / 1_000_000} MB. Keep large data in files`;
      onHeld(2 * variables.bytes + OUTPUT_COPIES * outputBytes);
      await pace.spend(nanoseconds / 1_000_000);
      return interrupt?.aborted ? INTERRUPTED : undefined;
    },

    compilePattern(source: string, flags: string) {
      const work = new Work(interrupt);
      const syntax = { ignoresCase: flags.includes("i"), dotSkipsNewline: !flags.includes("s") };
      const regex = new Regex([source], { dialect: "perl", ...syntax }, work);
      return (text: string, from: number) => work.finish(regex.find(text, from));
    },
  };
}
