import { clock } from "../lib/clock.ts";
import { randomId } from "../lib/digest.ts";
import { DAY_MS } from "../lib/durations.ts";
import { figure } from "../lib/words.ts";
import { ApiError } from "../protocol/errors.ts";
import { type Sql, type SqlExecutor, within } from "../storage/sql.ts";
import type { PasswordHash } from "./passwords.ts";

const MAX_USERS = 100_000;

/** Longer than a token lasts. */
const DELETED_MS = 31 * DAY_MS;

/** One account of an app. */
export interface User {
  id: string;
  /** One that is `deleted` is only an id, kept so that its Google tokens do not make it anew. */
  state: "active" | "invited" | "blocked" | "deleted";
  /** Its sessions carry this, so a new one ends them. Tokens from before it was recorded count as having an empty one. */
  stamp: string;
  email: string | null;
  isVerified: boolean;
  /** Its `email`, if it is the one account that proof of that address leads to. Any number may only claim an address. */
  heldEmail: string | null;
  name: string;
  picture: string | null;
  googleId: string | null;
  hashing: string | null;
  password: string | null;
  passwordAt: number | null;
  roles: string[];
  /** Marks of the last networks that it signed in from. */
  networks: string[];
  createdAt: number;
  seenAt: number | null;
}

const BLANK = {
  email: null,
  isVerified: false,
  heldEmail: null,
  name: "",
  picture: null,
  googleId: null,
  hashing: null,
  password: null,
  passwordAt: null,
  roles: [],
  networks: [],
} satisfies Partial<User>;

const FIELDS = ["id", "state", "stamp", "createdAt", "seenAt", ...Object.keys(BLANK)];
const columnOf = (field: string) => field.replace(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`);
const SELECTED = FIELDS.map((field) => `${columnOf(field)} AS "${field}"`).join(", ");

/** A socket keeps these from when it was opened. */
const IN_SESSIONS = ["state", "stamp", "email", "isVerified", "roles"] as const;

type Row = Omit<User, "isVerified" | "roles" | "networks"> & { isVerified: number; roles: string; networks: string };

const storedOf = (fields: Partial<User>) =>
  Object.values(fields).map((value) =>
    Array.isArray(value) ? JSON.stringify(value) : typeof value === "boolean" ? Number(value) : value,
  );

export const newStamp = (): string => randomId(8);

export const isGoogleId = (id: string): boolean => id.startsWith("google:");

/** The rows of an app's accounts. What reads one and then changes it does so in a `transaction`. */
export class Users {
  readonly #sql: Sql;
  readonly #space: string;
  readonly #onOutdated: (userId: string) => unknown;

  /** `onOutdated` hears of each account whose open sockets are out of date, once the change has committed. */
  constructor(sql: Sql, space: string, onOutdated: (userId: string) => unknown) {
    this.#sql = sql;
    this.#space = space;
    this.#onOutdated = onOutdated;
  }

  /** In a transaction that is another's, who must see to the sockets. */
  in(transaction: SqlExecutor, onOutdated = (_userId: string): unknown => undefined): Users {
    return new Users(within(transaction), this.#space, onOutdated);
  }

  async transaction<T>(work: (users: Users, transaction: SqlExecutor) => Promise<T>): Promise<T> {
    const outdated = new Set<string>();
    const result = await this.#sql.transaction((transaction) =>
      work(
        this.in(transaction, (id) => outdated.add(id)),
        transaction,
      ),
    );
    for (const id of outdated) await this.#onOutdated(id);
    return result;
  }

  byId(id: string): Promise<User | undefined> {
    return this.#first("id = ?", id);
  }

  /** The account that this Google user has joined, or else their own. */
  async byGoogleId(id: string): Promise<User | undefined> {
    return (await this.#first("google_id = ?", id)) ?? this.byId(id);
  }

  holderOf(email: string): Promise<User | undefined> {
    return this.#first("held_email = ?", email);
  }

  /** The oldest account that only claims this address, and whose password is its one way in. */
  firstClaimantOf(email: string): Promise<User | undefined> {
    return this.#first(
      "email = ? AND held_email IS NULL AND google_id IS NULL AND state = 'active' ORDER BY num",
      email,
    );
  }

  /** Where two have it, the one that chose it last. Or choosing a password would be a way to test it on the other. */
  byPassword(email: string, { hashing, password }: PasswordHash): Promise<User | undefined> {
    return this.#first(
      "email = ? AND hashing = ? AND password = ? ORDER BY password_at DESC",
      email,
      hashing,
      password,
    );
  }

  /** The ways in which this address's passwords were hashed. There is one, unless the cost or an address has changed. */
  async hashingsOf(email: string): Promise<string[]> {
    const query = "SELECT DISTINCT hashing FROM app_users WHERE space = ? AND email = ? AND hashing IS NOT NULL";
    return (await this.#sql.all<{ hashing: string }>(query, this.#space, email)).map(({ hashing }) => hashing);
  }

  async hasSignedInFrom(email: string, networkMark: string): Promise<boolean> {
    return (await this.#first("email = ? AND networks LIKE ?", email, `%"${networkMark}"%`)) !== undefined;
  }

  /** All but the test users who would be just the same if they were recorded anew. */
  async idsUnlikeNew(): Promise<string[]> {
    const query = "SELECT id FROM app_users WHERE space = ? AND (stamp != '' OR roles != '[]')";
    return (await this.#sql.all<{ id: string }>(query, this.#space)).map(({ id }) => id);
  }

  async add(fields: Partial<User>): Promise<User> {
    const now = clock.now();
    const id = `email:usr_${randomId(16)}`;
    const user: User = { ...BLANK, id, state: "active", stamp: newStamp(), createdAt: now, seenAt: now, ...fields };
    // Google limits its own, and its users could sign in before there was a limit.
    if (!isGoogleId(user.id)) await this.#checkRoom();
    const columns = Object.keys(user).map(columnOf);
    const query = `INSERT INTO app_users (space, ${columns}) VALUES (?, ${columns.map(() => "?")})`;
    await this.#sql.run(query, this.#space, ...storedOf(user));
    return user;
  }

  async change(user: User, fields: Partial<User>): Promise<User> {
    const assignments = Object.keys(fields).map((field) => `${columnOf(field)} = ?`);
    const query = `UPDATE app_users SET ${assignments} WHERE space = ? AND id = ?`;
    await this.#sql.run(query, ...storedOf(fields), this.#space, user.id);
    const changed = { ...user, ...fields };
    if (IN_SESSIONS.some((field) => String(user[field]) !== String(changed[field]))) await this.#onOutdated(user.id);
    return changed;
  }

  async remove(user: User): Promise<void> {
    const now = clock.now();
    if (isGoogleId(user.id)) await this.change(user, { ...BLANK, state: "deleted", stamp: newStamp(), seenAt: now });
    else await this.#sql.run("DELETE FROM app_users WHERE space = ? AND id = ?", this.#space, user.id);
    const query = "DELETE FROM app_users WHERE space = ? AND state = 'deleted' AND seen_at < ?";
    await this.#sql.run(query, this.#space, now - DELETED_MS);
    await this.#onOutdated(user.id);
  }

  async #checkRoom(): Promise<void> {
    const query = "SELECT count(*) AS count FROM app_users WHERE space = ?";
    if (((await this.#sql.get<{ count: number }>(query, this.#space))?.count ?? 0) >= MAX_USERS)
      throw new ApiError("limit_reached", `This app has ${figure(MAX_USERS)} accounts, and takes no more`);
  }

  async #first(where: string, ...values: string[]): Promise<User | undefined> {
    const query = `SELECT ${SELECTED} FROM app_users WHERE space = ? AND ${where} LIMIT 1`;
    const row = await this.#sql.get<Row>(query, this.#space, ...values);
    if (!row) return undefined;
    return {
      ...row,
      isVerified: row.isVerified === 1,
      roles: JSON.parse(row.roles),
      networks: JSON.parse(row.networks),
    };
  }
}
