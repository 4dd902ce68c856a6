import { randomId, sha256Hex } from "../protocol/digest.ts";
import type { SqlExecutor } from "../storage/sql.ts";

const TICKET_MS = 60_000;

/** A secret that signs one browser in as the app's owner, once. */
export async function issueTicket(sql: SqlExecutor): Promise<string> {
  const ticket = randomId(24);
  await sql.run("DELETE FROM owner_tickets WHERE expires_at < ?", Date.now());
  await sql.run("INSERT INTO owner_tickets VALUES (?, ?)", sha256Hex(ticket), Date.now() + TICKET_MS);
  return ticket;
}

export async function redeemTicket(sql: SqlExecutor, ticket: string): Promise<boolean> {
  const query = "DELETE FROM owner_tickets WHERE hash = ? AND expires_at >= ? RETURNING 1";
  return (await sql.get(query, sha256Hex(ticket), Date.now())) !== undefined;
}
