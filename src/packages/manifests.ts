// package.json and package-lock.json as an install reads them: whole, so that what it writes back loses nothing.
import * as z from "zod";
import type { SourceTree } from "../protocol/capsule.ts";
import { ApiError, messageOf, parseInput } from "../protocol/errors.ts";
import type { Entry, Layout } from "./edges.ts";

const PACKAGE_JSON = "package.json";
const LOCK_FILE = "package-lock.json";

const Ranges = z.record(z.string(), z.string()).optional();

const Declarations = z.looseObject({
  name: z.string().optional(),
  version: z.string().optional(),
  integrity: z.string().optional(),
  dependencies: Ranges,
  devDependencies: Ranges,
  optionalDependencies: Ranges,
  peerDependencies: Ranges,
  peerDependenciesMeta: z.record(z.string(), z.looseObject({ optional: z.boolean().optional() })).optional(),
});

/** npm 6 wrote no `packages`, and its lock counts as empty. */
const Lock = z.object({ packages: z.record(z.string(), Declarations).default({}) });

interface Read {
  path: string;
  /** With any byte order mark. It is unset when there is no such file. */
  text?: string;
}

export interface Manifests {
  packageJson: Read & { root: Entry };
  lock: Read & { layout: Layout; isBroken: boolean };
}

/** In the capsule's folder, unless only the repository has a package.json. */
export function manifestPaths({ files }: SourceTree, capsuleRoot: string): [packageJson: string, lock: string] {
  const folder = !files.has(capsuleRoot + PACKAGE_JSON) && files.has(PACKAGE_JSON) ? "" : capsuleRoot;
  return [folder + PACKAGE_JSON, folder + LOCK_FILE];
}

const textAt = async (source: SourceTree, path: string) =>
  source.files.has(path)
    ? new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(await source.read(path))
    : undefined;

/** The value as it was written, since a schema's output has the keys in an order of its own. */
function parsed<Schema extends z.ZodType>(schema: Schema, text = "{}"): z.input<Schema> {
  const json = JSON.parse(text.replace(/^\uFEFF/, ""));
  parseInput(schema, json);
  return json;
}

/** One that cannot be read, as after a merge, counts as empty. An install makes it anew. */
export async function readLock(source: SourceTree, capsuleRoot: string): Promise<Manifests["lock"]> {
  const [, path] = manifestPaths(source, capsuleRoot);
  try {
    const text = await textAt(source, path);
    return { path, text, layout: new Map(Object.entries(parsed(Lock, text).packages ?? {})), isBroken: false };
  } catch {
    return { path, layout: new Map(), isBroken: true };
  }
}

export async function readManifests(source: SourceTree, capsuleRoot: string): Promise<Manifests> {
  const [path] = manifestPaths(source, capsuleRoot);
  const lock = await readLock(source, capsuleRoot);
  try {
    const text = await textAt(source, path);
    return { packageJson: { path, text, root: parsed(Declarations, text) }, lock };
  } catch (error) {
    throw new ApiError("conflict", `${path} cannot be read: ${messageOf(error)}. Mend it first`);
  }
}
