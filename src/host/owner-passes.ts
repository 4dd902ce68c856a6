import { clock } from "../lib/clock.ts";
import { randomId, sha256Hex } from "../lib/digest.ts";
import { isUnder } from "../protocol/accounts.ts";
import type { Sql } from "../storage/sql.ts";

const TICKET_MS = 60_000;

/** Owner sessions from 0.1.0 do not say which sign-in made them, so they share one pass, which any revocation ends. */
export const SHARED_PASS = "";

/**
 * Who may be a live app's owner. Each of the builder's sign-ins and keys that chooses "Open as owner" gets a pass.
 * Its tickets, tokens and sockets name that pass, and end with it.
 */
export class OwnerPasses {
  readonly #sql: Sql;
  readonly #isValid: (principal: string) => Promise<boolean>;
  /** The principals that the builder has vouched for since this object woke. */
  readonly #confirmed = new Set([""]);

  constructor(sql: Sql, isValid: (principal: string) => Promise<boolean>) {
    this.#sql = sql;
    this.#isValid = isValid;
  }

  /** A secret that signs one browser in as the app's owner, once. `expiresAt` is when the principal's sign-in ends. */
  async issueTicket(principal: string, expiresAt: number): Promise<string> {
    const ticket = randomId(24);
    const now = clock.now();
    await this.#sql.transaction(async (transaction) => {
      await transaction.run("DELETE FROM owner_tickets WHERE expires_at < ?", now);
      await transaction.run("DELETE FROM owner_passes WHERE expires_at < ?", now);
      await transaction.run("INSERT OR IGNORE INTO owner_passes VALUES (?, ?, ?)", randomId(8), principal, expiresAt);
      await transaction.run(
        "INSERT INTO owner_tickets SELECT ?, ?, id FROM owner_passes WHERE holder = ?",
        ...[sha256Hex(ticket), now + TICKET_MS, principal],
      );
    });
    return ticket;
  }

  /** Gives the ticket's pass, if both are still good. */
  async redeemTicket(ticket: string): Promise<string | undefined> {
    const query = "DELETE FROM owner_tickets WHERE hash = ? AND expires_at >= ? RETURNING pass";
    const found = await this.#sql.get<{ pass: string }>(query, sha256Hex(ticket), clock.now());
    return found && (await this.isGood(found.pass)) ? found.pass : undefined;
  }

  /** The builder tells the app of a revocation, but not of changed settings. Those restart it, so it asks once. */
  async isGood(pass: string): Promise<boolean> {
    const found = await this.#sql.get<{ principal: string }>(
      "SELECT holder AS principal FROM owner_passes WHERE id = ?",
      pass,
    );
    if (!found) return false;
    if (!this.#confirmed.has(found.principal)) {
      if (await this.#isValid(found.principal)) this.#confirmed.add(found.principal);
      else await this.#remove(pass);
    }
    return (await this.expiryOf(pass)) > clock.now();
  }

  /** 0 for a pass that is gone. */
  async expiryOf(pass: string): Promise<number> {
    const query = "SELECT expires_at AS expiresAt FROM owner_passes WHERE id = ?";
    return (await this.#sql.get<{ expiresAt: number }>(query, pass))?.expiresAt ?? 0;
  }

  /** Ends the passes of one credential or one account, and gives them. */
  async revoke(principal: string): Promise<string[]> {
    const all = await this.#sql.all<{ id: string; principal: string }>(
      "SELECT id, holder AS principal FROM owner_passes",
    );
    const ended = all
      .filter((pass) => pass.id === SHARED_PASS || isUnder(pass.principal, principal))
      .map(({ id }) => id);
    for (const pass of ended) await this.#remove(pass);
    return ended;
  }

  #remove(pass: string): Promise<void> {
    return this.#sql.run("DELETE FROM owner_passes WHERE id = ?", pass);
  }
}
