import type { Command, ExecResult, IFileSystem, ResolvedCommandContext } from "just-bash/browser";
import { onSmallInput } from "./bundled.ts";
import { reasonOf, ToolError, Unsupported } from "./errors.ts";
import { Flags, flagNames } from "./flags.ts";
import { MAX_OUTPUT_BYTES, Output, TooMuchOutput } from "./output.ts";
import { countOf } from "./scan.ts";
import { fromBytes, TextBuilder } from "./strings.ts";
import { wantedOf } from "./wanted.ts";
import { Work } from "./work.ts";

export type Stat = Awaited<ReturnType<IFileSystem["stat"]>>;

/** What a call to the file system counts as, in steps. */
const FILE_STEPS = 5000;
/** Longer output stays bytes on its way to a pipe or a file. */
const MAX_DECODED_BYTES = 256_000;

/** The flag by which the shell tells a tool that it has input, even if that is empty. */
export const HAS_INPUT = "--stdin";

interface ToolSpec {
  name: string;
  /** As `Flags` reads them. Without it, every argument is an operand. */
  flags?: string;
  /** No flag follows the first operand. */
  endAtOperand?: boolean;
  /** The exit code of an error. The default is 1. */
  errorCode?: number;
  /** What only just-bash's command has. Programs may rely on it, so that one runs, with a warning. */
  approximates?: RegExp;
  /** Whether, with these arguments, that command reads a binary file only to skip it. */
  skipsBinaries?(args: string[]): boolean;
  /** Its memory for each byte of an input. The default is 4: the input, a copy, and the output twice. */
  appetite?: number;
  run(run: Run): Promise<void>;
}

export const quoted = (word: string): string => `'${word.replaceAll("'", "'\\''")}'`;

export const mayDiffer = (name: string, what: string): string =>
  `warning: with ${what}, the result may not be the real ${name}'s`;

/** A path below another, which keeps the spelling that was given. */
export const below = (folder: string, name: string): string => `${folder}${/(^|\/)$/.test(folder) ? "" : "/"}${name}`;

/** One run of a tool. Its text is that of lossless-text.ts, so that any bytes pass through unchanged. */
export class Run {
  readonly flags: Flags;
  readonly context: ResolvedCommandContext;
  readonly fs: IFileSystem;
  readonly work: Work;
  readonly stdout = new Output();
  readonly stderr = new TextBuilder();
  exitCode = 0;
  readonly #spec: ToolSpec;
  #hasReadStdin = false;

  constructor(spec: ToolSpec, flags: Flags, context: ResolvedCommandContext) {
    this.#spec = spec;
    this.flags = flags;
    this.context = context;
    this.fs = context.fs;
    this.work = new Work(context.signal);
  }

  print(text: string): void {
    this.stdout.add(text);
  }

  printBytes(bytes: string): void {
    this.stdout.addBytes(bytes);
  }

  warn(message: string): void {
    this.stderr.add(`${this.#spec.name}: ${message}\n`);
  }

  /** Reports an error, after which the tool goes on. */
  fail(message: string, exitCode = this.#spec.errorCode ?? 1): void {
    this.warn(message);
    this.exitCode = exitCode;
  }

  /** Gives `undefined` when a file's error has been reported. */
  async attempt<T>(what: string, action: () => Promise<T>, exitCode?: number): Promise<T | undefined> {
    await this.work.pace(FILE_STEPS);
    try {
      return await action();
    } catch (error) {
      if (error instanceof Unsupported || this.context.signal?.aborted) throw error;
      this.fail(`${what}: ${reasonOf(error)}`, exitCode);
    }
  }

  path(name: string): string {
    if (name === "") throw new Error("ENOENT: an empty name");
    return this.fs.resolvePath(this.context.cwd, name);
  }

  /** `undefined` when there is no such file. */
  async stat(name: string, followsLink = true): Promise<Stat | undefined> {
    await this.work.pace(FILE_STEPS / 10);
    if (name === "") return undefined;
    const follows = followsLink || name.endsWith("/");
    const stat = await this.fs[follows ? "stat" : "lstat"](this.path(name)).catch(() => undefined);
    return name.endsWith("/") && !stat?.isDirectory ? undefined : stat;
  }

  async list(folder: string): Promise<string[]> {
    await this.work.pace(FILE_STEPS);
    return (await this.fs.readdir(this.path(folder))).sort();
  }

  /** One character for each byte. scan.ts has the ways through it. */
  async readBytes(name: string): Promise<string> {
    if (name === "/dev/null") return "";
    const isStdin = name === "-" || name === "/dev/stdin";
    if (isStdin && this.#hasReadStdin) return "";
    this.#hasReadStdin ||= isStdin;
    const stdin = isStdin ? String(this.context.stdin) : undefined;
    this.stdout.flush();
    const size = stdin?.length ?? (await this.stat(name))?.size ?? 0;
    await this.work.reserve(size * (this.#spec.appetite ?? 4) + 2 * this.stdout.size);
    return stdin ?? this.fs.readFile(this.path(name), "latin1");
  }

  /** All of a file as text, for what is mostly small, such as a program. */
  async read(name: string): Promise<string> {
    return fromBytes(await this.readBytes(name));
  }

  /** For a file without which the tool cannot go on. */
  bytesOrEnd(name: string): Promise<string> {
    return this.readBytes(name).catch((error) => {
      throw error instanceof Unsupported ? error : new ToolError(`${name}: ${reasonOf(error)}`);
    });
  }

  async readOrEnd(name: string): Promise<string> {
    return fromBytes(await this.bytesOrEnd(name));
  }

  /** The files that can be read, or else the standard input. */
  async *inputs(names = this.flags.operands): AsyncGenerator<{ name: string; bytes: string }> {
    for (const name of names.length > 0 ? names : ["-"]) {
      const bytes = await this.attempt(name, () => this.readBytes(name));
      if (bytes !== undefined) yield { name, bytes };
    }
  }

  /** The inputs, one after the other. */
  async allInput(): Promise<string> {
    let all = "";
    for await (const { bytes } of this.inputs()) {
      all += bytes;
      if (all.length > MAX_OUTPUT_BYTES) throw new Unsupported(`more than ${MAX_OUTPUT_BYTES / 1_000_000} MB of input`);
    }
    return all;
  }

  async write(name: string, bytes: string, appends = false): Promise<void> {
    if (name === "/dev/stdout") this.printBytes(bytes);
    else if (name === "/dev/stderr") this.stderr.add(fromBytes(bytes));
    else if (name !== "/dev/null")
      await this.fs[appends ? "appendFile" : "writeFile"](this.path(name), bytes, "binary");
  }

  /** Runs a script in a shell of its own, with bytes for its input, and passes its errors on. */
  async shell(script: string, stdin = "", cwd = this.context.cwd): Promise<{ stdout: string; exitCode: number }> {
    const { exec, signal, exportedEnv } = this.context;
    if (!exec) throw new Unsupported("running a command");
    const env = { ...exportedEnv, PWD: cwd };
    const options = { cwd, env, signal, stdin, stdinKind: "bytes", rawScript: true } as const;
    // Parsing it.
    await this.work.pace(FILE_STEPS + 40 * Math.min(script.length, 500_000));
    const result = await this.work.aside(() => exec(script, options));
    signal?.throwIfAborted();
    this.stderr.add(result.stderr);
    return result;
  }

  /** Runs a command as if it had been typed, and gives its exit code. */
  async spawn(words: string[], cwd?: string): Promise<number> {
    const { stdout, exitCode } = await this.shell(words.map(quoted).join(" "), "", cwd);
    this.print(stdout);
    return exitCode;
  }
}

function resultOf(run: Run): ExecResult {
  const { exitCode } = run;
  const [bytes, stderr] = [run.stdout.bytes(), run.stderr.toString()];
  const stdout = stderr || bytes.length <= MAX_DECODED_BYTES ? fromBytes(bytes) : undefined;
  // As text, each byte that is not UTF-8 would count as three against the limit. But `2>&1` can join only text.
  if (stdout !== undefined && (stderr || stdout.isWellFormed()))
    return { stdout, stdoutKind: "text", stderr, exitCode };
  return { stdout: bytes, stdoutKind: "bytes", stdoutEncoding: "binary", stderr, exitCode };
}

/** Drops the end of an output that is too long, if its reader would never get there. */
function cutForReader({ context, stdout }: Run): boolean {
  const wanted = wantedOf(context);
  if (!wanted || stdout.size <= MAX_OUTPUT_BYTES) return false;
  for (const size of [MAX_DECODED_BYTES, MAX_OUTPUT_BYTES]) {
    if (size < wanted.bytes || countOf("\n", stdout.start(size)) < wanted.lines) continue;
    stdout.cut(size);
    return true;
  }
  return false;
}

async function perform(spec: ToolSpec, args: string[], context: ResolvedCommandContext): Promise<ExecResult> {
  const flags = new Flags(spec.flags ?? "", spec.flags === undefined ? ["--", ...args] : args, spec.endAtOperand);
  const run = new Run(spec, flags, context);
  try {
    await spec.run(run);
    run.stdout.flush();
  } catch (error) {
    if (error instanceof TooMuchOutput && cutForReader(run)) return resultOf(run);
    // Only a program that nests or calls itself too deeply overflows the stack.
    if (error instanceof RangeError && error.message.includes("call stack")) throw new Unsupported("nesting so deeply");
    // A refusal drops the output, since half of an answer could pass for the whole in a pipe.
    if (!(error instanceof ToolError) || error instanceof Unsupported) throw error;
    run.fail(error.message, error.exitCode);
  } finally {
    run.work.release();
  }
  return resultOf(run);
}

/** A command in place of just-bash's, which does as the real tool does or else says that it cannot. */
export function tool(spec: ToolSpec): Command {
  const { name, flags, errorCode = 1, approximates } = spec;
  return {
    name,
    async execute(args, context) {
      if (flags !== undefined && args[0] === "--help") {
        return { stdout: `${name} takes these flags: ${flagNames(flags)}\n`, stderr: "", exitCode: 0 };
      }
      try {
        return await perform(spec, args, context);
      } catch (error) {
        if (!(error instanceof ToolError)) throw error;
        if (!(error instanceof Unsupported && approximates?.test(error.what) && context.origCommand)) {
          return { stdout: "", stderr: `${name}: ${error.message}\n`, exitCode: error.exitCode ?? errorCode };
        }
        const result = await onSmallInput(
          name,
          args.filter((arg) => arg !== HAS_INPUT),
          context,
          { skipsBinaries: spec.skipsBinaries?.(args) },
        );
        return { ...result, stderr: `${name}: ${mayDiffer(name, error.what)}\n${result.stderr}` };
      }
    },
  };
}
