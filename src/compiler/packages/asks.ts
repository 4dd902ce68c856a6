import { WHOLE } from "./chunks.ts";
import { clauseOf, Members, memberAt, NAMESPACE } from "./clauses.ts";
import { isModuleSyntax, statementsOf } from "./statements.ts";
import { Tokens } from "./tokens.ts";

/** One thing that a file of the app takes from a specifier. */
export interface Ask {
  specifier: string;
  /** `effects` is a bare import, `star` is `export *`, and `lazy` is `import()`. */
  kind: "name" | "effects" | "star" | "lazy";
  name: string;
  members?: string[];
  /** It may be a type that is passed on, which no script exports. */
  isOptional?: boolean;
}

/** A change to a file's code, by offsets. */
interface Edit {
  start: number;
  end: number;
  text: string;
}

export interface Asked {
  asks: Ask[];
  /** A CommonJS module's names are known only when it runs, so a chunk gives a whole module as one export. */
  edits: (Edit & { specifier: string })[];
}

/** What a compiled file of the app takes from each specifier. */
export function asksIn(code: string): Asked {
  const tokens = new Tokens(code);
  const asks: Ask[] = [];
  const edits: Asked["edits"] = [];
  const locals = new Map<string, Ask>();
  const rest = statementsOf(tokens).filter((span) => {
    const clause = isModuleSyntax(tokens, span.from) && clauseOf(tokens, span);
    if (!clause || clause.specifier === undefined) return true;
    const { specifier, isExport, isStar, pairs } = clause;
    if (pairs.length === 0) asks.push({ specifier, kind: isStar ? "star" : "effects", name: "" });
    for (const { name, as, at } of pairs) {
      const ask: Ask = { specifier, kind: "name", name, isOptional: isExport };
      asks.push(ask);
      if (!isExport) locals.set(as, ask);
      if (name !== NAMESPACE) continue;
      edits.push({ specifier, start: tokens.start(at), end: tokens.end(at), text: `{${WHOLE} ` });
      edits.push({ specifier, start: tokens.end(at + 2), end: tokens.end(at + 2), text: "}" });
    }
    return false;
  });

  const members = new Members();
  for (const { from, until } of rest) {
    for (let index = from; index < until; index++) {
      if (!tokens.isName(index)) continue;
      if (locals.has(tokens.text(index))) members.note(tokens.text(index), memberAt(tokens, index));
      const specifier = tokens.are(index, "import", "(") ? tokens.value(index + 2) : undefined;
      if (specifier === undefined || !/^[),]$/.test(tokens.text(index + 3))) continue;
      const end = tokens.end(tokens.after(index + 1) - 1);
      asks.push({ specifier, kind: "lazy", name: "" });
      edits.push({ specifier, start: end, end, text: `.then((chunk) => chunk.${WHOLE})` });
    }
  }
  for (const [local, ask] of locals) ask.members = members.of(local);
  return { asks, edits };
}
