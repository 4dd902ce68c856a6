// git's counts, hunks and merges for texts that are too long for just-git's own.
import { holdMemory } from "../../lib/memory.ts";
import { Pace } from "../../lib/pace.ts";
import { ApiError } from "../../protocol/errors.ts";
import { formatMegabytes, MAX_FILE_BYTES } from "../../protocol/limits.ts";
import { decodeText, encodeText } from "../lossless-text.ts";
import { type Change, countLines, lineChanges, lineEnd, lineStart, type Span } from "./line-changes.ts";

const LONG_BYTES = 256 * 1024;
/** More than a command may print. */
const MAX_PATCH_BYTES = MAX_FILE_BYTES + 2_000_000;
const PIECE_BYTES = 128 * 1024;
const PIECE_MS = 3;

/** The other side of a long text may be a short one, which is decoded. */
type Text = string | Uint8Array;

const bytesOf = (text: Text | null = "") => (typeof text === "string" || !text ? encodeText(text ?? "") : text);

const isEnded = (text: Uint8Array, { from, to }: Span) => from === to || text[to - 1] === 10;

const tooLong = () =>
  new ApiError(
    "too_large",
    `A diff holds at most ${formatMegabytes(MAX_PATCH_BYTES)}. Use --stat, or name fewer files`,
  );

/** A side of a hunk's header. An empty one names the line before it. */
const rangeOf = (linesBefore: number, count: number) =>
  count === 1 ? `${linesBefore + 1}` : `${count === 0 ? linesBefore : linesBefore + 1},${count}`;

function linesAway(text: Uint8Array, from: number, lines: number, step: typeof lineEnd): number {
  let at = from;
  for (let left = lines; left > 0 && step(text, at) !== at; left--) at = step(text, at);
  return at;
}

/** For one command. */
export class LongTexts {
  readonly #pace = new Pace();
  #printed = 0;

  isLong = (bytes: Uint8Array): boolean => bytes.length > LONG_BYTES;

  lineCount = (text: Uint8Array): Promise<number> => countLines(text);

  /** Refuses a patch once the command has made more than it could print. */
  counted(patch: string): string {
    this.#printed += patch.length;
    if (this.#printed > MAX_PATCH_BYTES) throw tooLong();
    return patch;
  }

  async count(before: Text, after: Text): Promise<{ ins: number; del: number }> {
    const [a, b] = [bytesOf(before), bytesOf(after)];
    let [ins, del] = [0, 0];
    for await (const change of lineChanges(a, b)) {
      del += await countLines(a, change.before);
      ins += await countLines(b, change.after);
    }
    return { ins, del };
  }

  async #marked(mark: string, text: Uint8Array, span: Span): Promise<string> {
    if (this.#printed + span.to - span.from > MAX_PATCH_BYTES) throw tooLong();
    let lines = "";
    for (let at = span.from; at < span.to; ) {
      const end = at + PIECE_BYTES < span.to ? lineEnd(text, at + PIECE_BYTES) : span.to;
      const piece = decodeText(text.subarray(at, end)).replace(/\n$/, "");
      lines += this.counted(`${mark}${piece.split("\n").join(`\n${mark}`)}\n`);
      await this.#pace.spend(0.01 + (PIECE_MS * (end - at)) / PIECE_BYTES);
      at = end;
    }
    return isEnded(text, span) ? lines : `${lines}\\ No newline at end of file\n`;
  }

  async hunks(before: Text, after: Text, context: number): Promise<string> {
    const [a, b] = [bytesOf(before), bytesOf(after)];
    const changes = lineChanges(a, b);
    let patch = "";
    let [at, oldLines, newLines] = [0, 0, 0];
    for (let change = (await changes.next()).value; change; ) {
      const start = linesAway(a, change.before.from, context, lineStart);
      const skipped = await countLines(a, { from: at, to: start });
      let [body, removed, added] = ["", 0, 0];
      const keepUpTo = async (to: number) => {
        const kept = await countLines(a, { from: at, to });
        body += await this.#marked(" ", a, { from: at, to });
        [removed, added, at] = [removed + kept, added + kept, to];
      };
      at = start;
      do {
        await keepUpTo(change.before.from);
        body += (await this.#marked("-", a, change.before)) + (await this.#marked("+", b, change.after));
        removed += await countLines(a, change.before);
        added += await countLines(b, change.after);
        at = change.before.to;
        change = (await changes.next()).value;
      } while (change && change.before.from <= linesAway(a, at, 2 * context, lineEnd));
      await keepUpTo(linesAway(a, at, context, lineEnd));
      const header = `@@ -${rangeOf(oldLines + skipped, removed)} +${rangeOf(newLines + skipped, added)} @@\n`;
      patch += this.counted(header) + body;
      [oldLines, newLines] = [oldLines + skipped + removed, newLines + skipped + added];
    }
    return patch;
  }

  /**
   * As in git, changes that touch are a conflict unless they come to the same. `a` and `b` name the sides.
   * The result stays in pieces, most of which are the three texts' own bytes.
   */
  async merge(texts: { base?: Text | null; ours: Text; theirs: Text }, { a = "HEAD", b = "theirs" } = {}) {
    const [base, ours, theirs] = [bytesOf(texts.base), bytesOf(texts.ours), bytesOf(texts.theirs)];
    holdMemory(base.length + ours.length + theirs.length).release();
    const sides = await Promise.all([ours, theirs].map((text) => sideOf(base, text)));
    const joined: Uint8Array[] = [];
    const pieces: Uint8Array[] = [];
    let [at, conflict] = [0, false];
    for (;;) {
      const from = Math.min(...sides.map(({ next }) => next?.before.from ?? Number.POSITIVE_INFINITY));
      if (from > base.length) break;
      const starts = sides.map(({ shift }) => from + shift);
      let to = from;
      const changed = new Set<Side>();
      const touching = () => sides.find(({ next }) => next && next.before.from <= to);
      for (let side = touching(); side?.next; side = touching()) {
        to = Math.max(to, side.next.before.to);
        changed.add(side);
        await side.advance();
      }
      const [mine = base, other = base] = sides.flatMap((side, place) =>
        changed.has(side) ? [side.text.subarray(starts[place], to + side.shift)] : [],
      );
      pieces.push(base.subarray(at, from));
      at = to;
      if (changed.size === 1 || Buffer.compare(mine, other) === 0) pieces.push(mine);
      else {
        const ended = (lines: Uint8Array) => (lines.length === 0 || lines.at(-1) === 10 ? "" : "\n");
        const marks = [`<<<<<<< ${a}\n`, mine, `${ended(mine)}=======\n`, other, `${ended(other)}>>>>>>> ${b}\n`];
        pieces.push(...marks.map(bytesOf));
        conflict = true;
      }
      // Each piece is an object, which can weigh more than its bytes.
      if (pieces.length > 1000) joined.push(Buffer.concat(pieces.splice(0)));
    }
    return { content: [...joined, ...pieces, base.subarray(at)], conflict };
  }
}

interface Side {
  text: Uint8Array;
  next: Change | undefined;
  /** How far the changes before `next` have moved the base's lines. */
  shift: number;
  advance(): Promise<void>;
}

async function sideOf(base: Uint8Array, text: Uint8Array): Promise<Side> {
  const changes = lineChanges(base, text);
  const side: Side = {
    text,
    next: undefined,
    shift: 0,
    async advance() {
      if (side.next) side.shift = side.next.after.to - side.next.before.to;
      side.next = (await changes.next()).value;
    },
  };
  await side.advance();
  return side;
}
