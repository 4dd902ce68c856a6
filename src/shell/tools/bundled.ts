import type { Command, ExecResult, ResolvedCommandContext } from "just-bash/browser";
import pLimit from "p-limit";
import { Pace } from "../../lib/pace.ts";
import { readLimit } from "../paced-files.ts";
import { REFUSED_EXIT_CODE, Unsupported } from "./errors.ts";

export const MAX_INPUT_BYTES = 1_000_000;
const BYTES_PER_MS = 5000;
/** just-bash's rg skips a file that has a NUL this early. */
const BINARY_TEST_BYTES = 8192;

/** Gives only the start of a large binary file. The command asks for many files at once, so they are read in turn. */
function startsOfBinaries() {
  const inTurn = pLimit(1);
  return async (size: number, read: () => Promise<Uint8Array>) => {
    if (size <= MAX_INPUT_BYTES) return undefined;
    const start = await inTurn(async () => Uint8Array.from((await read()).subarray(0, BINARY_TEST_BYTES)));
    return start.includes(0) ? start : undefined;
  };
}

/** just-bash's own text commands take each input in one step, at tens of times its size in memory. */
export async function onSmallInput(
  name: string,
  args: string[],
  context: ResolvedCommandContext,
  { readsStdin = true, skipsBinaries = false } = {},
): Promise<ExecResult> {
  const { origCommand } = context;
  if (!origCommand) throw new Error("command not found");
  let [largest, total] = [0, 0];
  function check(bytes: number): void {
    [largest, total] = [Math.max(largest, bytes), total + bytes];
    if (largest > MAX_INPUT_BYTES) throw new RangeError("The input is too large");
  }
  try {
    // The command may report the error as a missing file, so it is the size that counts.
    const result = await readLimit.run({ check, shorten: skipsBinaries ? startsOfBinaries() : undefined }, () => {
      check(args.reduce((sum, arg) => sum + arg.length, 0));
      if (readsStdin) check(String(context.stdin).length);
      return origCommand(args);
    });
    await new Pace().spend(total / BYTES_PER_MS);
    if (largest <= MAX_INPUT_BYTES) return result;
  } catch (error) {
    if (largest <= MAX_INPUT_BYTES) throw error;
  }
  const { message } = new Unsupported("this form with an input of more than 1 MB", "Cut it with head or split first.");
  return { stdout: "", stderr: `${name}: ${message}\n`, exitCode: REFUSED_EXIT_CODE };
}

/** `file` judges by a file's start, as the real one does. */
const SAMPLE_BYTES = 256_000;

const NAMES = "basename chmod column dirname du file ln mktemp readlink rmdir";

/** just-bash's own commands, which refuse a flag as the others here do. Its errors have no code, only this wording. */
export const BUNDLED: Command[] = NAMES.split(" ").map((name) => ({
  name,
  async execute(args, context) {
    const { origCommand } = context;
    if (!origCommand) throw new Error("command not found");
    const limit = { firstBytes: name === "file" ? SAMPLE_BYTES : undefined };
    const result = await (name === "column"
      ? onSmallInput(name, args, context)
      : readLimit.run(limit, origCommand, args));
    const flag = /^\w+: (?:invalid option --|unrecognized option) '(.*)'/.exec(result.stderr)?.[1];
    if (flag === undefined) return result;
    const { message } = new Unsupported(flag.startsWith("-") ? flag : `-${flag}`, `See \`${name} --help\`.`);
    return { stdout: "", stderr: `${name}: ${message}\n`, exitCode: REFUSED_EXIT_CODE };
  },
}));
