import { spawn } from "node:child_process";
import { once } from "node:events";
import { NODE_COMPILE_CACHE } from "./compile-cache.ts";

/** Runs a program with only the given environment, and gives its exit code and all that it printed. */
export async function runProgram([command, ...args]: string[], env: Record<string, string> = {}) {
  const child = spawn(command, args, {
    env: { PATH: process.env.PATH, HOME: process.env.HOME, NO_COLOR: "1", NODE_COMPILE_CACHE, ...env },
    stdio: ["ignore", "pipe", "pipe"],
  });
  let [output, stdout] = ["", ""];
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding("utf8").on("data", (text) => {
      output += text;
      if (stream === child.stdout) stdout += text;
    });
  }
  const [code] = await once(child, "close");
  return { code, output, stdout };
}
