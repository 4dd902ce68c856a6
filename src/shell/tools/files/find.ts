import { posix } from "node:path";
import { ToolError } from "../errors.ts";
import { tool } from "../tool.ts";
import { type Entry, entriesIn } from "../walk.ts";
import { Expression } from "./find-expression.ts";

export const find = tool({
  name: "find",
  async run(run) {
    const words = run.flags.operands;
    const followsLinks = /^-[LP]$/.test(words[0] ?? "") && words.shift() === "-L";
    const count = words.findIndex((word) => /^(-.|[(!]$)/.test(word));
    const starts = words.splice(0, count < 0 ? words.length : count);
    // -delete goes depth first, so -prune would come too late to spare a folder.
    if (words.includes("-delete") && words.includes("-prune") && !words.includes("-depth")) {
      throw new ToolError("-prune does nothing with -delete. Use -not -path");
    }
    const expression = new Expression(words, run);
    const test = await expression.parse();

    async function visit(entry: Entry): Promise<void> {
      const { path, stat, depth } = entry;
      const apply = () => depth >= expression.minDepth && !expression.hasQuit && test(entry);
      expression.isPruned = false;
      if (!expression.isDepthFirst) await apply();
      if (stat.isDirectory && depth < expression.maxDepth && !expression.isPruned && !expression.hasQuit) {
        for (const inner of await entriesIn(run, path, followsLinks, depth + 1)) await visit(inner);
      }
      if (expression.isDepthFirst) await apply();
    }

    for (const path of starts.length > 0 ? starts : ["."]) {
      const stat = await run.stat(path, followsLinks);
      if (stat) await visit({ path, name: posix.basename(path) || "/", stat, depth: 0 });
      else run.fail(`'${path}': No such file or directory`);
    }
    for (const { words, paths } of expression.batches) {
      if (paths.length > 0 && (await run.spawn([...words, ...paths])) !== 0) run.exitCode = 1;
    }
  },
});
