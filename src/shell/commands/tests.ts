import { Candidate } from "../../operations/candidate.ts";
import { tests } from "../../operations/tests.ts";

import { projectCommand } from "../command.ts";

export const testsCommand = projectCommand({
  name: "tests",
  usage: "[filter]",
  help: "Runs *.test.ts and *.test.tsx, each test on an empty scratch database.\nWith a filter, it runs the tests whose file or name holds that text.",
  flags: {},
  maxArguments: 1,
  run: async ({ project, args, signal }) => tests(await Candidate.of(project, signal), args._[0]),
});
