import { build } from "../../operations/build.ts";
import { Candidate } from "../../operations/candidate.ts";

import { projectCommand } from "../command.ts";

export const buildCommand = projectCommand({
  name: "build",
  usage: "",
  help: "Compiles the capsule, loads its server, runs seed and the queries on scratch data, and refreshes Preview.\nIt does not check types: lint does.",
  flags: {},
  maxArguments: 0,
  run: async ({ project, signal }) => build(await Candidate.of(project, signal)),
});
