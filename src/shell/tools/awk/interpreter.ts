import { ToolError, Unsupported } from "../errors.ts";
import type { Regex } from "../regex/regex.ts";
import { sorted } from "../sorting.ts";
import { joined } from "../strings.ts";
import type { Run } from "../tool.ts";
import type { Work } from "../work.ts";
import { BUILTINS } from "./functions.ts";
import { type Cell, Memory } from "./memory.ts";
import type { Expression, Program, Rule, Statement } from "./parse.ts";
import { Streams } from "./streams.ts";
import { compareValues, fromInput, isTrue, numberOf, sprintf, textOf, type Value } from "./values.ts";

const MAX_CALL_DEPTH = 500;
const NODE_STEPS = 20;

/** How a statement ends, if not by running out. */
type Jump = { word: string; value?: Value } | undefined;

/** `exit` or `next` in a function, on its way out of an expression. */
class Escape extends Error {
  jump: Jump;
}

const ORDERS: Record<string, number[]> = { "<": [-1], "<=": [-1, 0], "==": [0], "!=": [-1, 1], ">=": [0, 1], ">": [1] };

function arithmetic(operator: string, a: number, b: number): number {
  if (b === 0 && "/%".includes(operator)) throw new ToolError("division by zero attempted");
  if (operator === "+" || operator === "-") return operator === "+" ? a + b : a - b;
  return operator === "*" ? a * b : operator === "/" ? a / b : operator === "%" ? a % b : a ** b;
}

export class Interpreter {
  readonly memory: Memory;
  readonly streams: Streams;
  readonly work: Work;
  readonly #program: Program;
  readonly #run: Run;
  readonly #openRanges = new Set<Rule>();
  #depth = 0;
  #seed = 1;
  #randomState = 1;

  constructor(program: Program, run: Run) {
    const unknown = [...program.called].find((name) => !program.functions.has(name) && !BUILTINS.has(name));
    if (unknown) throw new Unsupported(`the function ${unknown}`);
    this.#program = program;
    this.#run = run;
    this.work = run.work;
    this.memory = new Memory(run);
    this.streams = new Streams(run, this.memory);
  }

  /** The same seed gives the same numbers, though not gawk's. */
  random(): number {
    this.#randomState = (Math.imul(this.#randomState, 1664525) + 1013904223) >>> 0;
    return this.#randomState / 2 ** 32;
  }

  seed(seed: number): number {
    const old = this.#seed;
    [this.#seed, this.#randomState] = [seed, Math.imul(seed, 2654435761)];
    return old;
  }

  async run(): Promise<void> {
    const [begin = [], main = [], end = []] = ["BEGIN", "", "END"].map((when) =>
      this.#program.rules.filter((rule) => rule.when === when),
    );
    let jump = await this.#apply(begin);
    while (jump !== "exit" && main.length + end.length > 0) {
      await this.work.pace(100);
      const record = await this.streams.record();
      if (record === undefined) break;
      this.memory.setField(0, record);
      jump = await this.#apply(main);
      if (jump === "nextfile") this.streams.skipFile();
    }
    await this.#apply(end);
    await this.streams.closeAll();
  }

  async #selects(rule: Rule): Promise<boolean> {
    if (rule.from && !this.#openRanges.has(rule) && !isTrue(await this.value(rule.from))) return false;
    if (rule.to) this.#openRanges[isTrue(await this.value(rule.to)) ? "delete" : "add"](rule);
    return true;
  }

  async #apply(rules: Rule[]): Promise<string | undefined> {
    let jump: Jump;
    try {
      for (const rule of rules) if (!jump && (await this.#selects(rule))) jump = await this.#execute(rule.body);
    } catch (error) {
      if (!(error instanceof Escape)) throw error;
      jump = error.jump;
    }
    if (jump?.word === "exit" && jump.value !== undefined) this.#run.exitCode = numberOf(jump.value) & 255;
    return jump?.word;
  }

  async #loop(body: Statement, goesOn: (round: number) => boolean | Promise<boolean>): Promise<Jump> {
    for (let round = 0; await goesOn(round); round++) {
      const jump = await this.#execute(body);
      if (jump && jump.word !== "continue") return jump.word === "break" ? undefined : jump;
    }
    return undefined;
  }

  async #print({ kind, args, operator, target }: Extract<Statement, { args: unknown }>): Promise<void> {
    const { memory } = this;
    const values = args.length > 0 ? await this.values(args) : [memory.field(0)];
    const text =
      kind === "printf"
        ? sprintf(textOf(values[0]), values.slice(1))
        : values.reduce<string>(
            (line, value, index) =>
              joined(line + (index > 0 ? memory.text("OFS") : ""), textOf(value, memory.text("OFMT"))),
            "",
          ) + memory.text("ORS");
    this.streams.write(text, operator, target && textOf(await this.value(target)));
  }

  async #execute(node: Statement): Promise<Jump> {
    await this.work.pace(NODE_STEPS);
    const { memory } = this;
    switch (node.kind) {
      case "block": {
        let jump: Jump;
        for (const each of node.body) jump ??= await this.#execute(each);
        return jump;
      }
      case "if":
        return isTrue(await this.value(node.test)) ? this.#execute(node.yes) : node.no && this.#execute(node.no);
      case "loop":
        return this.#loop(node.body, async (round) => {
          if (round > 0) await this.value(node.step);
          return !node.test || (round === 0 && node.testsLast) || isTrue(await this.value(node.test));
        });
      case "each": {
        // No order is promised, but programs count on gawk's for whole numbers.
        let keys = [...memory.table(node.name).keys()];
        await this.work.pace(5 * keys.length);
        if (keys.every((key) => /^\d+$/.test(key)))
          keys = await this.work.finish(sorted(keys, (a, b) => Number(a) - Number(b), this.work, 3));
        return this.#loop(node.body, (round) => {
          if (round < keys.length) memory.set(node.variable, keys[round]);
          return round < keys.length;
        });
      }
      case "jump":
        return { word: node.word, value: await this.value(node.value) };
      case "delete":
        memory.remove(memory.table(node.name), node.keys && [await this.#key(node.keys)]);
        return undefined;
      default:
        await (node.kind === "expression" ? this.value(node.value) : this.#print(node));
        return undefined;
    }
  }

  async values(nodes: Expression[]): Promise<Value[]> {
    const values = [];
    for (const node of nodes) {
      const value = await this.value(node);
      this.work.spend(typeof value === "number" ? 0 : textOf(value).length >> 3);
      values.push(value);
    }
    return values;
  }

  async #key(nodes: Expression[]): Promise<string> {
    return (await this.values(nodes)).map((value) => textOf(value)).join(this.memory.text("SUBSEP"));
  }

  async pattern(node: Expression | undefined): Promise<string> {
    return node?.kind === "regex" ? node.source : textOf(await this.value(node));
  }

  async regex(node: Expression | undefined): Promise<Regex> {
    return this.memory.regex(await this.pattern(node));
  }

  async place(node: Expression): Promise<{ get(): Value; set(value: Value): void }> {
    const { memory } = this;
    if (node.kind === "variable" && node.name === "NF") await memory.splitRecord();
    if (node.kind === "variable")
      return { get: () => memory.get(node.name), set: (value) => memory.set(node.name, value) };
    if (node.kind === "field") {
      const index = Math.trunc(numberOf(await this.value(node.index)));
      if (index > 0) await memory.splitRecord();
      return { get: () => memory.field(index), set: (value) => memory.setField(index, value) };
    }
    if (node.kind !== "element") throw new ToolError("only a variable, an element or a field can be changed");
    const [table, key] = [memory.table(node.name), await this.#key(node.keys)];
    if (!table.has(key)) memory.put(table, key, undefined);
    return { get: () => table.get(key), set: (value) => memory.put(table, key, value) };
  }

  async #binary({ operator, left, right }: Extract<Expression, { kind: "binary" }>): Promise<Value> {
    const a = await this.value(left);
    if (operator === "&&") return Number(isTrue(a) && isTrue(await this.value(right)));
    if (operator === "||") return Number(isTrue(a) || isTrue(await this.value(right)));
    if (operator.endsWith("~"))
      return Number((await this.work.finish((await this.regex(right)).matches(textOf(a)))) === (operator === "~"));
    const b = await this.value(right);
    if (operator === "") return joined(textOf(a), textOf(b));
    if (typeof a === "string") this.work.spend(a.length >> 4);
    const orders = ORDERS[operator];
    return orders ? Number(orders.includes(compareValues(a, b))) : arithmetic(operator, numberOf(a), numberOf(b));
  }

  async #call(name: string, args: Expression[]): Promise<Value> {
    const own = this.#program.functions.get(name);
    if (!own) return BUILTINS.get(name)?.(this, args);
    const { memory } = this;
    const [outer, locals] = [memory.locals, new Map<string, Cell>()];
    for (const [index, parameter] of own.parameters.entries()) {
      const node = args[index];
      const cell = node?.kind === "variable" && node.name !== "NF" ? memory.cell(node.name) : undefined;
      locals.set(
        parameter,
        cell && cell.value === undefined ? { table: cell.table, origin: cell } : { value: await this.value(node) },
      );
    }
    if (++this.#depth > MAX_CALL_DEPTH) throw new Unsupported(`calling functions ${MAX_CALL_DEPTH} deep`);
    memory.locals = locals;
    try {
      const jump = await this.#execute(own.body);
      if (jump && jump.word !== "return") throw Object.assign(new Escape(), { jump });
      return jump?.value;
    } finally {
      memory.locals = outer;
      this.#depth--;
    }
  }

  async value(node: Expression | undefined): Promise<Value> {
    this.work.spend(NODE_STEPS);
    if (!node) return undefined;
    switch (node.kind) {
      case "constant":
        return node.value;
      case "variable":
        if (node.name === "NF") await this.memory.splitRecord();
        return this.memory.get(node.name);
      case "regex":
        return Number(await this.work.finish(this.memory.regex(node.source).matches(textOf(this.memory.field(0)))));
      case "list":
        if (node.items.length !== 1) throw new ToolError("syntax error at a list in parentheses", 1);
        return this.value(node.items[0]);
      case "choose":
        return this.value(isTrue(await this.value(node.test)) ? node.yes : node.no);
      case "binary":
        return this.#binary(node);
      case "unary": {
        const value = await this.value(node.value);
        return node.operator === "!" ? Number(!isTrue(value)) : arithmetic(node.operator, 0, numberOf(value));
      }
      case "in":
        return Number(this.memory.table(node.name).has(await this.#key(node.keys)));
      case "call":
        return this.#call(node.name, node.args);
      case "assign": {
        const [given, place] = [await this.value(node.value), await this.place(node.place)];
        const old = node.operator ? numberOf(place.get()) : 0;
        const value = node.operator ? arithmetic(node.operator, old, numberOf(given)) : given;
        place.set(value);
        return node.givesOld ? old : value;
      }
      case "getline": {
        const { streams } = this;
        const record = await (node.source
          ? streams.recordOf(textOf(await this.value(node.source)), node.isCommand)
          : streams.record());
        if (typeof record !== "string") return record === null ? -1 : 0;
        if (node.place) (await this.place(node.place)).set(fromInput(record));
        else this.memory.setField(0, record);
        return 1;
      }
      default:
        return (await this.place(node)).get();
    }
  }
}
