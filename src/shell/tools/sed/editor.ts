import { ToolError } from "../errors.ts";
import { Output } from "../output.ts";
import type { Match, Regex } from "../regex/regex.ts";
import { textLinesIn } from "../scan.ts";
import { escapedByte, fromBytes, joined, TextBuilder, toBytes } from "../strings.ts";
import type { Run } from "../tool.ts";
import type { Paced, Work } from "../work.ts";
import type { Address, Instruction, Piece, Substitution } from "./script.ts";

interface Line {
  text: string;
  /** A file's last line may have no newline, and then gets none. */
  isEnded: boolean;
}

export interface Input {
  next(): Promise<(Line & { file: string }) | undefined>;
  isDone(): Promise<boolean>;
}

class Sink {
  readonly output: Output;
  #owed = "";

  constructor(output = new Output()) {
    this.output = output;
  }

  /** A line that had no end gets one after all when more follows it. */
  write(text: string, owed = ""): void {
    if (this.#owed) this.output.add(this.#owed);
    this.output.add(text);
    this.#owed = owed;
  }
}

function expand(pieces: Piece[], { groups }: Match): string {
  let [result, mode, once] = ["", "E", ""];
  const cased = (text: string, casing: string) =>
    /u/i.test(casing) ? text.toUpperCase() : /l/i.test(casing) ? text.toLowerCase() : text;
  for (const piece of pieces) {
    if (typeof piece === "object") {
      if (piece.casing < "a") mode = piece.casing;
      else once = piece.casing;
      continue;
    }
    const text = typeof piece === "string" ? piece : (groups[piece] ?? "");
    const whole = mode === "E" ? text : cased(text, mode);
    result = joined(result, once ? cased(whole.charAt(0), once) + whole.slice(1) : whole);
    if (text) once = "";
  }
  return result;
}

/** The output of `l`. */
function* listed(text: string, width: number, work: Work): Paced<string> {
  const result = new TextBuilder();
  let column = 0;
  for (const byte of toBytes(text)) {
    if (work.takes(10)) yield;
    const shown = byte === "\\" ? "\\\\" : byte >= " " && byte <= "~" ? byte : escapedByte(byte);
    const wraps = width > 1 && column + shown.length >= width;
    result.add(wraps ? `\\\n${shown}` : shown);
    column = (wraps ? 0 : column) + shown.length;
  }
  return `${result}$\n`;
}

function* mapped(text: string, mapping: Map<string, string>, work: Work): Paced<string> {
  const result = new TextBuilder();
  for (const character of text) {
    if (work.takes(5)) yield;
    result.add(mapping.get(character) ?? character);
  }
  return result.toString();
}

/** How an instruction ends a cycle: with the line printed, without, or going on with what is left of it. */
type Ending = "print" | "delete" | "again";

export class Editor {
  /** What `w` has written, by file. */
  readonly written = new Map<string, Sink>();
  /** Set by `q` and `Q`. */
  exitCode: number | undefined;
  readonly #instructions: Instruction[];
  readonly #run: Run;
  readonly #end: string;
  readonly #isQuiet: boolean;
  readonly #unread = new Map<string, Iterator<string, undefined>>();
  /** The ranges that are open, each with its last line if that is known, and those that cannot open again. */
  readonly #ranges = new Map<Instruction, { last?: number } | "spent">();
  #output = new Sink();
  #line: Line = { text: "", isEnded: true };
  #hold: Line = { text: "", isEnded: true };
  #file = "-";
  #number = 0;
  #appended = "";
  #hasAppended = false;
  #hasReplaced = false;
  #lastRegex: Regex | undefined;

  constructor(instructions: Instruction[], run: Run, isQuiet: boolean) {
    this.#instructions = instructions;
    this.#run = run;
    this.#isQuiet = isQuiet;
    this.#end = run.flags.has("z") ? "\0" : "\n";
    for (const { name, argument } of instructions)
      if ("swW".includes(name) && argument) this.written.set(argument, new Sink());
  }

  /** Edits one stream, whose lines count from 1. */
  async edit(input: Input, output: Output): Promise<void> {
    this.#output = new Sink(output);
    if (!this.#run.flags.has("i")) this.written.delete("/dev/stdout");
    this.#number = 0;
    this.#hold = { text: "", isEnded: true };
    this.#ranges.clear();
    this.#unread.clear();
    for (const each of this.#instructions) {
      if (each.from?.kind === "line" && each.from.line === 0 && !each.from.step) this.#ranges.set(each, {});
    }
    let ending: Ending | undefined;
    while (this.exitCode === undefined && (ending === "again" || (await this.#advance(input)))) {
      ending = await this.#cycle(input);
      if (ending === "print" && !this.#isQuiet) this.#print();
      this.#flush();
    }
  }

  #flush(): void {
    if (this.#hasAppended) this.#output.write(this.#appended);
    [this.#appended, this.#hasAppended] = ["", false];
  }

  #append(text: string): void {
    [this.#appended, this.#hasAppended] = [joined(this.#appended, text), true];
  }

  async #advance(input: Input): Promise<boolean> {
    const line = await input.next();
    if (!line) return false;
    this.#flush();
    [this.#line, this.#file, this.#hasReplaced] = [line, line.file, false];
    this.#number++;
    await this.#run.work.pace(50);
    return true;
  }

  #print({ text, isEnded } = this.#line, file = ""): void {
    const sink = this.written.get(file) ?? this.#output;
    this.#run.work.spend(text.length >> 2);
    sink.write(text, this.#end);
    if (isEnded) sink.write("");
  }

  #regex(regex: Regex | undefined): Regex {
    this.#lastRegex = regex ?? this.#lastRegex;
    if (!this.#lastRegex) throw new ToolError("no previous regular expression");
    return this.#lastRegex;
  }

  async #isAt(address: Address, input: Input): Promise<boolean> {
    if (address.kind === "last") return input.isDone();
    if (address.kind === "match") return this.#run.work.finish(this.#regex(address.regex).matches(this.#line.text));
    const past = this.#number - address.line;
    return address.step ? past >= 0 && past % address.step === 0 : past === 0;
  }

  async #selects(instruction: Instruction, input: Input): Promise<boolean> {
    const { from, to } = instruction;
    if (!from || !to) return !from || this.#isAt(from, input);
    const number = this.#number;
    const startsOnce = from.kind === "line" && !from.step;
    const close = () => (startsOnce ? this.#ranges.set(instruction, "spent") : this.#ranges.delete(instruction));
    const range = this.#ranges.get(instruction);
    if (range === "spent") return false;
    if (range) {
      if (range.last === undefined ? await this.#isAt(to, input) : number >= range.last) close();
      return number <= (range.last ?? number);
    }
    if (!(startsOnce ? number >= from.line : await this.#isAt(from, input))) return false;
    let last: number | undefined;
    if (to.kind === "line" && !to.step) last = to.line;
    if (to.kind === "after") last = number + to.line;
    if (to.kind === "multiple") last = Math.ceil(number / to.line) * to.line || number;
    if (last === undefined ? to.kind !== "match" && (await this.#isAt(to, input)) : number >= last) close();
    else this.#ranges.set(instruction, { last });
    return !startsOnce || number === from.line || number <= (last ?? number);
  }

  async #cycle(input: Input): Promise<Ending> {
    for (let at = 0, each = this.#instructions[0]; each; each = this.#instructions[at]) {
      await this.#run.work.pace(40);
      const { name, target = 0 } = each;
      at++;
      if ((await this.#selects(each, input)) === each.isNegated) {
        if (name === "{") at = target;
      } else if ("btT".includes(name)) {
        if (name === "b" || this.#hasReplaced === (name === "t")) at = target;
        if (name !== "b") this.#hasReplaced = false;
      } else {
        const ending = "nNrR".includes(name)
          ? await this.#read(each, input)
          : "syl".includes(name)
            ? await this.#run.work.finish(this.#transform(each))
            : this.#execute(each);
        if (ending) return ending;
      }
    }
    return "print";
  }

  async #read({ name, argument }: Instruction, input: Input): Promise<Ending | undefined> {
    const read = () => this.#run.readBytes(argument).catch(() => "");
    if (name === "r") {
      await this.#run.work.pace(5000);
      this.#append(fromBytes(await read()));
    } else if (name === "R") {
      const lines = this.#unread.get(argument) ?? textLinesIn(await read(), this.#run.work, this.#end);
      this.#unread.set(argument, lines);
      const { value } = lines.next();
      if (value !== undefined) this.#append(value + this.#end);
    } else {
      if (await input.isDone()) return "print";
      if (name === "n" && !this.#isQuiet) this.#print();
      const before = name === "N" ? this.#line.text + this.#end : "";
      await this.#advance(input);
      this.#set(joined(before, this.#line.text));
    }
    return undefined;
  }

  #set(text: string): void {
    this.#line = { text, isEnded: this.#line.isEnded };
  }

  *#substitute({ regex, pieces, first, isGlobal, prints }: Substitution, file: string): Paced<void> {
    const replaced = yield* this.#regex(regex).replace(
      this.#line.text,
      (match) => expand(pieces, match),
      first,
      isGlobal ? Infinity : first,
    );
    if (replaced.count === 0) return;
    this.#set(replaced.text);
    this.#hasReplaced = true;
    if (prints) this.#print();
    if (file) this.#print(this.#line, file);
  }

  /** The instructions that go through the whole line. */
  *#transform({ argument, substitution, mapping }: Instruction): Paced<undefined> {
    const { work, flags } = this.#run;
    if (substitution) yield* this.#substitute(substitution, argument);
    else if (mapping) this.#set(yield* mapped(this.#line.text, mapping, work));
    else this.#output.write(yield* listed(this.#line.text, Number(argument || (flags.count("l") ?? 70)), work));
  }

  #execute(instruction: Instruction): Ending | undefined {
    const { name, argument } = instruction;
    const { text } = this.#line;
    const firstEnd = "DPW".includes(name) ? text.indexOf(this.#end) : -1;
    if ("DPW".includes(name)) this.#run.work.spend(text.length >> 4);
    if (name === "a") this.#append(argument);
    else if (name === "i") this.#output.write(argument);
    else if (name === "p" || name === "w") this.#print(this.#line, argument);
    else if (name === "P" || name === "W")
      this.#print(firstEnd < 0 ? this.#line : { text: text.slice(0, firstEnd), isEnded: true }, argument);
    else if (name === "=") this.#output.write(`${this.#number}\n`);
    else if (name === "F") this.#output.write(`${this.#file}\n`);
    else if (name === "z") this.#set("");
    else if (name === "g") this.#line = this.#hold;
    else if (name === "h") this.#hold = this.#line;
    else if (name === "x") [this.#line, this.#hold] = [this.#hold, this.#line];
    else if (name === "G") this.#line = { ...this.#hold, text: joined(text + this.#end, this.#hold.text) };
    else if (name === "H") this.#hold = { ...this.#line, text: joined(this.#hold.text + this.#end, text) };
    else if (name === "q" || name === "Q") {
      this.exitCode = Number(argument);
      if (name === "q") this.#append("");
      else this.#hasAppended = false;
      return name === "q" ? "print" : "delete";
    } else if (name === "D" && firstEnd >= 0) {
      this.#set(text.slice(firstEnd + 1));
      return "again";
    } else if (name === "c" && typeof this.#ranges.get(instruction) !== "object") this.#output.write(argument);
    return "cdD".includes(name) ? "delete" : undefined;
  }
}
