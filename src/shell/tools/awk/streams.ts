import { Edits } from "../edits.ts";
import { Unsupported } from "../errors.ts";
import { Output } from "../output.ts";
import { linesFrom } from "../scan.ts";
import { fromBytes, toBytes } from "../strings.ts";
import type { Run } from "../tool.ts";
import type { Paced } from "../work.ts";
import type { Memory } from "./memory.ts";
import { fromInput, numberOf, textOf, unescaped } from "./values.ts";

interface Reader {
  bytes: string;
  /** How many of them have been decoded. */
  decoded: number;
  /** The piece that was decoded last, and the place in it. */
  text: string;
  at: number;
}

const readerOf = (bytes: string): Reader => ({ bytes, decoded: 0, text: "", at: 0 });

const MAX_OPEN = 1000;

/** Sets a variable from `name=value`, or tells that the text is no such thing. */
export function assignFrom(text: string, memory: Memory): boolean {
  const [, name, value = ""] = /^([A-Za-z_]\w*)=(.*)$/s.exec(text) ?? [];
  if (name) memory.set(name, fromInput(unescaped(value)));
  return name !== undefined;
}

/** What a program reads and writes. Files are written when they are closed. */
export class Streams {
  readonly #run: Run;
  readonly #memory: Memory;
  readonly #edits: Edits;
  readonly #readers = new Map<string, Reader>();
  readonly #writers = new Map<string, { operator: string; text: Output; size: number }>();
  #main = readerOf("");
  #argument = 0;
  #hasOpened = false;
  #buffered = 0;
  /** The file that `-i inplace` is replacing. */
  #replaced: { name: string; text: Output } | undefined;

  constructor(run: Run, memory: Memory) {
    this.#run = run;
    this.#memory = memory;
    this.#edits = new Edits(run);
  }

  #hold(size: number): void {
    this.#buffered += size;
    this.#run.work.held += size;
    if (this.#buffered > 24_000_000 || this.#readers.size + this.#writers.size > MAX_OPEN) {
      throw new Unsupported("so much in open files", "Use close().");
    }
  }

  /** Decodes enough for the next record. Only a plain separator can be found among the bytes. */
  #decode(reader: Reader, separator: string): void {
    const { bytes, decoded, text, at } = reader;
    const isPlain = separator.length === 1 && separator < "\x80";
    if (decoded === bytes.length || (isPlain && text.includes(separator, at))) return;
    const piece = isPlain ? linesFrom(bytes, decoded, this.#run.work, separator) : bytes.slice(decoded);
    if (!isPlain) this.#run.work.advance(piece.length);
    Object.assign(reader, { decoded: decoded + piece.length, text: text.slice(at) + fromBytes(piece), at: 0 });
  }

  *#next(reader: Reader): Paced<string | undefined> {
    const separator = this.#memory.text("RS");
    this.#decode(reader, separator);
    const { text } = reader;
    while (separator === "" && text[reader.at] === "\n") reader.at++;
    const start = reader.at;
    if (start >= text.length) return undefined;
    const found =
      separator.length === 1 ? undefined : yield* this.#memory.regex(separator || "\n\n+|\n$").find(text, start);
    if (found && found.end === found.start) throw new Unsupported("an RS that matches nothing");
    const end = separator.length === 1 ? text.indexOf(separator, start) : (found?.start ?? -1);
    reader.at = end < 0 ? text.length : (found?.end ?? end + 1);
    return text.slice(start, end < 0 ? undefined : end);
  }

  #finishFile(): void {
    if (this.#replaced) this.#edits.set(this.#replaced.name, this.#replaced.text.bytes());
    this.#replaced = undefined;
  }

  async #openNext(): Promise<boolean> {
    const memory = this.#memory;
    this.#finishFile();
    let name = "";
    while (!name && ++this.#argument < numberOf(memory.get("ARGC"))) {
      await this.#run.work.pace(1000);
      const argument = textOf(memory.table("ARGV").get(`${this.#argument}`));
      if (assignFrom(argument, memory)) continue;
      if (argument && (await this.#run.stat(argument))?.isDirectory)
        this.#run.warn(`warning: ${argument} is a directory: skipped`);
      else name = argument;
    }
    if (!name && this.#hasOpened) return false;
    this.#hasOpened = true;
    this.skipFile();
    this.#main = readerOf(await this.#run.bytesOrEnd(name || "-"));
    if (name && this.#run.flags.has("i")) this.#replaced = { name, text: new Output() };
    memory.set("FILENAME", name || "-");
    memory.set("FNR", 0);
    return true;
  }

  /** The next record of the files that were named. */
  async record(): Promise<string | undefined> {
    let record = await this.#run.work.finish(this.#next(this.#main));
    while (record === undefined && (await this.#openNext()))
      record = await this.#run.work.finish(this.#next(this.#main));
    if (record !== undefined)
      for (const name of ["NR", "FNR"]) this.#memory.set(name, numberOf(this.#memory.get(name)) + 1);
    return record;
  }

  skipFile(): void {
    this.#main = readerOf("");
  }

  /** The next record of a file or a command, or `null` when it cannot be read. */
  async recordOf(name: string, isCommand = false): Promise<string | undefined | null> {
    let reader = this.#readers.get(name);
    if (!reader) {
      await this.#run.work.pace(5000);
      const bytes = isCommand
        ? toBytes((await this.#run.shell(name)).stdout)
        : await this.#run.readBytes(name).catch(() => undefined);
      if (bytes === undefined) return null;
      reader = readerOf(bytes);
      this.#readers.set(name, reader);
      this.#hold(bytes.length);
    }
    return this.#run.work.finish(this.#next(reader));
  }

  write(text: string, operator?: string, name = "/dev/stdout"): void {
    if (!operator || name === "/dev/stdout") (this.#replaced?.text ?? this.#run.stdout).add(text);
    else if (name === "/dev/stderr") this.#run.stderr.add(text);
    else {
      const writer = this.#writers.get(name) ?? { operator, text: new Output(), size: 0 };
      this.#writers.set(name, writer);
      this.#hold(text.length);
      writer.size += text.length;
      writer.text.add(text);
    }
  }

  async system(command: string, input?: string): Promise<number> {
    for (const [name, { operator }] of [...this.#writers]) {
      if (operator === "|") continue;
      await this.close(name);
      this.write("", ">>", name);
    }
    const { stdout, exitCode } = await this.#run.shell(command, input);
    this.write(stdout);
    return exitCode;
  }

  async close(name: string): Promise<number> {
    const [writer, reader] = [this.#writers.get(name), this.#readers.get(name)];
    const bytes = writer?.text.bytes() ?? "";
    this.#writers.delete(name);
    this.#readers.delete(name);
    this.#hold(-(writer?.size ?? 0) - (reader?.bytes.length ?? 0));
    if (!writer) return reader ? 0 : -1;
    if (writer.operator === "|") return this.system(name, bytes);
    await this.#run.attempt(`cannot redirect to ${name}`, () => this.#run.write(name, bytes, writer.operator === ">>"));
    return 0;
  }

  async closeAll(): Promise<void> {
    this.#finishFile();
    await this.#edits.save(2);
    for (const name of this.#writers.keys()) await this.close(name);
  }
}
