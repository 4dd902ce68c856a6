import { deploy } from "../../operations/deploy.ts";
import { DeployBody } from "../../protocol/api.ts";
import { parseInput } from "../../protocol/errors.ts";
import { projectCommand } from "../command.ts";

export const deployCommand = projectCommand({
  name: "deploy",
  usage: "[--target builtin|lakebed] [--force] [--confirm <id>]",
  help: [
    "Runs build, lint, tests and browse, publishes the app, and checks that it answers.",
    "  --target   Where to publish. The project remembers it for the next deploy.",
    "  --force    Deploy although lint, tests or browse fail, or a query always throws. For a person only.",
    "  --confirm  Accept a risk that an earlier deploy named. For a person only.",
  ].join("\n"),
  flags: { "--target": String, "--force": Boolean, "--confirm": [String] },
  maxArguments: 0,
  run({ project, args, signal }) {
    const options = { target: args["--target"], force: args["--force"], confirm: args["--confirm"] };
    return deploy(project, parseInput(DeployBody, options), signal);
  },
});
