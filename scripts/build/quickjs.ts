// Rewrites QuickJS's Wasm so that it counts the work that it does, and knows which guest owns each block of its memory.
import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import type { BuildStep } from "./step.ts";

export const METERED_QUICKJS = "src/generated/quickjs.wasm";

/** The binary has no names. These numbers, and the addresses in src/sandbox/instance.ts, hold for this one alone. */
const SHA256 = "105c3bed22d457e43e3d1c3c1c6959fda62a8fe06f0fc8a985303c3a2be72232";
const NAMES: Record<string, string> = { $131: "$malloc", $123: "$free", $756: "$realloc" };
const INTERPRETER = "$202";
/** With what they call. Guests share the allocator, so it is never stopped half way. */
const ALLOCATOR = ["$malloc", "$free", "$realloc", "$193", "$267", "$753"];
const OWNED: Record<string, string> = { $malloc: "$ownedMalloc", $free: "$ownedFree", $realloc: "$ownedRealloc" };

const IMPORTS = `(import "host" "refuel" (func $refuel))
(import "host" "makeRoom" (func $makeRoom (param i32) (result i32)))
(import "host" "refused" (func $refused))`;

/**
 * A unit of fuel is about one instruction. A function or a round of a loop costs a share of its own instructions, since
 * branches skip many, and the longer it is the more of them. A count at every branch would be exact, and slow.
 */
const COST = { call: 12, round: 4, share: 0.5, most: 60, opcode: 14, bytesPerUnit: 4 };
/** Instructions that are counted each time: a long division, and the import that works out a local time. */
const SLOW: Record<string, number> = { "i64.div_u": 25, "call $fimport$11": 8000 };
const costOf = (base: number, instructions: number) =>
  base + Math.min(Math.round(instructions * COST.share), COST.most);

const burn = (units: string) => `global.get $fuel ${units} i32.sub global.set $fuel`;
const CHECK = `global.get $fuel i32.const 0 i32.lt_s (@metadata.code.branch_hint "\\00") if call $refuel end`;
const BURN_BY_LENGTH = `global.set $length ${burn(`global.get $length i32.const ${Math.log2(COST.bytesPerUnit)} i32.shr_u`)} global.get $length`;

/** The function itself or a loop: the line that it starts after, and what is in it but in no inner loop. */
interface Stretch {
  after: number;
  instructions: number;
}

/** Takes one function, with an instruction on each line. */
function metered(text: string): string {
  // Locals are numbered as functions are.
  const lines = text
    .split("\n")
    .map((line) => line.trim().replace(/(?<=^(?:\(func|call) )\S+/, (name) => NAMES[name] ?? name));
  const name = lines[0]?.split(" ")[1] ?? "";
  const isAllocator = ALLOCATOR.includes(name);
  const entry: Stretch = { after: lines.findLastIndex((line) => line.startsWith("(")), instructions: 0 };
  const loops: Stretch[] = [];
  const open = [entry];
  for (const [index, line] of lines.entries()) {
    const [operator = "", operand = ""] = line.split(" ");
    const current = open.at(-1) ?? entry;
    if (operator === "loop") {
      const loop = { after: index, instructions: 0 };
      loops.push(loop);
      open.push(loop);
    } else if (operator === "block" || operator === "if") open.push(current);
    else if (operator === "end") open.pop();
    else current.instructions++;
    if (operator === "memory.copy" || operator === "memory.fill") lines[index] = `${BURN_BY_LENGTH} ${line}`;
    if (SLOW[line]) lines[index] = `${burn(`i32.const ${SLOW[line]}`)} ${line}`;
    if (operator === "call" && OWNED[operand] && !isAllocator) lines[index] = line.replace(operand, OWNED[operand]);
  }
  const charge = ({ after }: Stretch, units: number, checks: boolean) => {
    lines[after] += `\n${burn(`i32.const ${units}`)} ${checks && !isAllocator ? CHECK : ""}\n`;
  };
  // Only a loop or a call can make work endless.
  charge(
    entry,
    costOf(COST.call, entry.instructions),
    lines.some((line) => line.startsWith("call")),
  );
  for (const loop of loops) {
    const isDispatch = name === INTERPRETER && loop.instructions > 1000;
    charge(loop, isDispatch ? COST.opcode : costOf(COST.round, loop.instructions), true);
  }
  return lines.join("\n");
}

function rewrite(text: string): string {
  const fields = text
    .trim()
    .slice("(module".length, -1)
    .split(/\n(?= \()/)
    .map((field) => field.trim())
    .filter((field) => !/^\(export "[vM]"/.test(field))
    .map((field) => (field.startsWith("(func") ? metered(field) : field))
    // It then starts with room for its data, its stack and little else.
    .map((field) => field.replace(/^(\(import .*\(memory \S+) 256/, "$1 96"));
  return `(module ${IMPORTS}\n${fields.join("\n")}\n${readFileSync("scripts/build/quickjs.wat", "utf8")})`;
}

export const quickjs: BuildStep = {
  name: "quickjs",
  inputs: ["scripts/build/quickjs.{ts,wat}"],
  outputs: [METERED_QUICKJS],
  async run() {
    const binary = readFileSync(fileURLToPath(import.meta.resolve("@cf-wasm/quickjs/RELEASE_SYNC.wasm")));
    if (createHash("sha256").update(binary).digest("hex") !== SHA256)
      throw new Error("QuickJS has changed. Find the numbers in scripts/build/quickjs.ts again, with wasm-dis");
    const { default: binaryen } = await import("binaryen");
    const { BulkMemory, BulkMemoryOpt, MutableGlobals, NontrappingFPToInt, SignExt } = binaryen.Features;
    const features = BulkMemory | BulkMemoryOpt | MutableGlobals | NontrappingFPToInt | SignExt;
    const original = binaryen.readBinary(binary);
    original.setFeatures(features);
    const rewritten = binaryen.parseText(rewrite(original.emitStackIR()));
    rewritten.setFeatures(features);
    if (!rewritten.validate()) throw new Error("The rewritten QuickJS is not valid");
    mkdirSync("src/generated", { recursive: true });
    writeFileSync(METERED_QUICKJS, rewritten.emitBinary());
  },
};
