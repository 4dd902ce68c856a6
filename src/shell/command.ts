import arg from "arg";
import type { Command, IFileSystem } from "just-bash";
import type { Project } from "../operations/project.ts";
import { perform, type Report } from "../operations/report.ts";
import { ApiError, apiErrorOf, messageOf } from "../protocol/errors.ts";
import type { FileAccess } from "../workspace/access.ts";

interface Invocation<Flags extends arg.Spec> {
  project: Project;
  /** The files as the calling shell sees them. */
  fs: IFileSystem;
  cwd: string;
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
  /** It exits 0 only when `ok`. `--json` prints `data` beside `ok`, in place of `text`. `note` goes to stderr. */
  run(invocation: Invocation<Flags>): Promise<Report<object> & { note?: string }>;
}

/** `onBug` is told of a failure of the builder itself, which a script could otherwise hide. */
export type ProjectCommand = (project: Project, onBug: (error: ApiError) => void, files: FileAccess) => Command;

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

  return (project, onBug) => ({
    name: spec.name,
    async execute(argv, { fs, cwd, signal }) {
      if (argv.includes("--help") || argv.includes("-h")) {
        return { stdout: `${usage}\n${line(spec.help)}`, stderr: "", exitCode: 0 };
      }
      const json = argv.includes("--json");
      const failure = ({ code, message }: ApiError, exitCode: number, hint = "") => ({
        stdout: json ? line(JSON.stringify({ ok: false, code, error: message })) : "",
        stderr: `${spec.name}: ${line(message)}${hint}`,
        exitCode,
      });

      let args: arg.Result<Flags>;
      try {
        args = parse(argv);
      } catch (error) {
        return failure(new ApiError("bad_request", messageOf(error)), 2, usage);
      }
      try {
        const report = await perform(project, signal, () => spec.run({ project, fs, cwd, args, signal }));
        const { ok, text, data, note = "" } = report;
        const printed = json ? JSON.stringify({ ok, code: report.ok ? undefined : report.code, ...data }) : text;
        return { stdout: line(printed), stderr: json ? "" : line(note), exitCode: ok ? 0 : 1 };
      } catch (thrown) {
        const error = apiErrorOf(thrown);
        if (error.code === "internal") onBug(error);
        return failure(error, 1);
      }
    },
  });
}
