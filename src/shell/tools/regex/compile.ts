import { Unsupported } from "../errors.ts";
import type { Node, Place } from "./parse.ts";

type Instruction =
  | { op: "character"; accepts(codePoint: number): boolean }
  /** Tries `first`, and if that fails `second`. Forks are numbered, to remember where each has been. */
  | { op: "fork"; first: number; second: number; fork: number }
  | { op: "jump"; to: number }
  | { op: "save"; slot: number }
  /** Leaves a loop whose round took no character. */
  | { op: "progress"; slot: number; exit: number }
  | { op: "place"; place: Place }
  | { op: "reference"; index: number; ignoresCase: boolean }
  /** Its body follows it, and ends in a `match`. */
  | { op: "look"; isBehind: boolean; isNegated: boolean; width: number; exit: number }
  | { op: "match" };

export interface Program {
  instructions: Instruction[];
  slots: number;
  forks: number;
  hasReferences: boolean;
}

const MAX_NODES = 50_000;

/** JavaScript's own engine is safe for one character. */
export function characterTest(source: string, ignoresCase = false): (codePoint: number) => boolean {
  let pattern: RegExp;
  try {
    pattern = new RegExp(source, ignoresCase ? "iu" : "u");
  } catch {
    throw new Unsupported(`the class ${source}`);
  }
  const ascii: boolean[] = [];
  return (code) => {
    if (code > 127) return pattern.test(String.fromCodePoint(code));
    ascii[code] ??= pattern.test(String.fromCharCode(code));
    return ascii[code];
  };
}

/** The most UTF-16 units that a node can take. */
function widthOf(node: Node): number {
  if (node.kind === "character") return node.literal?.length ?? 2;
  if (node.kind === "reference") return Infinity;
  if (node.kind === "group") return widthOf(node.body);
  if (node.kind === "repeat") return widthOf(node.body) * node.max || 0;
  return "items" in node ? node.items.reduce((sum, item) => sum + widthOf(item), 0) : 0;
}

export function compile(root: Node, groups: number): Program {
  const program: Program = { instructions: [], slots: 2 * groups + 2, forks: 0, hasReferences: false };
  const { instructions } = program;
  const tests = new Map<string, (codePoint: number) => boolean>();
  let nodes = 0;

  function add<Added extends Instruction>(instruction: Added): Added {
    instructions.push(instruction);
    return instruction;
  }
  const fork = () => add({ op: "fork", first: instructions.length + 1, second: 0 as number, fork: program.forks++ });

  function emitRepeat({ body, min, max, isLazy }: Extract<Node, { kind: "repeat" }>): void {
    for (let count = 0; count < min; count++) emit(body);
    const forks = [];
    for (let count = min; count < max; count++) {
      const start = instructions.length;
      forks.push(fork());
      const slot = max === Infinity && body.kind !== "character" ? program.slots++ : undefined;
      if (slot !== undefined) add({ op: "save", slot });
      emit(body);
      if (slot !== undefined) add({ op: "progress", slot, exit: instructions.length + 2 });
      if (max !== Infinity) continue;
      add({ op: "jump", to: start });
      break;
    }
    for (const each of forks)
      [each.first, each.second] = isLazy ? [instructions.length, each.first] : [each.first, instructions.length];
  }

  function emitChoice(items: Node[]): void {
    const jumps = items.map((item) => {
      const branch = fork();
      emit(item);
      const jump = add({ op: "jump", to: 0 as number });
      branch.second = instructions.length;
      return jump;
    });
    add({ op: "character", accepts: () => false });
    for (const jump of jumps) jump.to = instructions.length;
  }

  function emit(node: Node): void {
    if (++nodes > MAX_NODES) throw new Unsupported("so large a pattern");
    if (node.kind === "character") {
      const { source, literal, ignoresCase } = node;
      const exact = ignoresCase ? undefined : literal?.codePointAt(0);
      const key = `${ignoresCase}${source}`;
      const accepts =
        tests.get(key) ?? (exact === undefined ? characterTest(source, ignoresCase) : (code: number) => code === exact);
      tests.set(key, accepts);
      add({ op: "character", accepts });
    } else if (node.kind === "group") {
      add({ op: "save", slot: 2 * node.index });
      emit(node.body);
      add({ op: "save", slot: 2 * node.index + 1 });
    } else if (node.kind === "look") {
      const { isBehind, isNegated } = node;
      const look = add({ op: "look", isBehind, isNegated, width: widthOf(node.body), exit: 0 as number });
      emit(node.body);
      look.exit = instructions.push({ op: "match" });
    } else if (node.kind === "reference") {
      program.hasReferences = true;
      add({ op: "reference", index: node.index, ignoresCase: node.ignoresCase });
    } else if (node.kind === "place") add({ op: "place", place: node.place });
    else if (node.kind === "restart") add({ op: "save", slot: 0 });
    else if (node.kind === "repeat") emitRepeat(node);
    else if (node.kind === "choice") emitChoice(node.items);
    else node.items.forEach(emit);
  }

  emit(root);
  add({ op: "match" });
  return program;
}
