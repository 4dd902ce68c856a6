import { randomId } from "../lib/digest.ts";
import type { SqlExecutor } from "../storage/sql.ts";
import type { Directory } from "./ports.ts";

// A frame sends no cookies, so a Preview's URL holds a token. Each sign-in and API key has its own, and it ends with that.

export async function previewTokenFor(sql: SqlExecutor, principal: string): Promise<string> {
  await sql.run("INSERT OR IGNORE INTO preview_tokens VALUES (?, ?)", principal, randomId(16));
  const row = await sql.get<{ token: string }>("SELECT token FROM preview_tokens WHERE account_id = ?", principal);
  return row?.token ?? "";
}

export const revokePreviewTokens = (sql: SqlExecutor, principal: string): Promise<void> =>
  sql.run("DELETE FROM preview_tokens WHERE account_id = ?1 OR account_id GLOB ?1 || '/*'", principal);

export async function principalOfPreviewToken(sql: SqlExecutor, directory: Directory, token: string | null) {
  const row = await sql.get<{ principal: string }>(
    "SELECT account_id AS principal FROM preview_tokens WHERE token = ?",
    token,
  );
  return row && (await directory.isValid(row.principal)) ? row.principal : undefined;
}
