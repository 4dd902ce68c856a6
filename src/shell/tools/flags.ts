import { ToolError, Unsupported } from "./errors.ts";

interface Flag {
  /** The first of its names. */
  key: string;
  value: "none" | "needed" | "optional";
}

const dashed = (name: string) => (name.length === 1 ? `-${name}` : `--${name}`);

const entriesOf = (spec: string) => spec.split(/\s+/).filter(Boolean);

/** Each flag under its first name. */
export const flagNames = (spec: string): string =>
  entriesOf(spec)
    .map((entry) => (entry === "#" ? "-NUMBER" : dashed(entry.split(/[,=]/)[0] ?? "")))
    .join(" ");

function tableOf(spec: string): Map<string, Flag> {
  return new Map(
    entriesOf(spec).flatMap((entry) => {
      const value = entry.endsWith("=?") ? "optional" : entry.endsWith("=") ? "needed" : "none";
      const names = entry.replace(/=\??$/, "").split(",");
      return names.map((name): [string, Flag] => [name, { key: names[0] ?? name, value }]);
    }),
  );
}

/**
 * Arguments as GNU's getopt reads them. In a spec such as "n,quiet e,expression= i=? #", commas join the names of one
 * flag, `=` takes a value, `=?` takes one only if it is attached, and `#` is a number, as in `head -5`.
 */
export class Flags {
  readonly operands: string[] = [];
  /** In the order given. */
  readonly given: { key: string; value: string }[] = [];
  readonly #args: string[];

  constructor(spec: string, args: string[], endAtOperand = false) {
    const table = tableOf(spec);
    const rest = args.toReversed();
    const take = (name: string, shown: string, attached: string | undefined): Flag => {
      const flag = table.get(name);
      if (!flag) throw new Unsupported(shown, `These flags are: ${flagNames(spec) || "none"}`);
      const value = flag.value === "none" ? "" : (attached ?? (flag.value === "needed" ? rest.pop() : ""));
      if (value === undefined) throw new ToolError(`option ${shown} requires an argument`);
      this.given.push({ key: flag.key, value });
      return flag;
    };
    for (let arg = rest.pop(); arg !== undefined; arg = rest.pop()) {
      const isOperand = arg === "-" || !arg.startsWith("-");
      if (isOperand) this.operands.push(arg);
      if (arg === "--" || (isOperand && endAtOperand)) break;
      if (isOperand) continue;
      const [, long, attached] = /^--([^=]+)(?:=(.*))?$/s.exec(arg) ?? [];
      if (long) take(long, `--${long}`, attached);
      for (let at = 1; !long && at < arg.length; at++) {
        const digits = table.has("#") ? /^\d+/.exec(arg.slice(at))?.[0] : undefined;
        if (digits) {
          this.given.push({ key: "#", value: digits });
          at += digits.length - 1;
        } else if (take(arg.charAt(at), `-${arg[at]}`, arg.slice(at + 1) || undefined).value !== "none") break;
      }
    }
    this.operands = this.operands.length === 0 ? rest.reverse() : this.operands.concat(rest.reverse());
    this.#args = args;
  }

  /** The arguments that are no operands. */
  get typed(): string[] {
    const operands = new Set(this.operands);
    return this.#args.filter((arg) => !operands.has(arg));
  }

  has(...keys: string[]): boolean {
    return this.lastOf(...keys) !== undefined;
  }

  /** Which of these flags came last. */
  lastOf(...keys: string[]): string | undefined {
    return this.given.findLast(({ key }) => keys.includes(key))?.key;
  }

  value(...keys: string[]): string | undefined {
    return this.values(...keys).at(-1);
  }

  values(...keys: string[]): string[] {
    return this.given.filter(({ key }) => keys.includes(key)).map(({ value }) => value);
  }

  count(...keys: string[]): number | undefined {
    const value = this.value(...keys);
    if (value !== undefined && !/^\d+$/.test(value)) throw new ToolError(`invalid number: '${value}'`);
    return value === undefined ? undefined : Number(value);
  }
}
