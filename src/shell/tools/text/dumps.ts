import { ToolError, Unsupported } from "../errors.ts";
import { commonLength, countOf } from "../scan.ts";
import { escapedByte } from "../strings.ts";
import { type Run, tool } from "../tool.ts";

const digits = (byte: string, base: number, width: number) => byte.charCodeAt(0).toString(base).padStart(width, "0");
const hexOf = (bytes: string) => Buffer.from(bytes, "latin1").toString("hex");

const FORMATS = new Map<string, { width: number; show(byte: string): string }>([
  ["x1", { width: 3, show: (byte) => digits(byte, 16, 2) }],
  ["o1", { width: 4, show: (byte) => digits(byte, 8, 3) }],
  ["u1", { width: 4, show: (byte) => digits(byte, 10, 1) }],
  [
    "c",
    {
      width: 4,
      show: (byte) => (byte === "\0" ? "\\0" : /[ -~]/.test(byte) ? byte : escapedByte(byte).replace(/^\\(?=\d)/, "")),
    },
  ],
]);

async function bytesOf(run: Run, skipped: number, count = Infinity): Promise<string> {
  return (await run.allInput()).slice(skipped, skipped + count);
}

export const od = tool({
  name: "od",
  flags: "c b t,format= A,address-radix= N,read-bytes= j,skip-bytes= v,output-duplicates",
  async run(run) {
    const { flags } = run;
    const names = flags.given.flatMap(({ key, value }) =>
      key === "c" ? "c" : key === "b" ? "o1" : key === "t" ? value : [],
    );
    const formats = names.flatMap((name) => FORMATS.get(name) ?? []);
    if (formats.length < Math.max(1, names.length)) throw new Unsupported("this format", "Use -c, -b, -t x1 or -t u1.");
    const radix = flags.value("A") ?? "o";
    if (!/^[doxn]$/.test(radix)) throw new ToolError(`invalid output address radix '${radix}'`);
    const skipped = flags.count("j") ?? 0;
    const address = (at: number) =>
      radix === "n" ? "" : (skipped + at).toString({ d: 10, x: 16 }[radix] ?? 8).padStart(radix === "x" ? 6 : 7, "0");
    const width = Math.max(...formats.map((format) => format.width));
    const bytes = await bytesOf(run, skipped, flags.count("N"));
    let wasRepeat = false;
    for (let at = 0; at < bytes.length; at += 16) {
      run.work.advance(16);
      await run.work.pace(150 * formats.length);
      const row = bytes.slice(at, at + 16);
      const isRepeat = !flags.has("v") && at > 0 && row === bytes.slice(at - 16, at);
      if (isRepeat && !wasRepeat) run.print("*\n");
      wasRepeat = isRepeat;
      for (const [index, { show }] of isRepeat ? [] : formats.entries()) {
        run.print(
          `${index > 0 ? " ".repeat(address(at).length) : address(at)}${[...row].map((byte) => show(byte).padStart(width)).join("")}\n`,
        );
      }
    }
    if (radix !== "n") run.print(`${address(bytes.length)}\n`);
  },
});

export const xxd = tool({
  name: "xxd",
  flags: "l= s= p",
  async run(run) {
    const { flags } = run;
    if (flags.operands.length > 1) throw new Unsupported("a file for the output", "Use >.");
    const skipped = flags.count("s") ?? 0;
    const bytes = await bytesOf(run, skipped, flags.count("l"));
    const width = flags.has("p") ? 30 : 16;
    for (let at = 0; at < bytes.length; at += width) {
      await run.work.pace(200);
      const row = bytes.slice(at, at + width);
      const columns = `${hexOf(row).replace(/.{4}/g, "$& ").padEnd(40)} ${row.replace(/[^ -~]/g, ".")}`;
      run.print(`${flags.has("p") ? hexOf(row) : `${(skipped + at).toString(16).padStart(8, "0")}: ${columns}`}\n`);
    }
  },
  errorCode: 2,
});

export const cmp = tool({
  name: "cmp",
  flags: "s,quiet,silent",
  errorCode: 2,
  async run(run) {
    const [first, second = "-", extra] = run.flags.operands;
    if (first === undefined || extra !== undefined) throw new Unsupported("anything but two files");
    const [a, b] = [await run.bytesOrEnd(first), await run.bytesOrEnd(second)];
    run.exitCode = Number(a !== b);
    if (a === b || run.flags.has("s")) return;
    const at = commonLength(a, b);
    await run.work.pace(at >> 1);
    const line = countOf("\n", a.slice(0, at)) + 1;
    if (at < Math.min(a.length, b.length)) run.print(`${first} ${second} differ: byte ${at + 1}, line ${line}\n`);
    else run.warn(`EOF on ${a.length < b.length ? first : second} after byte ${at}`);
  },
});
