// An app's accounts as its project's members see them. No query here reads a hash.

import { Pace } from "../lib/pace.ts";
import { fold } from "../lib/plain-text.ts";
import { APP_OWNER } from "../protocol/app.ts";
import { OWNER_ROLE } from "../protocol/roles.ts";
import type { AppUser, UsersQuery } from "../protocol/users.ts";
import { ACCOUNTS_SPACE } from "./app-accounts.ts";
import type { HostedApp } from "./hosted-app.ts";

const SEARCHED_AT_ONCE = 1000;
const MS_PER = { searched: 0.006, read: 0.05 };

const LISTED = `FROM app_users WHERE space = '${ACCOUNTS_SPACE}' AND state != 'deleted'`;

interface Row {
  id: string;
  name: string;
  email: string | null;
  isVerified: number;
  heldEmail: string | null;
  passwordAt: number | null;
  googleId: string | null;
  roles: string;
  state: AppUser["state"];
  createdAt: number;
  seenAt: number | null;
}

type Searched = Pick<Row, "id" | "name" | "email" | "roles"> & { num: number };

export async function findUser({ sql, isPreview }: HostedApp, id: string): Promise<AppUser | undefined> {
  const row = await sql.get<Row>(
    `SELECT id, name, email, is_verified AS "isVerified", password_at AS "passwordAt", google_id AS "googleId", roles,
      held_email AS "heldEmail", state, created_at AS "createdAt", seen_at AS "seenAt" ${LISTED} AND id = ?`,
    id,
  );
  if (!row) return undefined;
  const isOwner = id === APP_OWNER.userId;
  const isTestUser = isPreview && id.startsWith("google:");
  return {
    id,
    name: row.name,
    email: row.email ?? undefined,
    isVerified: row.isVerified === 1,
    cameByInvitation: row.heldEmail !== null && row.isVerified === 0 && row.seenAt !== null && !isOwner,
    hasPassword: row.passwordAt !== null,
    hasGoogle: row.googleId !== null && !isTestUser,
    isTestUser,
    isOwner,
    roles: JSON.parse(row.roles),
    state: row.state,
    joinedAt: new Date(row.createdAt).toISOString(),
    seenAt: row.seenAt === null ? undefined : new Date(row.seenAt).toISOString(),
  };
}

export async function countUsers({ sql }: HostedApp): Promise<number> {
  return (await sql.get<{ count: number }>(`SELECT count(*) AS count ${LISTED}`))?.count ?? 0;
}

function matcherOf(search: string): (user: Searched) => boolean {
  const words = fold(search).split(/\s+/).filter(Boolean);
  return ({ id, name, email, roles }) => {
    const text = fold(`${name} ${email ?? ""} ${id === APP_OWNER.userId ? OWNER_ROLE : roles}`);
    return id === search || words.every((word) => text.includes(word));
  };
}

/** One page, newest first. A search reads on until the page is full, in JavaScript, since SQL cannot ignore accents. */
export async function listUsers(app: HostedApp, { search = "", cursor, limit }: UsersQuery) {
  const query = `SELECT num, id, name, email, roles ${LISTED} AND num < ? ORDER BY num DESC LIMIT ?`;
  const matches = matcherOf(search.trim());
  const size = search.trim() ? SEARCHED_AT_ONCE : limit + 1;
  const pace = new Pace();
  const found: Searched[] = [];
  let before: number | undefined = cursor ? Number(cursor) : Number.MAX_SAFE_INTEGER;
  while (before !== undefined && found.length <= limit) {
    const batch: Searched[] = await app.sql.all(query, before, size);
    found.push(...batch.filter(matches));
    before = batch[size - 1]?.num;
    await pace.spend(batch.length * MS_PER.searched);
  }
  const users = await usersWithIds(
    app,
    found.slice(0, limit).map(({ id }) => id),
  );
  return { users, next: found.length > limit ? String(found[limit - 1]?.num) : null };
}

/** An id that names no account is left out. */
export async function usersWithIds(app: HostedApp, ids: string[]): Promise<AppUser[]> {
  const users: AppUser[] = [];
  for (const id of ids) {
    const user = await findUser(app, id);
    if (user) users.push(user);
    await new Pace().spend(MS_PER.read);
  }
  return users;
}
