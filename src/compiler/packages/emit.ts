import { isRefusal } from "./bindings.ts";
import type { Source } from "./loader.ts";
import type { Refusal } from "./resolve.ts";
import type { Link, Unit } from "./units.ts";

const quote = JSON.stringify;
const sorted = <T>(entries: Iterable<[string, T]>) => [...entries].sort(([a], [b]) => (a < b ? -1 : 1));
const keysOf = (units: Unit[]) => quote(units.map(({ key }) => key));

const settersOf = (links: [string, Link][], needs: Unit[]) =>
  `[${links.map(([local, { unit, name }]) => `[${needs.indexOf(unit)},${quote(name)},__v=>${local}=__v]`)}]`;

/** An object with each specifier's target, or with why it has none. */
const tableOf = (targets: Map<string, Unit | Refusal>, write: (unit: Unit) => string) =>
  `{${sorted(targets).map(([specifier, to]) => `${quote(specifier)}:${isRefusal(to) ? quote([to.refusal]) : write(to)}`)}}`;

function moduleCode(unit: Unit, { script }: Source): string {
  const needs = unit.needs();
  const links = sorted(unit.links);
  const exported = [...unit.exported].sort();
  const hoisted: string[] = [];
  const body = script.parts
    .filter((part) => unit.parts.has(part))
    .map(({ code, declares, isHoisted }) => {
      const names = declares.filter((name) => unit.exported.has(name));
      if (isHoisted) hoisted.push(...names);
      // In a cycle, an importer's function may be called while this module is still running.
      return isHoisted || needs.length === 0 ? code : code + names.map((name) => `__set(${quote(name)});`).join("");
    });
  const variables = links.length > 0 ? `let ${links.map(([local]) => local)};` : "";
  const getters = exported.map((name) => `${name === "__proto__" ? '["__proto__"]' : name}:()=>${name}`);
  const head = `${variables}yield[{${getters}},${quote(hoisted)},${settersOf(links, needs)}];`;
  return `__module(${quote(unit.key)},${keysOf(needs)},function*(__set){${head}\n${body.join("\n")}});`;
}

function namespaceCode(unit: Unit): string {
  const needs = unit.needs();
  const indexes = new Map(needs.map((each, index) => [each, index]));
  const members = sorted(unit.links).map(([as, link]) => [as, indexes.get(link.unit), link.name]);
  const stars = unit.stars.map((star) => indexes.get(star));
  return `__namespace(${quote(unit.key)},${keysOf(needs)},${quote(members)},${quote(stars)});`;
}

export interface Context {
  /** The chunk that `import()` loads for a unit. */
  chunkOf(unit: Unit): string;
  /** A CommonJS body for a module that is not a script. */
  bodyOf(source: Source): string | undefined;
}

/** The statement that defines a unit, and runs none of it. */
export function codeOf(unit: Unit, { chunkOf, bodyOf }: Context): string {
  const { source } = unit;
  if (!source) return namespaceCode(unit);
  const { isCommon, parts, needsProcess } = source.script;
  const required = tableOf(unit.required, ({ key }) => quote(key));
  const code = isCommon
    ? `__common(${quote(unit.key)},${required},function(module,exports,require){\n${bodyOf(source) ?? parts[0]?.code}\n});`
    : moduleCode(unit, source);
  const around = [
    needsProcess ? "const process=__process;" : "",
    unit.lazy.size > 0
      ? `const __import=__loader(${tableOf(unit.lazy, (to) => `()=>import(${quote(chunkOf(to))})`)});`
      : "",
  ].join("");
  return around ? `{${around}${code}}` : code;
}

/** Runs an entry's modules, and exports its links from the chunk. `absent` are names with no value. */
export function entryCode(entry: Unit, absent: string[]): string {
  const needs = entry.needs();
  const links = sorted(entry.links);
  const names = [...links.map(([name]) => name), ...absent];
  const setters = settersOf(
    links.map(([, link], index) => [`__${index}`, link]),
    needs,
  );
  const variables = names.length > 0 ? `let ${names.map((_, index) => `__${index}`)};` : "";
  const exports = names.map(
    (name, index) => `__${index} as ${/^[\p{ID_Start}$_][\p{ID_Continue}$]*$/u.test(name) ? name : quote(name)}`,
  );
  return `${variables}__use(${keysOf(needs)},${setters});export{${exports}};`;
}
