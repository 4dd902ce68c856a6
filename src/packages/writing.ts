// The texts of package.json and package-lock.json, in the style of the files that they replace.
import { type Edge, type Entry, type Layout, projectsIn, reachedFrom } from "./edges.ts";

export const SECTIONS = ["dependencies", "devDependencies", "optionalDependencies"] as const;
export type Section = (typeof SECTIONS)[number];

const ROOT_FIELDS = [
  "name",
  "version",
  "license",
  "workspaces",
  ...SECTIONS,
  "peerDependencies",
  "peerDependenciesMeta",
];

const NEW_PACKAGE_JSON = '{\n  "private": true\n}\n';

function styleOf(text: string) {
  return { indent: /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ", lineEnd: text.includes("\r\n") ? "\r\n" : "\n" };
}

/** A lock file leaves out such a field. */
export const isEmpty = (value: unknown): boolean => value === undefined || JSON.stringify(value) === "{}";

const sorted = <Value>(entries: Iterable<[string, Value]>) =>
  Object.fromEntries([...entries].sort(([a], [b]) => a.localeCompare(b, "en")));

/** Where the members of a JSON object lie in its text, which must be valid. */
function membersOf(text: string) {
  const members: { key: string; start: number; valueStart: number; end: number }[] = [];
  let [depth, previous] = [0, ""];
  for (const { 0: token, index } of text.matchAll(/"[^"\\]*(?:\\.[^"\\]*)*"|[{}[\],:]|[^\s"{}[\],:]+/g)) {
    const last = members.at(-1);
    if (depth === 1 && token[0] === '"' && (previous === "{" || previous === ","))
      members.push({ key: JSON.parse(token), start: index, valueStart: index, end: index });
    else if (last && (depth > 1 || (token !== "," && token !== "}"))) {
      if (depth === 1 && previous === ":") last.valueStart = index;
      last.end = index + token.length;
    }
    depth += token === "{" || token === "[" ? 1 : token === "}" || token === "]" ? -1 : 0;
    previous = token;
  }
  return members;
}

function withSection(text: string, section: Section, ranges: Record<string, string>): string {
  const { indent, lineEnd } = styleOf(text);
  const value = JSON.stringify(sorted(Object.entries(ranges)), null, indent).replaceAll("\n", lineEnd + indent);
  const members = membersOf(text);
  const at = members.findLastIndex(({ key }) => key === section);
  const [before, own, last] = [members[at - 1], members[at], members.at(-1)];
  const splice = (from: number, to: number, put: string) => text.slice(0, from) + put + text.slice(to);
  if (own && before && value === "{}") return splice(before.end, own.end, "");
  if (own) return splice(own.valueStart, own.end, value);
  const added = `${lineEnd}${indent}"${section}": ${value}`;
  if (last) return splice(last.end, last.end, `,${added}`);
  return splice(text.indexOf("{") + 1, text.lastIndexOf("}"), added + lineEnd);
}

/** Only the sections that differ are written anew. `text` is unset for a project with no package.json. */
export function packageJsonText(text: string | undefined, before: Entry, after: Entry): string {
  const textOf = (ranges = {}) => JSON.stringify(sorted(Object.entries(ranges)));
  return SECTIONS.filter((section) => textOf(before[section]) !== textOf(after[section])).reduce(
    (edited, section) => withSection(edited, section, after[section] ?? {}),
    text ?? NEW_PACKAGE_JSON,
  );
}

/** npm finds a registry's tarball by its name and version, at whichever registry it is set to use. */
const isDownloadAddress = (resolved: unknown) => /^https?:.*\/(?:-|download)\/.+/.test(String(resolved));

/** A lock file of version 3. `style` is the text of the old one, or of package.json. */
export function lockText(layout: Layout, style: string): string {
  const without = (...kinds: Edge["kind"][]) =>
    reachedFrom(layout, projectsIn(layout), ({ kind }) => !kinds.includes(kind));
  const needed = {
    dev: without("dev"),
    optional: without("optional"),
    devOptional: without("dev", "optional"),
    peer: without("peer"),
  };
  function marked(location: string, entry: Entry): Entry {
    const { name, version, resolved, integrity, ...rest } = entry;
    const mark = (flag: keyof typeof needed) => !needed[flag].has(location) || undefined;
    const [dev, optional] = [mark("dev"), mark("optional")];
    const marks = { dev, optional, devOptional: dev || optional ? undefined : mark("devOptional"), peer: mark("peer") };
    return {
      name,
      version,
      resolved: isDownloadAddress(resolved) ? undefined : resolved,
      integrity,
      ...marks,
      ...rest,
      ...marks,
    };
  }
  const root = { ...layout.get("") };
  for (const section of SECTIONS) root[section] = sorted(Object.entries(root[section] ?? {}));
  const packages = sorted(
    layout.entries().map(([location, entry]): [string, Entry] => [location, marked(location, entry)]),
  );
  packages[""] = Object.fromEntries(
    ROOT_FIELDS.filter((field) => !isEmpty(root[field])).map((field) => [field, root[field]]),
  );
  const lock = { name: root.name ?? "app", version: root.version, lockfileVersion: 3, requires: true, packages };
  const { indent, lineEnd } = styleOf(style);
  return `${JSON.stringify(lock, null, indent)}\n`.replaceAll("\n", lineEnd);
}
