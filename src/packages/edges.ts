// A lock file as a graph: which package asks for which, and where Node would find it.
import { fits, isProvided, type Wanted, wantedBy } from "./specs.ts";

type Ranges = Record<string, string>;

/** package.json, or a package as a lock file has it. Other fields are carried along. */
export interface Entry {
  name?: string;
  version?: string;
  integrity?: string;
  dependencies?: Ranges;
  devDependencies?: Ranges;
  optionalDependencies?: Ranges;
  peerDependencies?: Ranges;
  peerDependenciesMeta?: Record<string, { optional?: boolean }>;
  [field: string]: unknown;
}

/** By location, such as `node_modules/a/node_modules/b`. The project itself is at "". */
export type Layout = Map<string, Entry>;

export interface Edge {
  from: string;
  name: string;
  spec: string;
  kind: "prod" | "dev" | "optional" | "peer" | "peerOptional";
}

export const locationUnder = (parent: string, name: string): string => `${parent && `${parent}/`}node_modules/${name}`;

export const parentOf = (location: string): string =>
  location.slice(0, Math.max(0, location.lastIndexOf("/node_modules/")));

export const nameAt = (location: string): string => location.replace(/.*node_modules\//, "");

export function locate(layout: Layout, name: string, from: string): string | undefined {
  for (let parent = from; ; parent = parentOf(parent)) {
    if (layout.has(locationUnder(parent, name))) return locationUnder(parent, name);
    if (parent === "") return undefined;
  }
}

const member = (value: unknown, key: string): unknown =>
  typeof value === "object" && value !== null && Object.hasOwn(value, key) ? Reflect.get(value, key) : undefined;

/** Of npm's `overrides`, those that name a package wherever it is, or under the package that asks for it. */
function overrideOf(root: Entry | undefined, asker: string, name: string): string | undefined {
  const rule = member(member(root?.overrides, asker), name) ?? member(root?.overrides, name);
  const spec = member(rule, ".") ?? rule;
  if (typeof spec !== "string") return undefined;
  return spec.startsWith("$") ? edgesOf(root, root).find((edge) => edge.name === spec.slice(1))?.spec : spec;
}

/** What the package at `from` asks for, in the order of the names. */
export function edgesOf(root: Entry | undefined, entry: Entry | undefined, from = ""): Edge[] {
  const edges = new Map<string, Edge>();
  function add(ranges: Ranges | undefined, kindOf: (name: string) => Edge["kind"]): void {
    for (const [name, own] of Object.entries(ranges ?? {})) {
      const spec = (from && overrideOf(root, nameAt(from), name)) || own;
      edges.set(name, { from, name, spec, kind: kindOf(name) });
    }
  }
  add(entry?.peerDependencies, (name) => (entry?.peerDependenciesMeta?.[name]?.optional ? "peerOptional" : "peer"));
  if (!from.includes("node_modules/")) add(entry?.devDependencies, () => "dev");
  add(entry?.dependencies, () => "prod");
  add(entry?.optionalDependencies, () => "optional");
  return [...edges.values()].sort((a, b) => a.name.localeCompare(b.name, "en"));
}

export const edgesAt = (layout: Layout, from: string): Edge[] => edgesOf(layout.get(""), layout.get(from), from);

/** The locations that `starts` lead to, along the edges that `follows` accepts. */
export function reachedFrom(layout: Layout, starts: string[], follows = (_edge: Edge) => true): Set<string> {
  const reached = new Set(starts);
  for (const from of reached) {
    for (const edge of edgesAt(layout, from)) {
      const location = edge.kind !== "peerOptional" && follows(edge) && locate(layout, edge.name, from);
      if (location) reached.add(location);
    }
  }
  return reached;
}

/** The project, and the workspaces that npm has put in its lock file. */
export const projectsIn = (layout: Layout): string[] =>
  [...layout].flatMap(([location, { link }]) => (link || !location.includes("node_modules/") ? [location] : []));

const isTypes = (name: string) => name.startsWith("@types/");

/** An optional dependency is nearly always native code, and a package's types are downloaded when the checker asks. */
export const leadsToCode = ({ from, name, kind }: Edge): boolean =>
  !isProvided(name) && (from === "" || ((kind === "prod" || kind === "peer") && ![name, nameAt(from)].some(isTypes)));

/** The locations of all that an app could run by importing these names. */
export const reachedByImporting = (layout: Layout, names: ReadonlySet<string>): Set<string> =>
  reachedFrom(layout, [""], (edge) => leadsToCode(edge) && (edge.from !== "" || names.has(edge.name)));

/** Whether what is locked under a name is what an edge wants. */
export const answers = (name: string, entry: Entry, wanted: Wanted): boolean =>
  entry.link === true ||
  ((entry.name ?? name) === wanted.name &&
    Boolean(entry.integrity ?? entry.inBundle) &&
    fits(entry.version ?? "", wanted.range));

/** The edges from these locations that the registry could answer, and the layout does not. */
export const unanswered = (layout: Layout, locations: Iterable<string>): Edge[] =>
  [...locations]
    .flatMap((from) => edgesAt(layout, from))
    .filter(({ from, name, spec, kind }) => {
      const [wanted, location] = [wantedBy(name, spec), locate(layout, name, from)];
      const entry = location && layout.get(location);
      const isRequired = from === "" ? kind !== "peerOptional" : kind === "prod";
      return wanted && isRequired && !isProvided(name) && !(entry && answers(name, entry, wanted));
    });

/** The project's own names that have no answer, or lead to code that lacks one. */
export function namesUnanswered(layout: Layout): string[] {
  const open = new Set(unanswered(layout, layout.keys()));
  if (open.size === 0) return [];
  const followed = [...layout.keys()].flatMap((from) => edgesAt(layout, from)).filter(leadsToCode);
  const leadingTo = Map.groupBy(followed, ({ name, from }) => locate(layout, name, from));
  for (const { from } of open) {
    for (const edge of leadingTo.get(from) ?? []) if (edge.kind !== "peerOptional") open.add(edge);
    leadingTo.delete(from);
  }
  return [...open].flatMap(({ from, name }) => (from === "" ? name : []));
}
