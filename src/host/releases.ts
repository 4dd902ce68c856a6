import { clock } from "../lib/clock.ts";
import { pause } from "../lib/pace.ts";
import { type CompiledCapsule, contentsOf } from "../protocol/capsule.ts";
import { ApiError } from "../protocol/errors.ts";
import type { Release } from "../protocol/hosting.ts";
import { isSameSchema, type Manifest, type SchemaSpec } from "../protocol/manifest.ts";
import { putBlob, readBlob } from "../storage/blobs.ts";
import type { SqlExecutor } from "../storage/sql.ts";
import { storedValue } from "../storage/values.ts";
import { addBlobRef, dropBlobRefs } from "./blob-refs.ts";

/** Holds the assets that were sent ahead of their release. */
export const INCOMING = "incoming";

/** A build as it is stored. It holds none of the SDK, so every release runs on the builder's current one. */
export interface Build {
  format: 2;
  capsule: CompiledCapsule;
  manifest: Manifest;
}

/** Format 1 is from before there were dialects, so its graphs name none. */
function upgraded(build: Build | (Omit<Build, "format"> & { format: 1 })): Build {
  if (build.format === 2) return build;
  const { capsule } = build;
  const dialect = "lakebed";
  return {
    ...build,
    format: 2,
    capsule: { ...capsule, server: { ...capsule.server, dialect }, client: { ...capsule.client, dialect } },
  };
}

/** The number of the release that visitors get. An app that is down has none. */
export const storedServing = storedValue<number>("serving");

const referrerOf = (num: number) => `release:${num}`;

/** Marks the chunks that a browser may download, as against the server's. */
const clientOf = (num: number | "*") => `client:${num}`;

/** A page that was open during a deploy may still ask for a chunk of an older release. */
export async function isClientChunk(sql: SqlExecutor, hash: string): Promise<boolean> {
  return (await sql.get("SELECT 1 FROM holds WHERE hash = ? AND holder GLOB ?", hash, clientOf("*"))) !== undefined;
}

/** Stores a release, gives its number, and drops all but the newest `keep` and those that backups were made under. */
export async function addRelease(transaction: SqlExecutor, build: Build, keep: number): Promise<number> {
  const blob = await putBlob(transaction, Buffer.from(JSON.stringify(build)));
  const added = await transaction.get<{ num: number }>(
    "INSERT INTO releases (blob, build, created_at) VALUES (?, ?, ?) RETURNING num",
    blob,
    build.capsule.hash,
    clock.iso(),
  );
  const num = added?.num ?? 0;
  for (const hash of [blob, ...contentsOf(build.capsule)]) await addBlobRef(transaction, referrerOf(num), hash);
  for (const { hash } of build.capsule.client.chunks ?? []) await addBlobRef(transaction, clientOf(num), hash);
  await dropBlobRefs(transaction, INCOMING);
  const dropped = await transaction.all<{ num: number }>(
    "DELETE FROM releases WHERE num <= ? AND num NOT IN (SELECT release FROM backups WHERE release NOT NULL) RETURNING num",
    num - keep,
  );
  for (const old of dropped)
    for (const referrer of [referrerOf(old.num), clientOf(old.num)]) await dropBlobRefs(transaction, referrer);
  return num;
}

export async function readRelease(sql: SqlExecutor, num: number): Promise<Build | undefined> {
  const found = await sql.get<{ blob: string }>("SELECT blob FROM releases WHERE num = ?", num);
  return found && upgraded(JSON.parse(new TextDecoder().decode(await readBlob(sql, found.blob))));
}

export async function requireRelease(sql: SqlExecutor, num: number): Promise<Build> {
  const build = await readRelease(sql, num);
  if (!build) throw new ApiError("not_found", "There is no such release");
  return build;
}

/** Newest first. */
export async function listReleases(sql: SqlExecutor): Promise<Release[]> {
  const serving = await storedServing.get(sql);
  const rows = await sql.all<Omit<Release, "current">>(
    "SELECT num AS id, build, created_at AS createdAt FROM releases ORDER BY num DESC",
  );
  return rows.map((release) => ({ ...release, current: release.id === serving }));
}

/** The number of a release with this schema: `preferred`, or else the newest. */
export async function releaseWithSchema(
  sql: SqlExecutor,
  schema: SchemaSpec,
  preferred: number | null,
): Promise<number | undefined> {
  const query = "SELECT num FROM releases ORDER BY num IS ? DESC, num DESC";
  for (const { num } of await sql.all<{ num: number }>(query, preferred)) {
    if (isSameSchema(schema, (await readRelease(sql, num))?.manifest.schema)) return num;
    await pause();
  }
  return undefined;
}
