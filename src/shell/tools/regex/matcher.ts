import { Unsupported } from "../errors.ts";
import type { Paced, Work } from "../work.ts";
import { characterTest, type Program } from "./compile.ts";
import { type Place, WORD } from "./parse.ts";
import type { StartFinder } from "./starts.ts";

/** After so many steps a search starts to remember its failures, which makes it linear. Most end sooner. */
const STEPS_BEFORE_MEMORY = 2048;
const MAX_MEMORY_BITS = 64_000_000;
const MAX_STACK = 3_000_000;

const isWord = characterTest(`[${WORD}]`);

function isAt(place: Place, text: string, at: number): boolean {
  if (place === "start") return at === 0;
  if (place === "end") return at === text.length;
  if (place === "lineStart") return at === 0 || text[at - 1] === "\n";
  if (place === "lineEnd") return at === text.length || text[at] === "\n";
  const before = isWord(text.codePointAt(at - 1) ?? 0);
  const after = isWord(text.codePointAt(at) ?? 0);
  if (place === "edge" || place === "inside") return (before !== after) === (place === "edge");
  if (place === "wordStart") return !before && after;
  if (place === "wordEnd") return before && !after;
  return place === "noWordBefore" ? !before : !after;
}

/** One search of one text, by backtracking. Every step is charged to `work`, which ends a search that runs away. */
export class Matcher {
  readonly #program: Program;
  readonly #findStart: StartFinder;
  readonly #text: string;
  readonly #work: Work;
  readonly #slots: number[];
  #steps = 0;
  #tried: Uint8Array | undefined;

  constructor(program: Program, findStart: StartFinder, text: string, work: Work) {
    this.#findStart = findStart;
    this.#program = program;
    this.#text = text;
    this.#work = work;
    this.#slots = new Array(program.slots).fill(-1);
    work.spend(20 + program.slots);
  }

  /** The bounds of the first match from here on, and of its groups. POSIX wants the longest, and Perl the first. */
  search(from: number, wantsLongest: boolean): Paced<number[] | undefined> {
    this.#slots[0] = from;
    return this.#run(0, from, wantsLongest);
  }

  /** The next place where a match could start, or -1. */
  #startAfter(start: number): number {
    const [text, first] = [this.#text, this.#program.instructions[0]];
    if (start >= text.length || (first?.op === "place" && first.place === "start")) return -1;
    return this.#findStart(text, start + ((text.codePointAt(start) ?? 0) > 0xffff ? 2 : 1));
  }

  /** A fork that failed at a place fails there again, unless a back-reference follows. */
  #wasTried(fork: number, at: number): boolean {
    if (this.#steps < STEPS_BEFORE_MEMORY) return false;
    const { forks, hasReferences } = this.#program;
    const bits = forks * (this.#text.length + 1);
    if (hasReferences || bits > MAX_MEMORY_BITS) return false;
    if (!this.#tried) this.#work.spend(bits >> 9);
    this.#tried ??= new Uint8Array((bits >> 3) + 1);
    const bit = at * forks + fork;
    const byte = this.#tried[bit >> 3] ?? 0;
    this.#tried[bit >> 3] = byte | (1 << (bit & 7));
    return (byte & (1 << (bit & 7))) !== 0;
  }

  *#looksBehind(body: number, at: number, width: number): Paced<boolean> {
    for (let start = at; start >= Math.max(0, at - width); start--)
      if (yield* this.#run(body, start, false, at)) return true;
    return false;
  }

  *#run(entry: number, from: number, wantsLongest: boolean, mustEndAt?: number): Paced<number[] | undefined> {
    const text = this.#text;
    const slots = this.#slots;
    const { instructions } = this.#program;
    /**
     * Triples: an instruction, and the first and the last of the places in a row at which to go back to it, so that `.*`
     * takes one. Or the complement of a slot, and twice the value to put back.
     */
    const stack: number[] = [];
    let top = -3;
    let best: number[] | undefined;
    let next = entry;
    let start = from;
    let at = from;
    for (;;) {
      if ((++this.#steps & 255) === 0 && this.#work.takes(256)) yield;
      if (top > MAX_STACK) throw new Unsupported("so long a match");
      const instruction = instructions[next++];
      let holds = true;
      switch (instruction?.op) {
        case "character": {
          const code = text.codePointAt(at);
          holds = code !== undefined && instruction.accepts(code);
          at += code !== undefined && code > 0xffff ? 2 : 1;
          break;
        }
        case "fork":
          holds = entry !== 0 || !this.#wasTried(instruction.fork, at);
          next = instruction.first;
          if (!holds) break;
          if (top < 0 || stack[top] !== instruction.second || stack[top + 2] !== at - 1) {
            top += 3;
            stack[top] = instruction.second;
            stack[top + 1] = at;
          }
          stack[top + 2] = at;
          break;
        case "jump":
          next = instruction.to;
          break;
        case "save":
          top += 3;
          stack[top] = ~instruction.slot;
          stack[top + 1] = slots[instruction.slot] ?? -1;
          stack[top + 2] = slots[instruction.slot] ?? -1;
          slots[instruction.slot] = at;
          break;
        case "progress":
          if (slots[instruction.slot] === at) next = instruction.exit;
          break;
        case "place":
          holds = isAt(instruction.place, text, at);
          break;
        case "reference": {
          const end = slots[2 * instruction.index + 1] ?? -1;
          const wanted = text.slice(slots[2 * instruction.index], end);
          const found = text.slice(at, at + wanted.length);
          this.#work.spend(wanted.length);
          holds =
            end >= 0 && (instruction.ignoresCase ? found.toLowerCase() === wanted.toLowerCase() : found === wanted);
          at += wanted.length;
          break;
        }
        case "look": {
          const isThere = instruction.isBehind
            ? yield* this.#looksBehind(next, at, instruction.width)
            : yield* this.#run(next, at, false);
          holds = Boolean(isThere) !== instruction.isNegated;
          next = instruction.exit;
          break;
        }
        default:
          holds = false;
          if ((mustEndAt ?? at) !== at || at <= (best?.[1] ?? -1)) break;
          this.#work.spend(slots.length);
          best = slots.with(1, at);
          if (!wantsLongest || at === text.length) return best;
      }
      while (!holds && top >= 0) {
        const target = stack[top] ?? 0;
        const value = stack[top + 2] ?? 0;
        if (value === stack[top + 1]) top -= 3;
        else stack[top + 2] = value - 1;
        holds = target >= 0;
        if (holds) {
          next = target;
          at = value;
        } else slots[~target] = value;
      }
      if (holds) continue;
      start = best || entry !== 0 ? -1 : this.#startAfter(start);
      if (start < 0) return best;
      if (this.#work.takes(0)) yield;
      next = 0;
      at = start;
      slots[0] = start;
    }
  }

  /** Charges the steps since the last full 256. */
  settle(): void {
    this.#work.spend(this.#steps & 255);
  }
}
