import type { Command, ExecResult, ResolvedCommandContext } from "just-bash/browser";
import { Pace } from "../../lib/pace.ts";
import { readLimit } from "../paced-files.ts";
import { REFUSED_EXIT_CODE, Unsupported } from "./errors.ts";

export const MAX_INPUT_BYTES = 1_000_000;
const BYTES_PER_MS = 5000;

/** just-bash's own text commands take each input in one step, at tens of times its size in memory. */
export async function onSmallInput(
  name: string,
  args: string[],
  context: ResolvedCommandContext,
  readsStdin = true,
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
    const result = await readLimit.run({ check }, () => {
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
