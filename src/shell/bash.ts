import { Bash, type BashOptions, type Command, type IFileSystem } from "just-bash/browser";
import { giveJqOnlyJson } from "./db-into-jq.ts";
import type { hooksFor } from "./hooks.ts";
import { pipelinesIn } from "./syntax.ts";
import { tellRgOfItsInput } from "./tools/search/rg.ts";

export type ShellSetup = Omit<BashOptions, "customCommands"> & {
  customCommands: Command[];
  fs: IFileSystem;
  hooks: ReturnType<typeof hooksFor>;
};

export function newBash(setup: ShellSetup): Bash {
  const bash = new Bash(setup);
  bash.registerTransformPlugin({
    name: "pipelines",
    transform({ ast }) {
      for (const pipeline of pipelinesIn(ast)) {
        giveJqOnlyJson(pipeline);
        tellRgOfItsInput(pipeline);
      }
      return { ast };
    },
  });
  return bash;
}
