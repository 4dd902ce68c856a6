import { createHash } from "node:crypto";
import { ToolError } from "../errors.ts";
import { piecesOf, textLinesIn } from "../scan.ts";
import { latin1Of } from "../strings.ts";
import { type Run, tool } from "../tool.ts";

/** A whole number of the three bytes that make four digits. */
const BLOCK = 3 * 16_384;

async function encode(run: Run, bytes: string): Promise<void> {
  const width = run.flags.count("w") ?? 76;
  let column = 0;
  for (let at = 0; at < bytes.length; at += BLOCK) {
    const digits = Buffer.from(bytes.slice(at, at + BLOCK), "latin1").toString("base64");
    await run.work.pace(BLOCK + (width && (10 * BLOCK) / width));
    for (let done = 0; done < digits.length; ) {
      const part = digits.slice(done, width ? done + width - column : undefined);
      done += part.length;
      column = width && (column + part.length) % width;
      run.printBytes(width && column === 0 ? `${part}\n` : part);
    }
  }
  if (column > 0) run.printBytes("\n");
}

async function decode(run: Run, bytes: string): Promise<void> {
  let left = "";
  function print(digits: string): void {
    for (const [block] of digits.matchAll(/[^=]+/g)) run.printBytes(latin1Of(Buffer.from(block, "base64")));
  }
  for (const piece of piecesOf(bytes, run.work)) {
    await run.work.pace(2 * piece.length);
    const digits = left + piece.replace(/\s+/g, "");
    if (/[^A-Za-z\d+/=]/.test(digits)) throw new ToolError("invalid input");
    const whole = digits.length - (digits.length % 4);
    print(digits.slice(0, whole));
    left = digits.slice(whole);
  }
  if (left.length === 1) throw new ToolError("invalid input");
  print(left);
}

export const base64 = tool({
  name: "base64",
  flags: "d,decode w,wrap=",
  async run(run) {
    await (run.flags.has("d") ? decode : encode)(run, await run.allInput());
  },
});

const checksum = (algorithm: string) =>
  tool({
    name: `${algorithm}sum`,
    flags: "c,check b,binary t,text",
    appetite: 2,
    async run(run) {
      async function sumOf(bytes: string): Promise<string> {
        const hash = createHash(algorithm);
        for (const piece of piecesOf(bytes, run.work)) {
          await run.work.pace(piece.length >> 1);
          hash.update(Buffer.from(piece, "latin1"));
        }
        return hash.digest("hex");
      }

      async function check(list: string, bytes: string): Promise<void> {
        let [listed, failed] = [0, 0];
        for (const line of textLinesIn(bytes, run.work)) {
          await run.work.pace(30);
          const [, sum, name] = /^(\p{AHex}{32,})\s+\*?(.+?)\r?$/u.exec(line) ?? [];
          if (!sum || !name) continue;
          const content = await run.attempt(name, () => run.readBytes(name));
          const isSame = content !== undefined && (await sumOf(content)) === sum.toLowerCase();
          run.print(`${name}: ${isSame ? "OK" : content === undefined ? "FAILED open or read" : "FAILED"}\n`);
          [listed, failed] = [listed + 1, failed + Number(!isSame)];
        }
        if (listed === 0) run.fail(`${list}: no properly formatted checksum lines found`);
        if (failed > 0) run.fail(`WARNING: ${failed} of ${listed} checksums did NOT match`);
      }

      const mark = run.flags.lastOf("b", "t") === "b" ? "*" : " ";
      for await (const { name, bytes } of run.inputs()) {
        if (run.flags.has("c")) await check(name, bytes);
        else run.print(`${await sumOf(bytes)} ${mark}${name}\n`);
      }
    },
  });

export const CHECKSUMS = ["md5", "sha1", "sha256"].map(checksum);

const RADIXES: Record<string, number> = { o: 8, d: 10, x: 16 };

export const strings = tool({
  name: "strings",
  flags: "n,bytes= # t,radix= a,all e,encoding=",
  async run(run) {
    const { flags } = run;
    const [least, radix, encoding] = [flags.count("n", "#") ?? 4, flags.value("t"), flags.value("e") ?? "s"];
    if (least < 1) throw new ToolError(`invalid minimum string length ${least}`);
    if (radix !== undefined && !RADIXES[radix]) throw new ToolError(`invalid radix '${radix}'`);
    if (!/^[sS]$/.test(encoding)) throw new ToolError(`invalid encoding '${encoding}'`);
    const isPrintable = (code: number) => code === 9 || (code >= 32 && code < 127) || (code > 127 && encoding === "S");
    for await (const { bytes } of run.inputs()) {
      for (let start = 0, end = 0; end <= bytes.length; end++) {
        if (end % 4096 === 0) await run.work.pace(8192);
        if (isPrintable(bytes.charCodeAt(end))) continue;
        if (end - start >= least)
          run.printBytes(
            `${radix ? `${start.toString(RADIXES[radix]).padStart(7)} ` : ""}${bytes.slice(start, end)}\n`,
          );
        start = end + 1;
      }
    }
  },
});
