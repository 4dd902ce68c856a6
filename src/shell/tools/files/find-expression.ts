import { posix } from "node:path";
import { clock } from "../../../lib/clock.ts";
import { strftime } from "../dates/format.ts";
import { parseDate } from "../dates/parse.ts";
import { DAY } from "../dates/zone.ts";
import { ToolError, Unsupported } from "../errors.ts";
import { globOf } from "../regex/glob.ts";
import { Regex } from "../regex/regex.ts";
import { CONTROLS, fromBytes } from "../strings.ts";
import type { Run, Stat } from "../tool.ts";
import type { Entry } from "../walk.ts";
import { modeOf } from "./ls.ts";

type Test = (entry: Entry) => unknown;

const SIZES: Record<string, number> = { c: 1, w: 2, b: 512, k: 1024, M: 1024 ** 2, G: 1024 ** 3 };

const typeOf = (stat: Stat) => (stat.isSymbolicLink ? "l" : stat.isDirectory ? "d" : "f");

const FIELDS: Record<string, (entry: Entry) => string | number> = {
  "%p": ({ path }) => path,
  "%f": ({ name }) => name,
  "%h": ({ path }) => posix.dirname(path),
  "%P": ({ path, depth }) => (depth > 0 ? path.split("/").slice(-depth).join("/") : ""),
  "%s": ({ stat }) => stat.size,
  "%y": ({ stat }) => typeOf(stat),
  "%d": ({ depth }) => depth,
  "%m": ({ stat }) => (stat.mode & 0o777).toString(8),
  "%M": ({ stat }) => modeOf(stat),
  "%T@": ({ stat }) => strftime("%s.%N0", stat.mtime.getTime()),
  "%T+": ({ stat }) => strftime("%F+%T.%N0", stat.mtime.getTime()),
  "%TS": ({ stat }) => strftime("%S.%N0", stat.mtime.getTime()),
  "%TT": ({ stat }) => strftime("%T.%N0", stat.mtime.getTime()),
  "%t": ({ stat }) => strftime("%a %b %e %T.%N0 %Y", stat.mtime.getTime()),
  "%%": () => "%",
  "\\\\": () => "\\",
  "\\b": () => "\b",
};

const PRINTF_PART = /%(-?)(\d{0,3})(?:\.(\d+))?(T?.?)|\\([0-7]{1,3})|\\.?|[^%\\]+/gs;

function printfOf(format: string): (entry: Entry) => string {
  const parts = [...format.matchAll(PRINTF_PART)].map(([all, left, width, most, letter, octal]) => {
    const escaped = octal ? fromBytes(String.fromCharCode(Number.parseInt(octal, 8))) : CONTROLS[all.charAt(1)];
    const text = all.startsWith("\\") ? escaped : all.startsWith("%") ? undefined : all;
    const isTime = /^T[YymdjHIMpbBaADF]$/.test(letter ?? "");
    const field = isTime
      ? ({ stat }: Entry) => strftime(`%${letter?.[1]}`, stat.mtime.getTime())
      : FIELDS[letter ? `%${letter}` : all];
    if (text === undefined && !field) throw new Unsupported(`-printf ${all}`);
    return (entry: Entry) =>
      text ?? `${field?.(entry)}`.slice(0, Number(most ?? Infinity))[left ? "padEnd" : "padStart"](Number(width ?? 0));
  });
  return (entry) => parts.map((part) => part(entry)).join("");
}

/** Reads `+N`, `-N` or `N`, and tells whether a number is more, less or just that. */
function amountOf(text: string): (value: number) => boolean {
  if (!/^[+-]?\d+$/.test(text)) throw new ToolError(`invalid argument \`${text}'`);
  return (value) => Math.sign(value - Math.abs(Number(text))) === (text[0] === "+" ? 1 : text[0] === "-" ? -1 : 0);
}

/** All that follows find's paths. It is read in full before any file is touched. */
export class Expression {
  minDepth = 0;
  maxDepth = Infinity;
  isDepthFirst = false;
  /** Set while an entry is tested. */
  isPruned = false;
  hasQuit = false;
  /** The commands of `-exec … +`, which gather paths. */
  readonly batches: { words: string[]; paths: string[] }[] = [];
  readonly #words: string[];
  readonly #run: Run;
  #hasAction = false;
  #dialect: "extended" | "basic" | undefined;

  constructor(words: string[], run: Run) {
    this.#words = words;
    this.#run = run;
  }

  async parse(): Promise<Test> {
    const test = this.#words.length > 0 ? await this.#any() : () => true;
    if (this.#words.length > 0) throw new ToolError("you have too many ')'");
    return this.#hasAction
      ? test
      : async (entry) => (await test(entry)) && !this.hasQuit && this.#run.print(`${entry.path}\n`);
  }

  #eat(...words: string[]): boolean {
    return words.includes(this.#words[0] ?? "") && this.#words.shift() !== undefined;
  }

  #next(after: string): string {
    const word = this.#words.shift();
    if (word === undefined) throw new ToolError(`missing argument to \`${after}'`);
    return word;
  }

  async #any(): Promise<Test> {
    const first = await this.#all();
    const rest = this.#eat("-o", "-or") ? await this.#any() : undefined;
    return rest ? async (entry) => (await first(entry)) || rest(entry) : first;
  }

  async #all(): Promise<Test> {
    const first = await this.#primary(this.#next("an operator"));
    if (!this.#eat("-a", "-and") && ["-o", "-or", ")"].includes(this.#words[0] ?? ")")) return first;
    const rest = await this.#all();
    return async (entry) => (await first(entry)) && !this.hasQuit && rest(entry);
  }

  /** A test that always passes. */
  #effect(effect: Test, isAction = false): Test {
    this.#hasAction ||= isAction;
    return async (entry) => {
      await effect(entry);
      return true;
    };
  }

  #exec(): Test {
    const words: string[] = [];
    this.#hasAction = true;
    while (!this.#eat(";")) {
      if (words.at(-1) === "{}" && this.#eat("+")) {
        const batch = { words: words.slice(0, -1), paths: [] as string[] };
        this.batches.push(batch);
        return ({ path }) => batch.paths.push(path);
      }
      words.push(this.#next("-exec"));
    }
    return async ({ path }) => (await this.#run.spawn(words.map((word) => word.split("{}").join(path)))) === 0;
  }

  async #primary(word: string): Promise<Test> {
    const run = this.#run;
    const value = () => this.#next(word);
    const ignoresCase = word.startsWith("-i");
    switch (word) {
      case "(": {
        const inner = await this.#any();
        if (!this.#eat(")")) throw new ToolError("expected a ')'");
        return inner;
      }
      case "!":
      case "-not": {
        const inner = await this.#primary(value());
        return async (entry) => !(await inner(entry));
      }
      case "-name":
      case "-iname":
      case "-path":
      case "-ipath":
      case "-wholename": {
        const glob = globOf(value(), run.work, { ignoresCase });
        return ({ name, path }) => glob.test(/^-i?name/.test(word) ? name : path);
      }
      case "-regextype": {
        const type = value();
        if (!/^(posix-(extended|egrep|basic)|e?grep|sed)$/.test(type)) throw new Unsupported(`-regextype ${type}`);
        this.#dialect = /extended|egrep/.test(type) ? "extended" : "basic";
        return () => true;
      }
      case "-regex":
      case "-iregex": {
        // Emacs's dialect, the default, is the basic one with the other meaning for + and ?.
        const swapped = (token: string) => (/^\\?[+?]$/.test(token) ? (token[1] ?? `\\${token}`) : token);
        const pattern = this.#dialect ? value() : value().replace(/\[[^\]]{0,200}\]|\\.|[+?]/g, swapped);
        const regex = new Regex([pattern], { dialect: this.#dialect ?? "basic", whole: "text", ignoresCase }, run.work);
        return ({ path }) => regex.test(path);
      }
      case "-type": {
        const types = value();
        if (!/^[fdlbcps](,[fdlbcps])*$/.test(types)) throw new ToolError(`Unknown argument to -type: ${types}`);
        return ({ stat }) => types.includes(typeOf(stat));
      }
      case "-size": {
        const [, amount = "", unit = "b"] = /^(.*?)([cwbkMG])?$/s.exec(value()) ?? [];
        const fits = amountOf(amount);
        return ({ stat }) => fits(Math.ceil((stat.isDirectory ? 4096 : stat.size) / (SIZES[unit] ?? 1)));
      }
      case "-mtime":
      case "-mmin": {
        const [text, now] = [value(), clock.now()];
        const fits = amountOf(text);
        const round = word === "-mtime" || text.startsWith("-") ? Math.floor : Math.ceil;
        return ({ stat }) => fits(round((now - stat.mtime.getTime()) / (word === "-mtime" ? DAY : 60_000)));
      }
      case "-newer":
      case "-newermt": {
        const text = value();
        const time = word === "-newer" ? (await run.stat(text))?.mtime.getTime() : parseDate(text, clock.now());
        if (time === undefined) throw new ToolError(`'${text}': No such file or directory`);
        return ({ stat }) => stat.mtime.getTime() > time;
      }
      case "-perm": {
        const [all, kind, octal = ""] = /^([-/]?)([0-7]+)$/.exec(value()) ?? [];
        if (!all) throw new Unsupported("-perm with letters", "Use an octal mode.");
        const bits = Number.parseInt(octal, 8);
        return ({ stat }) => (kind === "/" ? stat.mode & bits : (stat.mode & (kind ? bits : 0o7777)) === bits);
      }
      case "-executable":
        return ({ stat }) => stat.mode & 0o111;
      case "-empty":
        return async ({ path, stat }) => (stat.isDirectory ? (await run.list(path)).length === 0 : stat.size === 0);
      case "-maxdepth":
      case "-mindepth": {
        const depth = value();
        if (!/^\d+$/.test(depth)) throw new ToolError(`${word} takes a number, and got '${depth}'`);
        this[word === "-maxdepth" ? "maxDepth" : "minDepth"] = Number(depth);
        return () => true;
      }
      case "-depth":
        this.isDepthFirst = true;
        return () => true;
      case "-true":
      case "-false":
        return () => word === "-true";
      case "-prune":
        return this.#effect(() => Object.assign(this, { isPruned: true }));
      case "-quit":
        return this.#effect(() => Object.assign(this, { hasQuit: true }));
      case "-print":
      case "-print0":
      case "-printf": {
        const textOf = printfOf(word === "-printf" ? value() : word === "-print" ? "%p\n" : "%p\0");
        return this.#effect((entry) => run.print(textOf(entry)), true);
      }
      case "-delete":
        this.isDepthFirst = true;
        return this.#effect(
          ({ path }) => path === "." || run.attempt(`cannot delete '${path}'`, () => run.fs.rm(run.path(path))),
          true,
        );
      case "-exec":
        return this.#exec();
      default:
        if (word.startsWith("-")) throw new Unsupported(word);
        throw new ToolError(`paths must precede expression: \`${word}'. Is a pattern missing its quotes?`);
    }
  }
}
