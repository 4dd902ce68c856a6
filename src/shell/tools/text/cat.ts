import { CONTROLS, checkCount, linesOf, toBytes } from "../strings.ts";
import { tool } from "../tool.ts";

/** A byte in the notation of `cat -v`. */
function visible(byte: string): string {
  const code = byte.charCodeAt(0);
  if (code > 127) return `M-${visible(String.fromCharCode(code - 128))}`;
  return code < 32 || code === 127 ? `^${String.fromCharCode(code ^ 64)}` : byte;
}

export const cat = tool({
  name: "cat",
  flags: "n,number b,number-nonblank s,squeeze-blank A,show-all E,show-ends T,show-tabs v,show-nonprinting e t u",
  async run(run) {
    const { flags } = run;
    let [number, isAtStart, wasBlank] = [0, true, false];
    for await (const { text } of run.inputs()) {
      if (flags.given.length === 0) run.print(text);
      const lines = flags.given.length === 0 ? [] : linesOf(text);
      for (const [index, line] of lines.entries()) {
        await run.work.pace(100 + line.length);
        const isBlank = isAtStart && line === "";
        if (isBlank && wasBlank && flags.has("s")) continue;
        if (isAtStart && (flags.has("b") ? !isBlank : flags.has("n"))) run.print(`${`${++number}`.padStart(6)}\t`);
        [isAtStart, wasBlank] = [index < lines.length - 1 || text.endsWith("\n"), isBlank];
        let shown = flags.has("v", "A", "e", "t") ? toBytes(line).replace(/[^\t -~]/g, visible) : line;
        if (flags.has("T", "A", "t")) shown = shown.replaceAll("\t", "^I");
        run.print(!isAtStart ? shown : flags.has("E", "A", "e") ? `${shown.replace(/\r$/, "^M")}$\n` : `${shown}\n`);
      }
    }
  },
});

export const paste = tool({
  name: "paste",
  flags: "s,serial d,delimiters=",
  async run(run) {
    const { flags } = run;
    const delimiters = Array.from((flags.value("d") ?? "\t").matchAll(/\\(.)|./gsu), ([all, letter]) =>
      letter === undefined ? all : letter === "0" ? "" : (CONTROLS[letter] ?? letter),
    );
    const names = flags.operands.length > 0 ? flags.operands : ["-"];
    const files = new Map<string, string[]>();
    let count = 0;
    for (const name of new Set(names)) {
      const lines = linesOf(await run.readOrEnd(name));
      count += lines.length;
      checkCount(count);
      files.set(name, lines.reverse());
    }
    async function printRow(cells: string[]): Promise<void> {
      await run.work.pace(20 * cells.length);
      for (const [index, cell] of cells.entries())
        run.print(index > 0 ? (delimiters[(index - 1) % delimiters.length] ?? "") + cell : cell);
      run.print("\n");
    }
    // Each `-` takes the next line of the one input, where a file that is named twice gives each line twice.
    if (flags.has("s")) for (const name of names) await printRow(files.get(name)?.toReversed() ?? []);
    while (!flags.has("s") && files.values().some((lines) => lines.length > 0)) {
      await printRow(names.map((name) => (name === "-" ? files.get(name)?.pop() : files.get(name)?.at(-1)) ?? ""));
      for (const [name, lines] of files) if (name !== "-") lines.pop();
    }
  },
});

export const tee = tool({
  name: "tee",
  flags: "a,append i,ignore-interrupts",
  async run(run) {
    const text = await run.read("-");
    run.print(text);
    for (const name of run.flags.operands) await run.attempt(name, () => run.write(name, text, run.flags.has("a")));
  },
});
