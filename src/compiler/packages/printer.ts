import { isWordPart, type Tokens } from "./tokens.ts";

const CONTINUES = /^(?:[)\]},;.?:=]|&&|\|\|)$/;
const MAY_FUSE = "+-/*<>!";

/** Writes tokens back with changes, and with no comment or white space that the code does not need. */
export class Printer {
  readonly #tokens: Tokens;
  readonly #replaced = new Map<number, { until: number; text: string }>();

  constructor(tokens: Tokens) {
    this.#tokens = tokens;
  }

  /** `until` is the first token that stays. */
  replace(from: number, until: number, text: string): void {
    this.#replaced.set(from, { until, text });
  }

  surround(first: number, last: number, before: string, after: string): void {
    const change = (index: number, edit: (text: string) => string) => {
      const { until, text } = this.#replaced.get(index) ?? { until: index + 1, text: this.#tokens.text(index) };
      this.replace(index, until, edit(text));
    };
    change(first, (text) => before + text);
    // The last token may be the end of a run that is replaced as one.
    let start = first;
    for (let index = first; index <= last; index = this.next(index)) start = index;
    change(start, (text) => text + after);
  }

  /** The next token that is written. */
  next(index: number): number {
    return this.#replaced.get(index)?.until ?? index + 1;
  }

  #gap(index: number, written: string, text: string): string {
    const tokens = this.#tokens;
    const before = index - 1;
    if (tokens.startsLine(index)) {
      const isOpen = tokens.isPunctuation(before) && !tokens.endsValue(before);
      if (!isOpen && !CONTINUES.test(text)) return "\n";
    }
    const isLiteral = !tokens.isPunctuation(before) && !tokens.isWord(before);
    if (isWordPart(text.charCodeAt(0)))
      return isWordPart(written.charCodeAt(written.length - 1)) || (isLiteral && /[./]$/.test(written)) ? " " : "";
    if (tokens.end(before) === tokens.start(index)) return "";
    if (text === "." && isLiteral) return " ";
    return MAY_FUSE.includes(text.charAt(0)) && MAY_FUSE.includes(written.slice(-1)) ? " " : "";
  }

  print(from: number, until: number): string {
    const blocks: string[] = [];
    let pieces: string[] = [];
    let written = "";
    for (let index = from; index < until; ) {
      const change = this.#replaced.get(index);
      const text = change ? change.text : this.#tokens.text(index);
      const gap = index > from && this.#gap(index, written, text);
      if (gap) pieces.push(gap);
      pieces.push(text);
      written = text;
      index = change ? change.until : index + 1;
      if (pieces.length < 10_000) continue;
      blocks.push(pieces.join(""));
      pieces = [];
    }
    return [...blocks, ...pieces].join("");
  }
}
