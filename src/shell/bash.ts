import { Bash, type BashOptions, type Command } from "just-bash/browser";
import { giveJqOnlyJson } from "./db-into-jq.ts";
import { pipelinesIn } from "./syntax.ts";

export type ShellSetup = Omit<BashOptions, "customCommands"> & { customCommands: Command[] };

export function newBash(setup: ShellSetup): Bash {
  const bash = new Bash(setup);
  bash.registerTransformPlugin({
    name: "pipelines",
    transform({ ast }) {
      for (const pipeline of pipelinesIn(ast)) giveJqOnlyJson(pipeline);
      return { ast };
    },
  });
  return bash;
}
