import { RpcTarget } from "cloudflare:workers";
import { clock } from "../lib/clock.ts";
import { randomId, sha256Hex } from "../lib/digest.ts";
import { type Invite, type Member, OWNER, type Person, type Role } from "../protocol/accounts.ts";
import { ApiError } from "../protocol/errors.ts";
import { migrate, type Sql } from "../storage/sql.ts";
import type { ProjectFields } from "./project-record.ts";

const MAX_MEMBERS = 50;
const MAX_INVITES = 50;

const SCHEMA = [
  [
    "CREATE TABLE members (id TEXT PRIMARY KEY, name TEXT NOT NULL) STRICT",
    "CREATE TABLE invites (id TEXT PRIMARY KEY, hash TEXT NOT NULL UNIQUE, expires_at INTEGER NOT NULL) STRICT",
  ],
];

export const spentInvite = (): ApiError =>
  new ApiError("not_found", "This invitation has expired, or has been used. Ask for a new link");

/** Who may open a project. An invitation admits one person, so that a removed member cannot come back with theirs. */
export class Members extends RpcTarget {
  readonly #sql: Sql;
  readonly #people: Map<string, Member>;
  readonly #onChange: () => void;

  private constructor(sql: Sql, people: Member[], onChange: () => void) {
    super();
    this.#sql = sql;
    this.#people = new Map(people.map((member) => [member.id, member]));
    this.#onChange = onChange;
  }

  static async open(sql: Sql, { ownerId, ownerName = OWNER.name }: ProjectFields, onChange: () => void) {
    await migrate(sql, "members", SCHEMA);
    const others = await sql.all<Member>("SELECT id, name, 'member' AS role FROM members ORDER BY rowid");
    return new Members(sql, [{ id: ownerId, name: ownerName, role: "owner" }, ...others], onChange);
  }

  list(): Member[] {
    return [...this.#people.values()];
  }

  roleOf(accountId: string): Role | undefined {
    return this.#people.get(accountId)?.role;
  }

  async invites(): Promise<Invite[]> {
    await this.#sql.run("DELETE FROM invites WHERE expires_at <= ?", clock.now());
    const rows = await this.#sql.all<{ id: string; expires_at: number }>("SELECT * FROM invites ORDER BY rowid");
    return rows.map(({ id, expires_at }) => ({ id, expiresAt: new Date(expires_at).toISOString() }));
  }

  async invite(hours: number): Promise<Invite & { secret: string }> {
    if ((await this.invites()).length >= MAX_INVITES)
      throw new ApiError("limit_reached", `A project has at most ${MAX_INVITES} open invitations`);
    const [id, secret, expiresAt] = [randomId(6), randomId(24), Math.ceil(clock.now() + hours * 3_600_000)];
    await this.#sql.run("INSERT INTO invites VALUES (?, ?, ?)", id, sha256Hex(secret), expiresAt);
    this.#onChange();
    return { id, secret, expiresAt: new Date(expiresAt).toISOString() };
  }

  async withdraw(inviteId: string): Promise<void> {
    if (!(await this.#sql.get("DELETE FROM invites WHERE id = ? RETURNING 1", inviteId)))
      throw new ApiError("not_found", "There is no such invitation");
    this.#onChange();
  }

  /** Someone who is already in leaves the invitation unspent. */
  async join({ id, name }: Person, secret: string): Promise<Role> {
    const role = await this.#sql.transaction(async (transaction): Promise<Role> => {
      const known = this.roleOf(id);
      if (known) return known;
      const spend = "DELETE FROM invites WHERE hash = ? AND expires_at > ? RETURNING 1";
      if (!(await transaction.get(spend, sha256Hex(secret), clock.now()))) throw spentInvite();
      if (this.#people.size >= MAX_MEMBERS)
        throw new ApiError("limit_reached", `A project has at most ${MAX_MEMBERS} members`);
      await transaction.run("INSERT INTO members VALUES (?, ?)", id, name);
      this.#people.set(id, { id, name, role: "member" });
      return "member";
    });
    this.#onChange();
    return role;
  }

  async remove(accountId: string): Promise<void> {
    const role = this.roleOf(accountId);
    if (!role) throw new ApiError("not_found", "There is no such member");
    if (role === "owner") throw new ApiError("conflict", "The owner cannot leave a project. Delete it instead");
    await this.#sql.run("DELETE FROM members WHERE id = ?", accountId);
    this.#people.delete(accountId);
    this.#onChange();
  }
}
