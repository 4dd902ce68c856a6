import { Candidate } from "../../operations/candidate.ts";
import { lint } from "../../operations/lint.ts";

import { projectCommand } from "../command.ts";

export const lintCommand = projectCommand({
  name: "lint",
  usage: "",
  help: "Checks syntax, imports and strict types in the server, the client and the tests.\nIt names each global that the server lacks, and in a capsule/* app each fetch outside an action.\nLakebed's source rules apply when the project's target is Lakebed.\nWhere the app is shown in a frame, it warns of what cannot work there.\nErrors that the project came with, as in an import, are warnings.",
  flags: {},
  maxArguments: 0,
  run: async ({ project, signal }) => lint(await Candidate.of(project, signal)),
});
