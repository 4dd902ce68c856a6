import { Candidate } from "../../operations/candidate.ts";
import { lint } from "../../operations/lint.ts";
import { DeployBody } from "../../protocol/api.ts";
import { parseInput } from "../../protocol/errors.ts";
import { projectCommand } from "../command.ts";

export const lintCommand = projectCommand({
  name: "lint",
  usage: "[--target builtin|lakebed]",
  help: "Checks syntax, imports and strict types in the server, the client and the tests.\nIt names each global that the server lacks, and in a capsule/* app each fetch outside an action.\nLakebed's source rules apply when the project's target is Lakebed.\nWhere the app is shown in a frame, it warns of what cannot work there.\nErrors that the project came with, as in an import, are warnings.\n  --target   Check for this target, and leave the project's as it is.",
  flags: { "--target": String },
  maxArguments: 0,
  async run({ project, args, signal }) {
    const { target } = parseInput(DeployBody, { target: args["--target"] });
    return lint(await Candidate.of(project, signal, target));
  },
});
