import { Unsupported } from "../errors.ts";
import type { Work } from "../work.ts";
import { characterTest, type Program } from "./compile.ts";
import { type Place, WORD } from "./parse.ts";

/** After so many steps a search starts to remember its failures, which makes it linear. Most end sooner. */
const STEPS_BEFORE_MEMORY = 2048;
const MAX_MEMORY_BITS = 64_000_000;
const MAX_STACK = 2_000_000;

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
  readonly #text: string;
  readonly #work: Work;
  readonly #slots: number[];
  #steps = 0;
  #tried: Uint8Array | undefined;

  constructor(program: Program, text: string, work: Work) {
    this.#program = program;
    this.#text = text;
    this.#work = work;
    this.#slots = new Array(program.slots).fill(-1);
    work.spend(20 + program.slots);
  }

  /** The bounds of a match that starts here, and of its groups. POSIX wants the longest, and Perl the first. */
  matchAt(start: number, wantsLongest: boolean): number[] | undefined {
    this.#slots[0] = start;
    return this.#run(0, start, wantsLongest);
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

  #looksBehind(body: number, at: number, width: number): boolean {
    for (let start = at; start >= Math.max(0, at - width); start--) if (this.#run(body, start, false, at)) return true;
    return false;
  }

  #run(entry: number, start: number, wantsLongest: boolean, mustEndAt?: number): number[] | undefined {
    const [text, slots, { instructions }] = [this.#text, this.#slots, this.#program];
    /** Pairs: an instruction and a place to go back to, or the complement of a slot and the value to put back. */
    const stack: number[] = [];
    let best: number[] | undefined;
    let next = entry;
    let at = start;
    for (;;) {
      if ((++this.#steps & 255) === 0) this.#work.spend(256);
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
          if (holds && stack.push(instruction.second, at) > MAX_STACK) throw new Unsupported("so long a match");
          next = instruction.first;
          break;
        case "jump":
          next = instruction.to;
          break;
        case "save":
          if (stack.push(~instruction.slot, slots[instruction.slot] ?? -1) > MAX_STACK)
            throw new Unsupported("so long a match");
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
            ? this.#looksBehind(next, at, instruction.width)
            : this.#run(next, at, false);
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
      while (!holds) {
        const value = stack.pop();
        const target = stack.pop();
        if (value === undefined || target === undefined) return best;
        holds = target >= 0;
        if (holds) {
          next = target;
          at = value;
        } else slots[~target] = value;
      }
    }
  }

  /** Charges the steps since the last full 256. */
  settle(): void {
    this.#work.spend(this.#steps & 255);
  }
}
