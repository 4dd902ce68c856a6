import { ToolError, Unsupported } from "../errors.ts";
import { tool } from "../tool.ts";
import { Interpreter } from "./interpreter.ts";
import { parseProgram } from "./parse.ts";
import { assignFrom } from "./streams.ts";
import { fromInput, unescaped } from "./values.ts";

export const awk = tool({
  name: "awk",
  flags: "F,field-separator= v,assign= f,file= i,include=",
  endAtOperand: true,
  errorCode: 2,
  async run(run) {
    const { flags } = run;
    if (flags.values("i").some((name) => name !== "inplace")) throw new Unsupported("-i with anything but inplace");
    const parts = flags.has("f") ? [] : flags.operands.splice(0, 1);
    for (const file of flags.values("f")) parts.push(await run.readOrEnd(file));
    if (parts.length === 0) throw new ToolError("no program given");
    const text = parts.join("\n");
    run.work.spend(200 * text.length);
    const interpreter = new Interpreter(parseProgram(text), run);
    const { memory } = interpreter;
    const fill = (name: string, entries: [string, string][]) => {
      const table = memory.table(name);
      for (const [key, value] of entries) memory.put(table, key, fromInput(value));
    };
    fill("ENVIRON", Object.entries(run.context.exportedEnv ?? {}));
    fill("ARGV", Object.entries(["awk", ...flags.operands]));
    memory.set("ARGC", flags.operands.length + 1);
    memory.set("FS", unescaped(flags.value("F") ?? " "));
    for (const each of flags.values("v"))
      if (!assignFrom(each, memory)) throw new ToolError(`\`${each}' is not of the form var=value`);
    await interpreter.run();
  },
});
