import { Candidate } from "../../operations/candidate.ts";
import { privacy } from "../../operations/privacy.ts";

import { projectCommand } from "../command.ts";

export const privacyCommand = projectCommand({
  name: "privacy",
  usage: "",
  help: "Writes rows as one user on scratch data, then calls the queries as another user and as nobody.\nIt lists what they could read. That is a warning, since some apps share on purpose.",
  flags: {},
  maxArguments: 0,
  run: async ({ project, signal }) => privacy(await Candidate.of(project, signal)),
});
