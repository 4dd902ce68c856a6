// JavaScript's engine cannot be stopped, and takes the first match where POSIX takes the longest. RE2 has no
// back-references, no lookahead and no `\<`, and its `\b` finds a word's end in the middle of "café".
import { TextBuilder } from "../strings.ts";
import type { Paced, Work } from "../work.ts";
import { compile, type Program } from "./compile.ts";
import { Matcher } from "./matcher.ts";
import { type Node, type Place, parsePattern, type Syntax } from "./parse.ts";
import { type StartFinder, startFinderOf } from "./starts.ts";

export interface Match {
  start: number;
  end: number;
  /** The whole match, and then each group. */
  groups: (string | undefined)[];
  /** Where each of those starts, or -1. */
  starts: number[];
}

export interface RegexOptions extends Syntax {
  /** A match must be a whole word, a whole line or the whole text. */
  whole?: "word" | "line" | "text";
}

const BOUNDS = {
  word: ["noWordBefore", "noWordAfter"],
  line: ["lineStart", "lineEnd"],
  text: ["start", "end"],
} as const;

/** Matches any of its patterns. */
export class Regex {
  readonly groups: number;
  readonly names: Map<string, number>;
  readonly #program: Program;
  readonly #findStart: StartFinder;
  readonly #isPosix: boolean;
  readonly #work: Work;

  constructor(patterns: string[], options: RegexOptions, work: Work) {
    const parsed = patterns.map((pattern) => {
      work.spend(200 * pattern.length + 200);
      return parsePattern(pattern, options);
    });
    const items = parsed.map(({ node }) => node);
    const body: Node = items.length === 1 && items[0] ? items[0] : { kind: "choice", items };
    const bound = (place: Place): Node => ({ kind: "place", place });
    const [before, after] = options.whole ? BOUNDS[options.whole] : [];
    this.groups = parsed.reduce((most, { groups }) => Math.max(most, groups), 0);
    this.names = new Map(parsed.flatMap(({ names }) => [...names]));
    this.#program = compile(
      before && after ? { kind: "sequence", items: [bound(before), body, bound(after)] } : body,
      this.groups,
    );
    work.spend(10 * this.#program.instructions.length);
    this.#findStart = startFinderOf(body, work);
    this.#isPosix = options.dialect !== "perl";
    this.#work = work;
  }

  *#search(text: string, from: number, wantsLongest: boolean): Paced<number[] | undefined> {
    const at = from > text.length ? -1 : this.#findStart(text, from);
    if (this.#work.takes(5)) yield;
    if (at < 0) return undefined;
    const matcher = new Matcher(this.#program, this.#findStart, text, this.#work);
    const found = yield* matcher.search(at, wantsLongest);
    matcher.settle();
    return found;
  }

  /** For a short text, such as a name. */
  test(text: string): boolean {
    return this.#work.finishNow(this.matches(text));
  }

  *matches(text: string): Paced<boolean> {
    return (yield* this.#search(text, 0, false)) !== undefined;
  }

  *find(text: string, from = 0): Paced<Match | undefined> {
    const slots = yield* this.#search(text, from, this.#isPosix);
    if (!slots) return undefined;
    const match: Match = { start: slots[0] ?? 0, end: slots[1] ?? 0, groups: [], starts: [] };
    for (let index = 0; index <= this.groups; index++) {
      const start = slots[2 * index] ?? -1;
      match.starts.push(start);
      match.groups.push(start < 0 ? undefined : text.slice(start, slots[2 * index + 1]));
    }
    this.#work.spend(15 * match.groups.length);
    return match;
  }

  /** The match after another. An empty one right at the other's end is none. */
  *findAfter(text: string, { start, end }: Match): Paced<Match | undefined> {
    const found = end > start ? yield* this.find(text, end) : undefined;
    if (end > start && found?.end !== end) return found;
    return yield* this.find(text, end + ((text.codePointAt(end) ?? 0) > 0xffff ? 2 : 1));
  }

  /** Replaces the matches from the `first` to the `last`, counting from 1. */
  *replace(
    text: string,
    replacement: (match: Match) => string,
    first = 1,
    last = Infinity,
  ): Paced<{ text: string; count: number }> {
    const result = new TextBuilder();
    let [copied, seen, count] = [0, 0, 0];
    for (let match = yield* this.find(text); match; match = yield* this.findAfter(text, match)) {
      if (++seen < first) continue;
      result.add(text.slice(copied, match.start) + replacement(match));
      copied = match.end;
      count++;
      if (seen >= last) break;
    }
    if (count === 0) return { text, count };
    result.add(text.slice(copied));
    this.#work.spend(text.length >> 4);
    return { text: result.toString(), count };
  }
}
