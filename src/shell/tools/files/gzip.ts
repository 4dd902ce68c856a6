import type { Command } from "just-bash/browser";
import { MAX_INPUT_BYTES, onSmallInput } from "../bundled.ts";
import { ToolError, Unsupported } from "../errors.ts";
import { Output } from "../output.ts";
import { latin1Of } from "../strings.ts";
import { type Run, tool } from "../tool.ts";

/** Small, since a piece can grow a thousandfold. */
const PIECE = 4096;

async function convert({ work }: Run, bytes: string, unpacks: boolean, output: Output): Promise<void> {
  let at = 0;
  const source = new ReadableStream({
    async pull(controller) {
      await work.pace(3 * PIECE);
      if (at >= bytes.length) return controller.close();
      controller.enqueue(Buffer.from(bytes.slice(at, at + PIECE), "latin1"));
      at += PIECE;
    },
  });
  for await (const piece of source.pipeThrough(new (unpacks ? DecompressionStream : CompressionStream)("gzip"))) {
    output.addBytes(latin1Of(piece));
    await work.pace(piece.length);
  }
}

const streaming = (name: string) =>
  tool({
    name,
    flags: "c,stdout,to-stdout d,decompress,uncompress f,force k,keep n,no-name q,quiet S,suffix= # fast best",
    async run(run) {
      const { flags } = run;
      const [unpacks, suffix] = [name !== "gzip" || flags.has("d"), flags.value("S") ?? ".gz"];
      for await (const { name: source, bytes } of run.inputs()) {
        const prints = name === "zcat" || flags.has("c") || source === "-";
        const target = unpacks ? source.slice(0, -suffix.length) : source + suffix;
        if (!prints && unpacks !== source.endsWith(suffix))
          throw new ToolError(`${source}: ${unpacks ? "unknown suffix" : `already has the suffix ${suffix}`}`);
        if (!prints && !flags.has("f") && (await run.stat(target))) throw new ToolError(`${target} already exists`);
        const output = prints ? run.stdout : new Output();
        await convert(run, bytes, unpacks, output).catch((error) => {
          throw error instanceof Unsupported || !unpacks ? error : new ToolError(`${source}: invalid compressed data`);
        });
        if (prints) continue;
        await run.attempt(target, async () => {
          await run.write(target, output.bytes());
          if (!flags.has("k")) await run.fs.rm(run.path(source));
        });
      }
    },
  });

/** just-bash's has more flags, but packs a file in one step. */
export const GZIPS: Command[] = ["gzip", "gunzip", "zcat"].map((name) => ({
  name,
  async execute(args, context) {
    const { fs, cwd, stdin } = context;
    let isLarge = String(stdin).length > MAX_INPUT_BYTES;
    for (const arg of args)
      isLarge ||= ((await fs.stat(fs.resolvePath(cwd, arg)).catch(() => undefined))?.size ?? 0) > MAX_INPUT_BYTES;
    return isLarge ? streaming(name).execute(args, context) : onSmallInput(name, args, context);
  },
}));
