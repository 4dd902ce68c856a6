import { DAY_MS } from "../../lib/durations.ts";
import type { MailAuthor } from "../../protocol/mail.ts";
import type { SqlExecutor } from "../../storage/sql.ts";
import { storedValue } from "../../storage/values.ts";

type Used = Record<MailAuthor, number>;

const stored = storedValue<Used & { format: 1; day: number }>("mail used");

const dayOf = (now: number) => Math.floor(now / DAY_MS);

export const nextDayAt = (now: number): number => (dayOf(now) + 1) * DAY_MS;

export async function usedToday(sql: SqlExecutor, now: number): Promise<Used> {
  const used = await stored.get(sql);
  return used?.day === dayOf(now) ? { app: used.app, host: used.host } : { app: 0, host: 0 };
}

export async function noteUse(transaction: SqlExecutor, author: MailAuthor, now: number): Promise<void> {
  const used = await usedToday(transaction, now);
  await stored.set(transaction, { ...used, [author]: used[author] + 1, format: 1, day: dayOf(now) });
}

/** A fifth of the cap is kept for each author, so that neither a newsletter nor a flood of sign-ups stops the other. */
export const shareOf = (cap: number): number => cap - Math.ceil(cap / 5);

export const hasRoom = (used: Used, author: MailAuthor, cap: number): boolean =>
  used.app + used.host < cap && used[author] < shareOf(cap);
