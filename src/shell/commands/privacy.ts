import { Candidate } from "../../operations/candidate.ts";
import { privacy } from "../../operations/privacy.ts";

import { projectCommand } from "../command.ts";

export const privacyCommand = projectCommand({
  name: "privacy",
  usage: "",
  help: `Writes rows as one user on scratch data, then calls the handlers as another user and as nobody.
It lists what they could read, change or delete, and what it could not try. It exits 0 whatever it finds.
A comment \`// public: <reason>\` above a handler excuses what is shared on purpose.`,
  flags: {},
  maxArguments: 0,
  run: async ({ project, signal }) => privacy(await Candidate.of(project, signal)),
});
