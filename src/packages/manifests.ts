// package.json and package-lock.json as an install reads them: whole, so that what it writes back loses nothing.
import * as z from "zod";
import { tooLarge } from "../http/streams.ts";
import type { SourceTree } from "../protocol/capsule.ts";
import { ApiError, messageOf, parseInput } from "../protocol/errors.ts";
import { type Entry, edgesOf, type Layout } from "./edges.ts";
import { MAX_LOCKED_PACKAGES, MAX_MANIFEST_BYTES, tooManyPackages } from "./limits.ts";

const PACKAGE_JSON = "package.json";
const LOCK_FILE = "package-lock.json";
/** A name is looked up at each level of a location. */
const MAX_LOCATION_CHARACTERS = 1000;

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
const Lock = z.object({ packages: z.record(z.string().max(MAX_LOCATION_CHARACTERS), Declarations).default({}) });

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

function checkSize({ files }: SourceTree, path: string): void {
  if ((files.get(path)?.size ?? 0) > MAX_MANIFEST_BYTES) throw tooLarge(`${path} is too large: it`, MAX_MANIFEST_BYTES);
}

async function textAt(source: SourceTree, path: string): Promise<string | undefined> {
  if (!source.files.has(path)) return undefined;
  checkSize(source, path);
  return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(await source.read(path));
}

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

async function readPackageJson(source: SourceTree, path: string): Promise<Manifests["packageJson"]> {
  try {
    const text = await textAt(source, path);
    return { path, text, root: parsed(Declarations, text) };
  } catch (error) {
    throw new ApiError("conflict", `${path} cannot be read: ${messageOf(error)}. Mend it first`);
  }
}

export async function readManifests(source: SourceTree, capsuleRoot: string): Promise<Manifests> {
  const paths = manifestPaths(source, capsuleRoot);
  // A lock file that is only too large is not to be made anew.
  for (const path of paths) checkSize(source, path);
  const packageJson = await readPackageJson(source, paths[0]);
  if (edgesOf(packageJson.root, packageJson.root).length > MAX_LOCKED_PACKAGES) throw tooManyPackages();
  return { packageJson, lock: await readLock(source, capsuleRoot) };
}
