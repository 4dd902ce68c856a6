import { strftime } from "../dates/format.ts";
import { ToolError, Unsupported } from "../errors.ts";
import { CONTROLS } from "../strings.ts";
import { quoted, type Stat, tool } from "../tool.ts";
import { modeOf } from "./ls.ts";

const SUMMARY = "  File: %n\n  Size: %s\t%F\nAccess: (0%a/%A)\nModify: %y";

function fieldsOf(name: string, stat: Stat): Record<string, string | number> {
  const time = stat.mtime.getTime();
  const file = stat.size === 0 ? "regular empty file" : "regular file";
  return {
    n: name,
    N: quoted(name),
    s: stat.size,
    a: (stat.mode & 0o7777).toString(8),
    A: modeOf(stat),
    F: stat.isSymbolicLink ? "symbolic link" : stat.isDirectory ? "directory" : file,
    y: strftime("%F %T.%N %z", time),
    Y: strftime("%s", time),
    U: "user",
    G: "user",
    u: 1000,
    g: 1000,
    "%": "%",
  };
}

export const stat = tool({
  name: "stat",
  flags: "c,format= printf= L,dereference",
  async run(run) {
    const { flags } = run;
    if (flags.operands.length === 0) throw new ToolError("missing operand");
    const format =
      flags.value("printf")?.replace(/\\(.)/g, (_, letter) => CONTROLS[letter] ?? letter) ??
      `${flags.value("c") ?? SUMMARY}\n`;
    for (const name of flags.operands) {
      const found = await run.stat(name, flags.has("L"));
      if (!found) {
        run.fail(`cannot stat '${name}': No such file or directory`);
        continue;
      }
      const fields = fieldsOf(name, found);
      run.print(
        format.replace(/%(-?)(\d{0,3})(.)/g, (all, left, width, letter) => {
          if (fields[letter] === undefined) throw new Unsupported(`the format ${all}`);
          return `${fields[letter]}`[left ? "padEnd" : "padStart"](Number(width));
        }),
      );
    }
  },
});
