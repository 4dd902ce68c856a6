// just-bash takes a signal too, but then it drops all that the script has printed, and a busy loop never lets the
// signal in. It keeps the output when a script passes a limit, so an interrupt is made to count as that.

import { type BashExecResult, type Command, type ExecOptions, getCommandNames } from "just-bash/browser";
import { INTERRUPTED_EXIT_CODE } from "../protocol/exec.ts";
import { newBash, type ShellSetup } from "./bash.ts";
import { INTERRUPTED } from "./hooks.ts";
import { TOOLS } from "./tools/index.ts";
import { commandNotFound } from "./tools/missing.ts";

const LIMIT_MESSAGE = new RegExp(`bash: ${INTERRUPTED}\\b.*\n`, "g");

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
        if (wasStopped) context.executionScope?.consumeLimited(INTERRUPTED, 1, 0);
      }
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

  if (signal.aborted) return { stdout: "", stderr: "", exitCode: INTERRUPTED_EXIT_CODE, env: options.env ?? {} };
  const result = await newBash({ ...setup, customCommands: [...bundled, ...own] }).exec(script, options);
  if (!wasStopped && !(signal.aborted && result.stderr.includes(`bash: ${INTERRUPTED}`))) return result;
  const stderr = result.stderr.replace(LIMIT_MESSAGE, "") + last.stderr;
  return { ...result, stdout: result.stdout + last.stdout, stderr, exitCode: INTERRUPTED_EXIT_CODE };
}
