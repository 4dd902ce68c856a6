import { clauseOf, detached, type Imported, Members, memberAt } from "./clauses.ts";
import { adaptToBundle, type Call } from "./environment.ts";
import { announceAssignments } from "./live.ts";
import { Printer } from "./printer.ts";
import { isPure } from "./purity.ts";
import { bodyOf, isDeclaration, isModuleSyntax, itemsOf, namesIn, type Span, statementsOf } from "./statements.ts";
import { Tokens } from "./tokens.ts";

/** One top-level statement of an ES module, or all of a CommonJS one. */
export interface Part {
  code: string;
  declares: string[];
  /** The module's top-level names that it mentions. */
  uses: string[];
  calls: Call[];
  /** It can be left out when nothing uses what it declares. */
  isPure: boolean;
  isHoisted: boolean;
}

/** A package's file, ready to link. */
export interface Script {
  isCommon: boolean;
  parts: Part[];
  /** What it imports or re-exports from, in order. */
  requests: string[];
  /** Those of them that it imports only for their effects. */
  bare: string[];
  /** By the variable's name. */
  imports: Map<string, Imported>;
  /** Each export's variable, or what it passes on. For CommonJS, the names that it plainly assigns. */
  exports: Map<string, string | Imported>;
  stars: string[];
  licences: string[];
  needsProcess: boolean;
  /** For CommonJS: it was compiled from an ES module, and says so. */
  isMarked: boolean;
}

type Outline = Pick<Script, "requests" | "bare" | "imports" | "exports" | "stars">;

interface Statement extends Span, Pick<Part, "declares" | "isPure" | "isHoisted"> {
  /** What goes before its tokens. */
  prefix?: string;
  isVariable?: boolean;
}

const DEFAULT = "__default";
const MARK = /\.__esModule\s*=[^=]|["']__esModule["']\s*,|\b__esModule\s*:/;

function addClause(tokens: Tokens, span: Span, outline: Outline): boolean {
  const clause = clauseOf(tokens, span);
  if (!clause) return false;
  const { specifier, isExport, isStar, pairs } = clause;
  if (specifier === undefined) for (const { name, as } of pairs) outline.exports.set(as, name);
  else {
    outline.requests.push(specifier);
    if (isStar) outline.stars.push(specifier);
    else if (pairs.length === 0) outline.bare.push(specifier);
    for (const { name, as } of pairs) (isExport ? outline.exports : outline.imports).set(as, { specifier, name });
  }
  return true;
}

/** The name of the function or the class that starts here. */
function nameOf(tokens: Tokens, from: number): string | undefined {
  let index = from + (tokens.is(from, "async") ? 2 : 1);
  if (tokens.is(index, "*")) index++;
  return tokens.isWord(index) && !tokens.is(index, "extends") ? detached(tokens.text(index)) : undefined;
}

function statementOf(tokens: Tokens, span: Span): Statement {
  const { from, until } = span;
  if (bodyOf(tokens, from) !== undefined) {
    const declares = [nameOf(tokens, from) ?? DEFAULT];
    return { from, until, declares, isPure: isPure(tokens, span), isHoisted: !tokens.is(from, "class") };
  }
  if (!isDeclaration(tokens, from))
    return { from, until, declares: [], isPure: tokens.is(from, ";"), isHoisted: false };
  const items = itemsOf(tokens, { from: from + 1, until });
  const isPlain = (item: Span) =>
    tokens.isWord(item.from) && isPure(tokens, { from: item.from + 2, until: item.until });
  const declares = items.flatMap((item) => namesIn(tokens, item.from)).map(detached);
  const isPureAll = items.every((item) => item.until === item.from + 1 || isPlain(item));
  return { from, until, declares, isPure: isPureAll, isHoisted: false, isVariable: !tokens.is(from, "const") };
}

/** What follows `export default`, as a declaration. */
function defaultOf(tokens: Tokens, printer: Printer, { from, until }: Span): Statement {
  const hasBody = bodyOf(tokens, from) !== undefined;
  if (hasBody && nameOf(tokens, from)) return statementOf(tokens, { from, until });
  if (hasBody && !tokens.is(from, "class")) {
    let parameters = from;
    while (parameters < until && !tokens.is(parameters, "(")) parameters++;
    if (parameters === until) throw new SyntaxError("Its default export is a function with no parameter list");
    printer.replace(parameters, parameters + 1, `${DEFAULT}(`);
    return statementOf(tokens, { from, until });
  }
  const value = { from, until: tokens.is(until - 1, ";") ? until - 1 : until };
  return {
    ...value,
    prefix: `const ${DEFAULT}=`,
    declares: [DEFAULT],
    isPure: isPure(tokens, value),
    isHoisted: false,
  };
}

/** The statements that are left once imports and exports are in `outline`. */
function takeApart(tokens: Tokens, printer: Printer, spans: Span[], outline: Outline): Statement[] {
  const rest = spans.filter((span) => !isModuleSyntax(tokens, span.from) || !addClause(tokens, span, outline));
  return rest.flatMap(({ from, until }) => {
    if (!isModuleSyntax(tokens, from)) return [statementOf(tokens, { from, until })];
    if (!tokens.is(from + 1, "default")) {
      const statement = statementOf(tokens, { from: from + 1, until });
      for (const name of statement.declares) outline.exports.set(name, name);
      return [statement];
    }
    const statement = defaultOf(tokens, printer, { from: from + 2, until });
    const passedOn = statement.until === from + 3 ? outline.imports.get(tokens.text(from + 2)) : undefined;
    outline.exports.set("default", passedOn ? { ...passedOn } : (statement.declares[0] ?? DEFAULT));
    return passedOn ? [] : [statement];
  });
}

/** Whether an `await` is outside every function. */
function awaitsAtTop(tokens: Tokens, { from }: Span, index: number): boolean {
  for (let at = tokens.parent(index); at >= 0; at = tokens.parent(at)) {
    const head = tokens.is(at - 1, ")") ? tokens.parent(at - 1) - 1 : at - 1;
    const isBlock = tokens.isName(head) && /^(?:if|else|for|while|try|catch|finally)$/.test(tokens.text(head));
    if (tokens.is(at, "{") && !isBlock) return false;
  }
  for (let at = from; at < index; at++) if (tokens.is(at, "async")) return false;
  return true;
}

function moduleParts(tokens: Tokens, printer: Printer, spans: Span[], calls: Call[], outline: Outline): Part[] {
  const statements = takeApart(tokens, printer, spans, outline);
  const { imports, exports } = outline;
  const known = new Map(
    [...imports.keys(), ...statements.flatMap(({ declares }) => declares)].map((name) => [name, name]),
  );
  const exported = new Set(exports.values());
  const variables = new Set(
    statements.flatMap(({ declares, isVariable }) => (isVariable ? declares.filter((name) => exported.has(name)) : [])),
  );
  for (const [name, local] of exports) {
    const passedOn = typeof local === "string" && imports.get(local);
    if (passedOn) exports.set(name, { ...passedOn });
  }

  const members = new Members();
  const parts = statements.map((statement) => {
    const { from, until, prefix = "", declares, isPure, isHoisted } = statement;
    const uses = new Set<string>();
    for (let index = from; index < until; index = printer.next(index)) {
      if (!tokens.isName(index)) continue;
      if (tokens.is(index, "await") && awaitsAtTop(tokens, statement, index))
        throw new SyntaxError("It waits at its top level, which a package cannot do here");
      const name = known.get(tokens.text(index));
      if (name === undefined) continue;
      uses.add(name);
      if (imports.has(name)) members.note(name, memberAt(tokens, index));
    }
    if (variables.size > 0) {
      const isDefault = tokens.is(from - 1, "default");
      announceAssignments(tokens, printer, { from: isDefault ? from - 2 : from, until }, variables);
    }
    const printed = prefix + printer.print(from, until);
    const code = isHoisted || printed.endsWith(";") ? printed : `${printed};`;
    const own = calls.filter(({ at, isDynamic }) => isDynamic && at >= from && at < until);
    return { code, declares, uses: [...uses], calls: own, isPure, isHoisted };
  });
  for (const [local, imported] of imports) imported.members = members.of(local);
  return parts;
}

function addAssignedNames(tokens: Tokens, { exports }: Outline): void {
  for (let index = 0; index < tokens.length; index++) {
    if (!tokens.is(index, "exports")) continue;
    const name = tokens.is(index + 1, ",")
      ? tokens.value(index + 2)
      : tokens.is(index + 3, "=") && memberAt(tokens, index);
    if (name) exports.set(detached(name), "");
  }
}

/** Throws a `SyntaxError` for a file that cannot be linked. */
export function readScript(code: string): Script {
  const tokens = new Tokens(code);
  const printer = new Printer(tokens);
  const { calls, needsProcess } = adaptToBundle(tokens, printer);
  const spans = statementsOf(tokens);
  const isCommon = !spans.some(({ from }) => isModuleSyntax(tokens, from));
  const outline: Outline = { requests: [], bare: [], imports: new Map(), exports: new Map(), stars: [] };
  if (isCommon) addAssignedNames(tokens, outline);
  const parts = isCommon
    ? [{ code: printer.print(0, tokens.length), declares: [], uses: [], calls, isPure: false, isHoisted: false }]
    : moduleParts(tokens, printer, spans, calls, outline);
  const licences = [...tokens.licences].map(detached);
  return { ...outline, isCommon, parts, licences, needsProcess, isMarked: MARK.test(code) };
}
