import { linesIn, piecesOf } from "../scan.ts";
import { CONTROLS, toBytes } from "../strings.ts";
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
    const { flags, work } = run;
    const [squeezes, numbersAll, numbersFull] = [flags.has("s"), flags.has("n"), flags.has("b")];
    const [showsAll, showsTabs, showsEnds] = [
      flags.has("v", "A", "e", "t"),
      flags.has("T", "A", "t"),
      flags.has("E", "A", "e"),
    ];
    const shown = (bytes: string) => {
      const plain = showsAll ? bytes.replace(/[^\t -~]/g, visible) : bytes;
      return showsTabs ? plain.replaceAll("\t", "^I") : plain;
    };
    let [number, isAtStart, wasBlank] = [0, true, false];
    for await (const { bytes } of run.inputs()) {
      if (flags.given.length === 0) run.printBytes(bytes);
      let read = 0;
      for (const line of flags.given.length === 0 ? [] : linesIn(bytes, work)) {
        await work.pace(30);
        read += line.length + 1;
        const isBlank = isAtStart && line === "";
        if (isBlank && wasBlank && squeezes) continue;
        if (isAtStart && (numbersFull ? !isBlank : numbersAll)) run.printBytes(`${`${++number}`.padStart(6)}\t`);
        isAtStart = read <= bytes.length;
        wasBlank = isBlank;
        const marksReturn = isAtStart && showsEnds && line.endsWith("\r");
        const body = marksReturn ? line.slice(0, -1) : line;
        for (const piece of showsAll || showsTabs ? piecesOf(body, work) : [body]) {
          await work.pace(showsAll ? 5 * piece.length : piece.length >> 2);
          run.printBytes(shown(piece));
        }
        if (isAtStart) run.printBytes(marksReturn ? "^M$\n" : showsEnds ? "$\n" : "\n");
      }
    }
  },
});

export const paste = tool({
  name: "paste",
  flags: "s,serial d,delimiters=",
  async run(run) {
    const { flags, work } = run;
    const delimiters = Array.from((flags.value("d") ?? "\t").matchAll(/\\(.)|./gsu), ([all, letter]) =>
      letter === undefined ? all : letter === "0" ? "" : (CONTROLS[letter] ?? letter),
    ).map(toBytes);
    const names = flags.operands.length > 0 ? flags.operands : ["-"];
    const files = new Map<string, string>();
    for (const name of new Set(names)) {
      files.set(name, await run.bytesOrEnd(name));
      work.hold(files.get(name)?.length ?? 0);
    }
    // Each `-` takes the next line of the one input, where a file that is named twice gives each line twice.
    const stdin = linesIn(files.get("-") ?? "", work);
    const columns = names.map((name) => (name === "-" ? stdin : linesIn(files.get(name) ?? "", work)));
    async function printRow(cells: Iterable<string | undefined>): Promise<void> {
      let index = 0;
      for (const cell of cells) {
        await work.pace(20);
        if (index > 0) run.printBytes(delimiters[(index - 1) % delimiters.length] ?? "");
        run.printBytes(cell ?? "");
        index++;
      }
      run.printBytes("\n");
    }
    if (flags.has("s")) for (const lines of columns) await printRow(lines);
    for (;;) {
      const cells = columns.map((lines): string | undefined => lines.next().value);
      if (cells.every((cell) => cell === undefined)) break;
      await printRow(cells);
    }
  },
});

export const tee = tool({
  name: "tee",
  flags: "a,append i,ignore-interrupts",
  async run(run) {
    const bytes = await run.readBytes("-");
    run.printBytes(bytes);
    for (const name of run.flags.operands) await run.attempt(name, () => run.write(name, bytes, run.flags.has("a")));
  },
});
