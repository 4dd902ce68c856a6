import { withoutSecrets } from "../../lib/redact.ts";
import { untilAborted } from "../../lib/until-aborted.ts";
import type { GitRequest } from "../../protocol/objects.ts";
import { withRoomFor } from "../../workspace/room.ts";
import type { ProjectCommand } from "../command.ts";
import { takeTurn } from "../take-turn.ts";

const USE_THE_NETWORK = ["clone", "fetch", "pull", "push"];
/** just-git refuses `--quiet`, which for these changes only what is printed. */
const MAY_BE_QUIET = [
  "init",
  "commit",
  "clone",
  "fetch",
  "pull",
  "push",
  "checkout",
  "switch",
  "merge",
  "reset",
  "stash",
];

const refusal = (text: string) => ({ stdout: "", stderr: `git: ${text}\n`, exitCode: 1 });

/** just-git. A person's reaches GitHub through their Account, and the agent's has no network. */
export const gitCommand: ProjectCommand = (project, _onBug, files) => ({
  name: "git",
  async execute(argv, { fs, cwd: from, stdin, signal }) {
    const given = argv.filter((word, index) => index > 0 || word !== "--no-pager");
    const cwd = given[0] === "-C" ? fs.resolvePath(from, given.splice(0, 2)[1] ?? ".") : from;
    const [command = "--help"] = given;
    // just-git answers an option that it does not know with its help, and success.
    if (/^-(?!-help$|-version$|h$)/.test(command)) return refusal(`${command} is not supported before a command`);
    if (project.actor === "agent" && USE_THE_NETWORK.includes(command))
      return refusal(`only a person can ${command}. They do it in the project's GitHub tab`);

    const withoutQuiet = (word: string, index: number) =>
      /^-\w*m$/.test(given[index - 1] ?? "")
        ? word
        : /^(?:-q|--quiet)$/.test(word)
          ? []
          : word.replace(/^(-a?)q(?=\w*$)/, "$1");
    const args = MAY_BE_QUIET.includes(command) ? given.flatMap(withoutQuiet) : given;
    const send = (request: GitRequest) => untilAborted(project.account().sendGitRequest(request), signal);
    const user = {
      identity: await project.account().gitIdentity(),
      send: project.actor === "person" ? send : undefined,
    };
    const { runGit } = await import("../../workspace/git/run.ts");
    const run = () => withRoomFor(files.tree, () => runGit({ fs, files }, user, args, { cwd, stdin }), signal);
    // A deploy must not read half a checkout, nor wait for the network.
    const { cause: _, ...result } = await (USE_THE_NETWORK.includes(command)
      ? run()
      : takeTurn(project.inTurn, signal, run));
    return withoutSecrets(result, await project.secrets());
  },
});
