import { globOf } from "../regex/glob.ts";
import { tool } from "../tool.ts";
import { type Entry, entriesIn } from "../walk.ts";

export const tree = tool({
  name: "tree",
  flags: "a d f F L= I= dirsfirst noreport",
  errorCode: 2,
  async run(run) {
    const { flags } = run;
    const ignored = flags.values("I").flatMap((globs) => globs.split("|").map((glob) => globOf(glob, run.work)));
    const isShown = ({ name, stat }: Entry) =>
      (flags.has("a") || !name.startsWith(".")) &&
      (stat.isDirectory || !flags.has("d")) &&
      !ignored.some((glob) => glob.test(name));
    const counts = { folders: 0, files: 0 };

    async function draw(folder: string, margin: string, depth: number): Promise<void> {
      const entries = (await entriesIn(run, folder, false)).filter(isShown);
      if (flags.has("dirsfirst")) entries.sort((a, b) => Number(b.stat.isDirectory) - Number(a.stat.isDirectory));
      for (const [index, { name, path, stat }] of entries.entries()) {
        const isLast = index === entries.length - 1;
        const mark = stat.isSymbolicLink
          ? ` -> ${await run.fs.readlink(run.path(path))}`
          : stat.isDirectory && flags.has("F")
            ? "/"
            : "";
        run.print(`${margin}${isLast ? "└" : "├"}── ${flags.has("f") ? path : name}${mark}\n`);
        counts[stat.isDirectory ? "folders" : "files"]++;
        if (stat.isDirectory && depth < (flags.count("L") ?? Infinity))
          await draw(path, margin + (isLast ? "    " : "│\u00a0\u00a0 "), depth + 1);
      }
    }

    for (const name of flags.operands.length > 0 ? flags.operands : ["."]) {
      run.print(`${name}${flags.has("F") ? "/" : ""}\n`);
      counts.folders++;
      await draw(name, "", 1);
    }
    const { folders, files } = counts;
    const report = `${folders} director${folders === 1 ? "y" : "ies"}${flags.has("d") ? "" : `, ${files} file${files === 1 ? "" : "s"}`}`;
    if (!flags.has("noreport")) run.print(`\n${report}\n`);
  },
});
