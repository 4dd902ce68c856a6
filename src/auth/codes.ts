import { createHmac, randomInt } from "node:crypto";
import { clock } from "../lib/clock.ts";
import { randomId, sameSecret, sha256Hex } from "../lib/digest.ts";
import { DAY_MS } from "../lib/durations.ts";
import { ApiError } from "../protocol/errors.ts";
import { CODE_DIGITS, CODE_MINUTES, type CodeAnswer } from "../protocol/sign-in.ts";
import type { Sql, SqlExecutor } from "../storage/sql.ts";
import type { PasswordHash } from "./passwords.ts";
import { AccountRefusal } from "./refusal.ts";

const MAX_GUESSES = 5;
const MAX_CODES = 10_000;

export const LONG_CODE_MS = { ownersReset: DAY_MS, invitation: 7 * DAY_MS };

/** With no 0, 1, I or O, for a code that is read aloud. 24 of them are 120 bits. */
const ALPHABET = "23456789ABCDEFGHJKLMNPQRSTUVWXYZ";

/** What a code was made for. It is stored, until the code is used or expires. */
export interface Errand {
  purpose: "signUp" | "signIn" | "reset" | "verify" | "confirm" | "invitation" | "ownersReset";
  email: string;
  userId?: string;
  /** A sign-up's, which has no account until its code is entered. */
  hash?: PasswordHash;
  name?: string;
}

export type Found = Errand & { id: string };

/** What the owner passes on to someone. */
export interface OwnersCode {
  code: string;
  expiresAt: number;
}

const wrongCode = () =>
  new AccountRefusal("wrong_code", "This code is wrong, or has expired. Check it, or ask for a new one");

const compact = (code: string) => code.normalize("NFKC").replace(/[\s-]/g, "").toUpperCase();

/** The challenge is the key, and only the browser has that. So what is stored is no help in guessing a short code. */
const hashOf = ({ challenge, code }: CodeAnswer) => createHmac("sha256", challenge).update(compact(code)).digest("hex");

/** An owner's code is long enough to be its own challenge. */
export const answerOf = (code: string): CodeAnswer => ({ challenge: compact(code), code });

/** Codes that work once. */
export class Codes {
  readonly #sql: Sql;
  readonly #space: string;

  constructor(sql: Sql, space: string) {
    this.#sql = sql;
    this.#space = space;
  }

  async issueShort(errand: Errand): Promise<CodeAnswer> {
    const answer = { challenge: randomId(16), code: String(randomInt(10 ** CODE_DIGITS)).padStart(CODE_DIGITS, "0") };
    await this.#keep(answer, errand, clock.now() + CODE_MINUTES * 60_000);
    return answer;
  }

  /** It takes the place of the account's earlier codes. */
  async issueLong(purpose: keyof typeof LONG_CODE_MS, userId: string, email: string): Promise<OwnersCode> {
    const group = () => Array.from({ length: 4 }, () => ALPHABET[randomInt(ALPHABET.length)]).join("");
    const issued = { code: Array.from({ length: 6 }, group).join("-"), expiresAt: clock.now() + LONG_CODE_MS[purpose] };
    await this.revoke(userId);
    await this.#keep(answerOf(issued.code), { purpose, email, userId }, issued.expiresAt);
    return issued;
  }

  /** Counts a wrong guess. A right code stays good until `spend`, so that a weak password does not cost it. */
  async check(answer: CodeAnswer, ...purposes: Errand["purpose"][]): Promise<Found> {
    const id = sha256Hex(answer.challenge);
    const errand = await this.#sql.transaction(async (transaction): Promise<Errand | undefined> => {
      const found = await transaction.get<{ hash: string; json: string }>(
        "SELECT hash, json FROM app_codes WHERE space = ? AND id = ? AND guesses < ? AND expires_at > ?",
        ...[this.#space, id, MAX_GUESSES, clock.now()],
      );
      if (found && sameSecret(found.hash, hashOf(answer))) return JSON.parse(found.json);
      await transaction.run("UPDATE app_codes SET guesses = guesses + 1 WHERE space = ? AND id = ?", this.#space, id);
      return undefined;
    });
    if (!errand || !purposes.includes(errand.purpose)) throw wrongCode();
    return { ...errand, id };
  }

  async spend({ id }: Found): Promise<void> {
    const query = "DELETE FROM app_codes WHERE space = ? AND id = ? RETURNING id";
    if (!(await this.#sql.get(query, this.#space, id))) throw wrongCode();
  }

  /** Ends an account's codes, and those that went to the address that it holds. */
  revoke(userId: string, heldEmail: string | null = null, sql: SqlExecutor = this.#sql): Promise<void> {
    const query = "DELETE FROM app_codes WHERE space = ? AND (user_id = ? OR (user_id IS NULL AND email = ?))";
    return sql.run(query, this.#space, userId, heldEmail);
  }

  #keep(answer: CodeAnswer, errand: Errand, expiresAt: number): Promise<void> {
    return this.#sql.transaction(async (transaction) => {
      await transaction.run("DELETE FROM app_codes WHERE expires_at <= ?", clock.now());
      const query = "SELECT count(*) AS count FROM app_codes WHERE space = ?";
      if (((await transaction.get<{ count: number }>(query, this.#space))?.count ?? 0) >= MAX_CODES)
        throw new ApiError("busy", "Too many codes are waiting to be used. Try again later");
      await transaction.run(
        "INSERT INTO app_codes VALUES (?, ?, ?, ?, ?, ?, 0, ?)",
        ...[this.#space, sha256Hex(answer.challenge), hashOf(answer), errand.email, errand.userId ?? null],
        ...[JSON.stringify(errand), expiresAt],
      );
    });
  }
}
