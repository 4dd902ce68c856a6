// What people are told of an install: the packages that the project itself names.
import type { PackageChange } from "../protocol/package-changes.ts";
import { edgesAt, type Layout, locationUnder } from "./edges.ts";
import { isProvided } from "./specs.ts";

export const MAX_CHANGES_SHOWN = 100;

/** By name. */
export type Versions = Map<string, string>;

export const ownVersions = (layout: Layout): Versions =>
  new Map(
    edgesAt(layout, "").flatMap(({ name }): [string, string][] => {
      const version = layout.get(locationUnder("", name))?.version;
      return version && !isProvided(name) ? [[name, version]] : [];
    }),
  );

export function changesBetween(before: Versions, after: Versions): PackageChange[] {
  const names = [...new Set([...before.keys(), ...after.keys()])].sort((a, b) => a.localeCompare(b, "en"));
  return names.flatMap((name): PackageChange[] => {
    const [was, version] = [before.get(name), after.get(name)];
    if (was === version) return [];
    if (was && version) return [{ name, change: "changed", version, was }];
    return [{ name, change: version ? "added" : "removed", version: version ?? was ?? "" }];
  });
}

export const changeLine = ({ name, change, version, was }: PackageChange): string =>
  `${change} ${name}@${version}${was ? ` (was ${was})` : ""}`;
