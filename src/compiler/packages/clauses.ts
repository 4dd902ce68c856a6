import { inside, itemsOf, type Span, specifierAt } from "./statements.ts";
import type { Tokens } from "./tokens.ts";

/** As the name of an import, the whole module. */
export const NAMESPACE = "*";

export interface Imported {
  specifier: string;
  name: string;
  /** The only properties of it that the importer reads, if that is plain to see. */
  members?: string[];
}

/** `import … from`, `export … from` or `export { … }`. */
export interface Clause {
  specifier?: string;
  isExport: boolean;
  /** `export * from` */
  isStar: boolean;
  /** `at` is the token of `name`. */
  pairs: { name: string; as: string; at: number }[];
}

/** A copy, since a slice would keep the whole file in memory. */
export const detached = (text: string): string => (text.length < 13 ? text : JSON.parse(JSON.stringify(text)));

export function clauseOf(tokens: Tokens, { from, until }: Span): Clause | undefined {
  const isExport = tokens.is(from, "export");
  const source = specifierAt(tokens, from);
  if (source === undefined && !tokens.is(from + 1, "{")) return undefined;
  const nameAt = (index: number) => detached(tokens.value(index) ?? tokens.text(index));
  const pairAt = (at: number) => ({ name: nameAt(at), as: nameAt(tokens.is(at + 1, "as") ? at + 2 : at), at });
  const isStar = isExport && tokens.are(from + 1, "*", "from");
  const items = isStar ? [] : itemsOf(tokens, { from: from + 1, until: source === undefined ? until : source - 1 });
  const pairs = items.flatMap(({ from: at }) => {
    if (tokens.is(at, "{")) return itemsOf(tokens, inside(tokens, at)).map((item) => pairAt(item.from));
    return [tokens.is(at, "*") ? pairAt(at) : { name: "default", as: nameAt(at), at }];
  });
  return { specifier: source === undefined ? undefined : nameAt(source), isExport, isStar, pairs };
}

/** The property that a mention of a variable reads, or nothing if the variable is used in some other way. */
export function memberAt(tokens: Tokens, index: number): string | undefined {
  const isRead = (tokens.is(index + 1, ".") || tokens.is(index + 1, "?.")) && tokens.isWord(index + 2);
  return isRead ? detached(tokens.text(index + 2)) : undefined;
}

/** Gathers `members` from each mention of a variable. */
export class Members {
  readonly #read = new Map<string, Set<string | undefined>>();

  note(local: string, member: string | undefined): void {
    this.#read.set(local, (this.#read.get(local) ?? new Set<string | undefined>()).add(member));
  }

  of(local: string): string[] | undefined {
    const read = [...(this.#read.get(local) ?? [])];
    return read.every((member) => member !== undefined) ? read.sort() : undefined;
  }
}
