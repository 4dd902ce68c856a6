import { Candidate } from "../../operations/candidate.ts";
import { listSetup } from "../../operations/setup/list.ts";
import { projectCommand } from "../command.ts";

export const setupCommand = projectCommand({
  name: "setup",
  usage: "",
  help: "Lists the sign-in, mail, payments, AI, secrets and hosts that the app uses, and which a person has yet to provide.",
  flags: {},
  maxArguments: 0,
  run: async ({ project, signal }) => listSetup(await Candidate.of(project, signal)),
});
