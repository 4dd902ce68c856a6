// just-bash takes a signal too, but then it drops all that the script has printed, and a busy loop never lets the
// signal in. It keeps the output when a script passes a limit, so an interrupt is made to count as that.

import { type BashExecResult, type Command, type ExecOptions, getCommandNames } from "just-bash/browser";
import { clock } from "../lib/clock.ts";
import { INTERRUPTED_EXIT_CODE } from "../protocol/exec.ts";
import { newBash, type ShellSetup } from "./bash.ts";
import { TOOLS } from "./tools/index.ts";
import { commandNotFound } from "./tools/missing.ts";
import { yieldNowAndThen } from "./yielding.ts";

const LIMIT = "interrupt";
const LIMIT_MESSAGE = new RegExp(`bash: ${LIMIT}: .*\n`, "g");

/** Runs a script until `signal` aborts. It resolves only once the command that was running then has ended. */
export async function execInterruptibly(
  setup: ShellSetup,
  script: string,
  options: ExecOptions,
  signal: AbortSignal,
): Promise<BashExecResult> {
  let wasStopped = false;
  /** The report of a project's command that ended after the interrupt. A deploy may have gone through. */
  let last = { stdout: "", stderr: "" };

  const stoppable = (name: string, execute: Command["execute"]): Command => ({
    name,
    async execute(args, context) {
      function stopIfAsked(): void {
        wasStopped ||= signal.aborted;
        if (wasStopped) context.executionScope?.consumeLimited(LIMIT, 1, 0);
      }
      await yieldNowAndThen();
      stopIfAsked();
      return execute(args, context).finally(stopIfAsked);
    },
  });

  const bundled = getCommandNames().map((name) =>
    stoppable(name, async (args, { origCommand }) => {
      if (!origCommand) throw new Error("command not found");
      return origCommand(args);
    }),
  );
  const own = setup.customCommands.map((command) =>
    command === commandNotFound
      ? command
      : stoppable(command.name, async (args, context) => {
          const result = await command.execute(args, Object.create(context, { signal: { value: signal } }));
          if (signal.aborted && result.exitCode === 0 && !TOOLS.includes(command)) last = result;
          return result;
        }),
  );
  const sleep = (ms: number) => clock.wait(ms, signal);

  if (signal.aborted) return { stdout: "", stderr: "", exitCode: INTERRUPTED_EXIT_CODE, env: options.env ?? {} };
  const result = await newBash({ ...setup, customCommands: [...bundled, ...own], sleep }).exec(script, options);
  if (!wasStopped) return result;
  const stderr = result.stderr.replace(LIMIT_MESSAGE, "") + last.stderr;
  return { ...result, stdout: result.stdout + last.stdout, stderr, exitCode: INTERRUPTED_EXIT_CODE };
}
