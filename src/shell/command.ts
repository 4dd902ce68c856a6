import arg from "arg";
import type { Command, IFileSystem } from "just-bash";
import { withoutSecrets } from "../lib/redact.ts";
import type { Caveat } from "../protocol/caveats.ts";
import { messageOf } from "../protocol/errors.ts";
import type { Project } from "./project.ts";

/** What a command found. It exits 0 only when `ok`; `--json` prints `data` beside `ok`, in place of `text`. */
export interface Report {
  ok: boolean;
  text: string;
  data: object;
  /** What keeps it from being a plain pass. */
  caveats?: Caveat[];
}

export interface Invocation<Flags extends arg.Spec> {
  project: Project;
  /** The files as the calling shell sees them. */
  fs: IFileSystem;
  /** The parsed flags, and the other arguments under `_`. */
  args: arg.Result<Flags>;
  /** Aborted when the run is stopped. */
  signal?: AbortSignal;
}

export interface CommandSpec<Flags extends arg.Spec> {
  name: string;
  /** What follows the name on the usage line. */
  usage: string;
  help: string;
  flags: Flags;
  /** How many arguments besides flags it takes at most. */
  maxArguments: number;
  /** Its arguments are free text, which may start with a dash. */
  permissive?: boolean;
  run(invocation: Invocation<Flags>): Promise<Report>;
}

export type ProjectCommand = (project: Project) => Command;

/** Runs a command's work. The app's code has its secrets, so they are removed from what is reported or thrown. */
export async function reportOf(project: Project, work: () => Promise<Report>): Promise<Report> {
  const { env } = await project.grants();
  try {
    return withoutSecrets(await work(), env);
  } catch (error) {
    throw new Error(withoutSecrets(messageOf(error), env));
  }
}

const line = (text: string) => (text === "" || text.endsWith("\n") ? text : `${text}\n`);

/** Gives a command what all share: `--help`, `--json`, strict flags, and an exit code that follows its report. */
export function projectCommand<Flags extends arg.Spec>(spec: CommandSpec<Flags>): ProjectCommand {
  const usage = `Usage: ${[spec.name, spec.usage, "[--json]"].filter(Boolean).join(" ")}\n`;

  function parse(argv: string[]): arg.Result<Flags> {
    const args = arg({ ...spec.flags, "--json": Boolean }, { argv, permissive: spec.permissive });
    const extra = args._[spec.maxArguments];
    if (extra !== undefined) throw new Error(`unexpected argument: ${extra}`);
    return args as arg.Result<Flags>;
  }

  return (project) => ({
    name: spec.name,
    async execute(argv, { fs, signal }) {
      if (argv.includes("--help") || argv.includes("-h")) {
        return { stdout: `${usage}\n${line(spec.help)}`, stderr: "", exitCode: 0 };
      }
      const json = argv.includes("--json");
      const failure = (error: unknown, exitCode: number, hint = "") => ({
        stdout: json ? line(JSON.stringify({ ok: false, error: messageOf(error) })) : "",
        stderr: `${spec.name}: ${line(messageOf(error))}${hint}`,
        exitCode,
      });

      let args: arg.Result<Flags>;
      try {
        args = parse(argv);
      } catch (error) {
        return failure(error, 2, usage);
      }
      try {
        const { ok, text, data } = await reportOf(project, () => spec.run({ project, fs, args, signal }));
        return { stdout: line(json ? JSON.stringify({ ok, ...data }) : text), stderr: "", exitCode: ok ? 0 : 1 };
      } catch (error) {
        return failure(error, 1);
      }
    },
  });
}
