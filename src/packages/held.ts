import { ApiError } from "../protocol/errors.ts";
import type { Packages } from "../protocol/packages.ts";
import { hasPart, migrate, type Sql } from "../storage/sql.ts";
import { MAX_HELD_PACKAGES } from "./limits.ts";

const SCHEMA = [["CREATE TABLE held_packages (digest TEXT PRIMARY KEY) STRICT"]];

/** A project notes a package before it asks for it, so that no crash leaves one that nobody will release. */
export async function noteHeld(sql: Sql, digest: string): Promise<void> {
  await migrate(sql, "held_packages", SCHEMA);
  const others = await sql.get<{ n: number }>("SELECT count(*) AS n FROM held_packages WHERE digest != ?", digest);
  if ((others?.n ?? 0) >= MAX_HELD_PACKAGES)
    throw new ApiError(
      "limit_reached",
      `A project uses at most ${MAX_HELD_PACKAGES} packages in its life. Go on in a copy`,
    );
  await sql.run("INSERT OR IGNORE INTO held_packages VALUES (?)", digest);
}

/** It may be repeated. */
export async function releaseHeld(sql: Sql, packages: Packages, projectId: string): Promise<void> {
  if (!(await hasPart(sql, "held_packages"))) return;
  for (const { digest } of await sql.all<{ digest: string }>("SELECT digest FROM held_packages")) {
    await packages.getByName(digest).release(projectId);
    await sql.run("DELETE FROM held_packages WHERE digest = ?", digest);
  }
}
