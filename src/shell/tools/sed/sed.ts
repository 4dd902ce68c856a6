import { posix } from "node:path";
import { Edits } from "../edits.ts";
import { ToolError } from "../errors.ts";
import { Output } from "../output.ts";
import { textLinesIn } from "../scan.ts";
import { type Run, tool } from "../tool.ts";
import type { Work } from "../work.ts";
import { Editor, type Input } from "./editor.ts";
import { parseScript } from "./script.ts";

const UNREADABLE = 2;
const UNWRITABLE = 4;

/** The lines of several files as one stream. A file is read only when its turn comes. */
function inputOf(names: string[], end: string, work: Work, read: (name: string) => Promise<string | undefined>): Input {
  let [file, endsWell, opened] = ["", true, 0];
  let lines: Iterator<string, undefined> | undefined;
  let ahead: string | undefined;
  async function isDone(): Promise<boolean> {
    while (ahead === undefined && opened < names.length) {
      file = names[opened++] ?? "";
      const bytes = (await read(file)) ?? "";
      [lines, endsWell] = [textLinesIn(bytes, work, end), bytes.endsWith(end)];
      ahead = lines.next().value;
    }
    return ahead === undefined;
  }
  return {
    isDone,
    async next() {
      if (ahead === undefined && (await isDone())) return undefined;
      const text = ahead ?? "";
      ahead = lines?.next().value;
      return { file, text, isEnded: endsWell || ahead !== undefined };
    },
  };
}

async function scriptOf(run: Run): Promise<string> {
  const parts = [];
  for (const { key, value } of run.flags.given) {
    if (key === "e") parts.push(value);
    if (key === "f") parts.push((await run.readOrEnd(value)).replace(/\n$/, ""));
  }
  const script = parts.length > 0 ? parts.join("\n") : run.flags.operands.shift();
  if (script === undefined) throw new ToolError("no script given");
  return script;
}

const backupOf = (name: string, suffix: string) =>
  suffix.includes("*") ? posix.join(posix.dirname(name), suffix.replaceAll("*", posix.basename(name))) : name + suffix;

export const sed = tool({
  name: "sed",
  flags: `n,quiet,silent e,expression= f,file= E,r,regexp-extended i,in-place=? s,separate z,null-data l,line-length=
    u,unbuffered b,binary follow-symlinks`,
  async run(run) {
    const { flags } = run;
    const script = await scriptOf(run);
    const editor = new Editor(parseScript(script, run), run, flags.has("n") || script.startsWith("#n\n"));
    const end = flags.has("z") ? "\0" : "\n";
    const suffix = flags.value("i");
    const edits = new Edits(run);
    const read = async (name: string) =>
      edits.get(name) ?? run.attempt(`can't read ${name}`, () => run.readBytes(name), UNREADABLE);

    async function editInPlace(name: string): Promise<void> {
      if ((await run.stat(name))?.isDirectory) return run.fail(`couldn't edit ${name}: not a regular file`, UNWRITABLE);
      const before = await read(name);
      if (before === undefined) return;
      const output = new Output();
      await editor.edit(
        inputOf([name], end, run.work, async () => before),
        output,
      );
      const after = output.bytes();
      if (suffix) edits.set(backupOf(name, suffix), before);
      if (after === before) return;
      if (!flags.has("follow-symlinks") && (await run.stat(name, false))?.isSymbolicLink) edits.replacedLinks.add(name);
      edits.set(name, after);
    }

    if (suffix !== undefined && flags.operands.length === 0) throw new ToolError("no input files");
    if (suffix !== undefined && script === "" && flags.operands.length > 1) run.warn("here -i takes no '' after it");
    const names = flags.operands.length > 0 ? flags.operands : ["-"];
    for (const stream of flags.has("i", "s") ? names.map((name) => [name]) : [names]) {
      if (editor.exitCode !== undefined || run.exitCode === UNWRITABLE) break;
      if (suffix === undefined) await editor.edit(inputOf(stream, end, run.work, read), run.stdout);
      else for (const name of stream) await editInPlace(name);
    }
    for (const [name, { output }] of editor.written) edits.set(name, output.bytes());
    await edits.save(UNWRITABLE);
    run.exitCode ||= editor.exitCode ?? 0;
  },
});
