// Assignability alone would pass a method whose parameter has narrowed, and an optional member that has gone.
import ts from "typescript-isolate";

/** Whether a value goes `out` to an app's code, or comes `in` from it. */
type Flow = "out" | "in";

const MAX_DEPTH = 8;

const flipped = (flow: Flow): Flow => (flow === "out" ? "in" : "out");
const isOptional = (symbol: ts.Symbol) => (symbol.flags & ts.SymbolFlags.Optional) !== 0;

/** One line for each thing in the exports of `before` that is gone or narrower in `after`. */
export function narrowings(program: ts.Program, before: string, after: string, isLibrary: (file: string) => boolean) {
  const checker = program.getTypeChecker();
  const known = new Map<ts.Type, Map<ts.Type, Partial<Record<Flow, { depth: number; problems: string[] }>>>>();

  const isFromLibrary = (symbol?: ts.Symbol) =>
    symbol?.declarations?.some((node) => isLibrary(node.getSourceFile().fileName)) ?? false;
  const isOpen = (type: ts.Type) =>
    (type.flags & ts.TypeFlags.Instantiable) !== 0 || (type.isUnionOrIntersection() && type.types.some(isOpen));
  const hasMembers = (type: ts.Type) =>
    (type.flags & ts.TypeFlags.Object) !== 0 || (type.isIntersection() && type.types.every(hasMembers));
  const under = (step: string, problems: string[]) => problems.map((problem) => step + problem);

  function assignable(old: ts.Type, now: ts.Type, flow: Flow): string[] {
    const fits = flow === "out" ? checker.isTypeAssignableTo(now, old) : checker.isTypeAssignableTo(old, now);
    return fits ? [] : [`: was ${checker.typeToString(old)}, and is ${checker.typeToString(now)}`];
  }

  function members(old: ts.Type, now: ts.Type, flow: Flow, depth: number): string[] {
    const kept = old.getProperties().flatMap((was) => {
      const is = now.getProperty(was.name);
      if (was.name.startsWith("__") || was.name === "prototype") return [];
      if (!is) return [`.${was.name}: is gone`];
      if (is.valueDeclaration === was.valueDeclaration && isFromLibrary(was)) return [];
      return under(`.${was.name}`, compare(checker.getTypeOfSymbol(was), checker.getTypeOfSymbol(is), flow, depth));
    });
    const added = now
      .getProperties()
      .filter((is) => !is.name.startsWith("__") && flow === "in" && !isOptional(is) && !old.getProperty(is.name));
    return [...kept, ...added.map(({ name }) => `.${name}: is now required`)];
  }

  /** A rest parameter that is a tuple counts as its elements. */
  function arityOf({ parameters, minArgumentCount, declaration }: ts.Signature) {
    if (!declaration.parameters.at(-1)?.dotDotDotToken)
      return { least: minArgumentCount, named: parameters.length, hasRest: false };
    const [rest, before] = [checker.getTypeOfSymbol(parameters.at(-1)), parameters.length - 1];
    if (!checker.isTupleType(rest)) return { least: minArgumentCount, named: before, hasRest: true };
    const { minLength, fixedLength, combinedFlags } = rest.target;
    const hasRest = (combinedFlags & ts.ElementFlags.Variable) !== 0;
    return { least: minLength ? before + minLength : minArgumentCount, named: before + fixedLength, hasRest };
  }

  function signature(old: ts.Signature, now: ts.Signature, flow: Flow, depth: number): string[] {
    const [caller, callee] = flow === "out" ? [old, now] : [now, old];
    if (arityOf(callee).least > arityOf(caller).least) return ["(): needs more arguments"];
    const [had, has] = [arityOf(old), arityOf(now)];
    if (flow === "out" && !has.hasRest && (had.hasRest || has.named < had.named)) return ["(): takes fewer arguments"];
    const parameters = Array.from({ length: had.named + Number(had.hasRest) }, (_, at) => {
      const [was, is] = [old, now].map((each) => each.getTypeParameterAtPosition(at));
      // Only the runtime makes a `ctx`, so it may gain members wherever it stands.
      const way = old.parameters[at]?.name === "ctx" ? "out" : flipped(flow);
      return under(`(argument ${at + 1})`, compare(was, is, way, depth));
    });
    const [was, is] = [old.getReturnType(), now.getReturnType()];
    return [...parameters.flat(), ...under("()", compare(was, is, flow, depth))];
  }

  function signatures(old: ts.Type, now: ts.Type, flow: Flow, depth: number): string[] {
    return [ts.SignatureKind.Call, ts.SignatureKind.Construct].flatMap((kind) =>
      checker.getSignaturesOfType(old, kind).flatMap((was) => {
        const tried = checker.getSignaturesOfType(now, kind).map((is) => signature(was, is, flow, depth));
        return tried.sort((a, b) => a.length - b.length)[0] ?? [": cannot be called"];
      }),
    );
  }

  function differences(old: ts.Type, now: ts.Type, flow: Flow, depth: number): string[] {
    if (flow === "out" && old.flags & ts.TypeFlags.Void) return [];
    const [was, is] = [old.getNonNullableType(), now.getNonNullableType()];
    if (old.isTypeParameter() && now.isTypeParameter() && flow === "in") {
      const [oldBound, bound] = [old, now].map((type) => type.getConstraint() ?? checker.getUnknownType());
      return compare(oldBound, bound, flow, depth);
    }
    if (isOpen(old) || isOpen(now)) return [];
    const [given, taken] = flow === "out" ? [now, old] : [old, now];
    if (was.isUnion() && is.isUnion()) {
      const fits = (a, b) => (flow === "out" ? compare(b, a, flow, depth) : compare(a, b, flow, depth)).length === 0;
      if (given.types.every((a) => taken.types.some((b) => fits(a, b)))) return [];
    }
    if (!hasMembers(was) || !hasMembers(is) || (old.flags | now.flags) & ts.TypeFlags.Unknown)
      return assignable(old, now, flow);
    const empties = [checker.getNullType(), checker.getUndefinedType()];
    if (empties.some((empty) => checker.isTypeAssignableTo(empty, given) && !checker.isTypeAssignableTo(empty, taken)))
      return assignable(old, now, flow);
    if (was.target && was.target === is.target && (checker.isTupleType(was) || isFromLibrary(was.symbol))) {
      const [oldParts, parts] = [was, is].map((type) => checker.getTypeArguments(type));
      return oldParts.flatMap((part, at) => compare(part, parts[at], flow, depth));
    }
    if (was.isClassOrInterface() && isFromLibrary(was.symbol)) return assignable(old, now, flow);
    const [oldValues, values] = [was.getStringIndexType(), is.getStringIndexType()];
    const indexed = oldValues && (values ? compare(oldValues, values, flow, depth) : [": is gone"]);
    return [...members(was, is, flow, depth), ...signatures(was, is, flow, depth), ...under("[]", indexed ?? [])];
  }

  function compare(old: ts.Type, now: ts.Type, flow: Flow, depth: number): string[] {
    // A generic type can unfold for ever.
    if (old === now || depth > MAX_DEPTH) return [];
    const pairs = known.get(old) ?? known.set(old, new Map()).get(old);
    const found = pairs.get(now) ?? pairs.set(now, {}).get(now);
    // A pair that was met further down had less depth left.
    if (found[flow] && found[flow].depth <= depth) return found[flow].problems;
    found[flow] = { depth, problems: [] };
    found[flow].problems = differences(old, now, flow, depth + 1);
    return found[flow].problems;
  }

  function exportsOf(file: string): Map<string, ts.Symbol> {
    const symbols = checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(file)));
    const target = (symbol: ts.Symbol) =>
      symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;
    return new Map(symbols.filter(({ name }) => !name.startsWith("__")).map((symbol) => [symbol.name, target(symbol)]));
  }

  const current = exportsOf(after);
  return [...exportsOf(before)].flatMap(([name, was]) => {
    const is = current.get(name);
    const meaning = was.flags & ts.SymbolFlags.Type ? ts.SymbolFlags.Type : ts.SymbolFlags.Value;
    if (!is || !(is.flags & meaning)) return [`${name}: is gone`];
    const typeOf = meaning === ts.SymbolFlags.Type ? checker.getDeclaredTypeOfSymbol : checker.getTypeOfSymbol;
    return under(name, compare(typeOf(was), typeOf(is), "out", 0));
  });
}
