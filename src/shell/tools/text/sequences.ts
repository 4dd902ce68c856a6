import { MAX_FILE_BYTES } from "../../../protocol/limits.ts";
import { ToolError, Unsupported } from "../errors.ts";
import { toBytes } from "../strings.ts";
import { tool } from "../tool.ts";
import { wantedOf } from "../wanted.ts";

export const seq = tool({
  name: "seq",
  async run(run) {
    const rest = run.flags.operands;
    const words: string[] = [];
    let [separator, pads] = ["\n", false];
    for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
      const [isSeparator, flag, attached] = /^-(w?)s(.*)$/s.exec(word === "-sw" ? "-ws" : word) ?? [];
      pads ||= word === "-w" || flag === "w";
      if (word === "--help") return run.print("seq takes these flags: -s -w\n");
      if (isSeparator) separator = attached || (rest.shift() ?? "");
      else if (!word.startsWith("-") || /^-[\d.]/.test(word)) words.push(word);
      else if (word !== "-w" && word !== "--") throw new Unsupported(word, "These flags are: -s -w");
    }
    if (words.length === 0 || words.length > 3) throw new ToolError(`${words[0] ? "extra" : "missing"} operand`);
    const invalid = words.find((word) => !Number.isFinite(Number.parseFloat(word)));
    if (invalid !== undefined) throw new ToolError(`invalid floating point argument: '${invalid}'`);
    const last = Number.parseFloat(words.pop() ?? "");
    const [first = 1, step = 1] = words.map((word) => Number.parseFloat(word));
    if (step === 0) throw new ToolError("invalid Zero increment value: '0'");
    const decimals = Math.min(100, Math.max(0, ...words.map((word) => /\.(\d*)/.exec(word)?.[1]?.length ?? 0)));
    const count = Math.floor((last - first) / step + 1e-10) + 1;
    const textOf = (value: number) =>
      decimals === 0 && Number.isInteger(value) ? `${value}` : value.toFixed(decimals);
    const width = pads ? Math.max(textOf(first).length, last.toFixed(decimals).length) : 0;
    const wanted = wantedOf(run.context);
    const enough = wanted && (wanted.bytes > 0 || separator === "\n") ? wanted.lines + wanted.bytes : Infinity;
    for (let index = 0; index < Math.min(count, enough + 1); index++) {
      await run.work.pace(20);
      const text = textOf(first + index * step);
      const padded = text.startsWith("-") ? `-${text.slice(1).padStart(width - 1, "0")}` : text.padStart(width, "0");
      run.print(index > 0 ? separator + padded : padded);
    }
    if (count > 0) run.print("\n");
  },
});

/** For a reader other than `head`, which cannot say when it has had enough. */
const YES_LINES = 100_000;

export const yes = tool({
  name: "yes",
  flags: "",
  async run(run) {
    const { operands } = run.flags;
    const line = toBytes(`${operands.length > 0 ? operands.join(" ") : "y"}\n`);
    const wanted = wantedOf(run.context);
    const count = wanted
      ? wanted.lines + Math.ceil(wanted.bytes / line.length)
      : Math.min(YES_LINES, Math.ceil(MAX_FILE_BYTES / line.length));
    const perBlock = Math.ceil(32_768 / line.length);
    for (let left = count; left > 0; left -= perBlock) {
      await run.work.pace(10_000);
      run.printBytes(line.repeat(Math.min(left, perBlock)));
    }
    if (!wanted) run.warn(`stopped after ${count} lines. For more, pipe it straight into head`);
  },
});
