// The server's side of taking a visitor from one of an app's addresses to another.
import * as z from "zod";
import { readJson } from "../http/body.ts";
import { clock } from "../lib/clock.ts";
import { randomId, sha256Hex } from "../lib/digest.ts";
import { ApiError } from "../protocol/errors.ts";
import { type Departure, LAST_TOKEN_HEADER, type Opened, type Opening } from "../protocol/moves.ts";
import { putBlob, readBlob } from "../storage/blobs.ts";
import type { SqlExecutor } from "../storage/sql.ts";
import { addBlobRef, dropBlobRefs } from "./blob-refs.ts";
import { type AppContext, baseOf } from "./context.ts";
import { keepCookie, MAX_COOKIE_SECONDS, readCookie } from "./cookies.ts";
import { hasEnded, keepVisit, type Visit, visitOf } from "./identity.ts";
import { addressOf, shareOf } from "./rate.ts";
import { UNTRUSTED } from "./responses.ts";

const TICKET_MS = 60_000;
const CHALLENGE_SECONDS = 15 * 60;

/** A full `localStorage`, in a script whose characters take three bytes. */
const MAX_VALUES_BYTES = 16_000_000;
const MAX_WAITING_BYTES = 64_000_000;
/** What a ticket counts for besides its values, so that their number has a bound too. */
const TICKET_BYTES = 10_000;
const MAX_ABSORBED = 30;

const ArriveBody = z.object({ ticket: z.string().max(100) });

/** By origin, since a frame has the same values under each of the app's slugs. */
const markOf = (address: string) => sha256Hex(URL.parse(address)?.origin ?? "").slice(0, 12);
const absorbedMarks = (c: AppContext) => readCookie(c, "absorbed")?.split(".") ?? [];

/** Values are taken from an address once, or what the visitor has since deleted would come back. */
function noteAbsorbed(c: AppContext, added: string[]): void {
  const marks = [...new Set([...added, ...absorbedMarks(c)])].slice(0, MAX_ABSORBED);
  keepCookie(c, "absorbed", marks.join("."), MAX_COOKIE_SECONDS);
}

/** Where a page that is opening must go first, if anywhere. `known` is its visitor at this address. */
export async function detourOf(c: AppContext, opening: Opening, known: Visit | undefined): Promise<Opened | undefined> {
  const { addresses } = c.env.app;
  const base = baseOf(c);
  const moveTo = await addresses.elsewhere(base);
  if (moveTo) return opening.stays ? undefined : { moveTo, isKnown: known !== undefined };
  if (base !== (await addresses.siteUrl(base))) return undefined;

  const { from, asked, absorbed } = opening;
  if (absorbed) noteAbsorbed(c, [markOf(absorbed)]);
  const isNews = from && from !== base && !(known && absorbedMarks(c).includes(markOf(from)));
  // An old link's address may hold the visitor as they were before an earlier move, so newer addresses come first.
  const candidates = [
    ...(known ? [] : await addresses.earlier(base)),
    ...(isNews && (await addresses.isOwn(from, base)) ? [from] : []),
  ];
  const askAt = candidates.find((address) => !asked.includes(address));
  if (!askAt) return undefined;
  // Two tabs may be on their way at once, so they share the secret.
  const secret = readCookie(c, "move") ?? randomId(16);
  keepCookie(c, "move", secret, CHALLENGE_SECONDS);
  return { askAt, challenge: sha256Hex(secret) };
}

async function dropMoves(transaction: SqlExecutor, where: string, value: string | number): Promise<void> {
  const dropped = await transaction.all<{ ticket: string }>(`DELETE FROM moves WHERE ${where} RETURNING ticket`, value);
  for (const { ticket } of dropped) await dropBlobRefs(transaction, `move:${ticket}`);
}

/** At the earlier address. The body is the visitor's stored values, which the host keeps for a minute and never reads. */
export const leave = (c: AppContext): Promise<Response> =>
  c.env.app.bodies.read(c.req.raw, MAX_VALUES_BYTES, "What a visitor takes to a new address", (values) =>
    leaveWith(c, values),
  );

async function leaveWith(c: AppContext, values: Uint8Array): Promise<Response> {
  const { sql, addresses } = c.env.app;
  const visit = await visitOf(c, c.req.header(LAST_TOKEN_HEADER));
  const siteUrl = await addresses.siteUrl(baseOf(c));
  if (!visit && values.length === 0) return c.json({ siteUrl } satisfies Departure);
  const ticket = randomId(24);
  const size = values.length + TICKET_BYTES;
  const sender = addressOf(c.req.raw);
  await sql.transaction(async (transaction) => {
    await dropMoves(transaction, "expires_at < ?", clock.now());
    const waiting = await transaction.get<{ bytes: number; own: number }>(
      "SELECT total(size) AS bytes, total(size) FILTER (WHERE sender = ?) AS own FROM moves",
      sender,
    );
    if ((waiting?.bytes ?? 0) + size > MAX_WAITING_BYTES || (waiting?.own ?? 0) + size > shareOf(MAX_WAITING_BYTES))
      throw new ApiError("busy", "Many visitors are on their way to this app's new address");
    const blob = await putBlob(transaction, values);
    await addBlobRef(transaction, `move:${sha256Hex(ticket)}`, blob);
    const challenge = c.req.query("challenge")?.slice(0, 64) ?? "";
    const carried = [JSON.stringify(visit ?? null), JSON.stringify(absorbedMarks(c)), blob];
    const row = [sha256Hex(ticket), challenge, ...carried, size, sender, clock.now() + TICKET_MS];
    await transaction.run("INSERT INTO moves VALUES (?, ?, ?, ?, ?, ?, ?, ?)", ...row);
  });
  return c.json({ siteUrl, ticket } satisfies Departure);
}

/** At the current address. A ticket works once, in the browser that asked for it, and replaces nobody who is here. */
export async function arrive(c: AppContext): Promise<Response> {
  const ticket = sha256Hex((await readJson(c, ArriveBody)).ticket);
  const secret = readCookie(c, "move");
  if (!secret) throw new ApiError("forbidden", "This move began in another browser");
  const { visit, absorbed, values } = await c.env.app.sql.transaction(async (transaction) => {
    const found = await transaction.get<{ visit: string; absorbed: string; blob: string }>(
      "SELECT visit, absorbed, blob FROM moves WHERE ticket = ? AND challenge = ? AND expires_at >= ?",
      ticket,
      sha256Hex(secret),
      clock.now(),
    );
    if (!found) throw new ApiError("not_found", "This ticket has been used, has expired, or is another browser's");
    const taken: { visit: Visit | null; absorbed: string[]; values: Uint8Array<ArrayBuffer> } = {
      visit: JSON.parse(found.visit),
      absorbed: JSON.parse(found.absorbed),
      values: await readBlob(transaction, found.blob),
    };
    await dropMoves(transaction, "ticket = ?", ticket);
    return taken;
  });
  if (visit && !(await visitOf(c)) && !(await hasEnded(c, visit))) await keepVisit(c, visit);
  if (absorbed.length > 0) noteAbsorbed(c, absorbed);
  return c.body(values, 200, { ...UNTRUSTED, "content-type": "application/octet-stream", "cache-control": "no-store" });
}
