import { MAIL_KEPT, type Outbox, type StoredMail } from "../../database/mail/outbox.ts";
import { noSuchMessage, PART, readPart } from "../../database/mail/parts.ts";
import type { ListedMail } from "../../protocol/email.ts";
import { ApiError } from "../../protocol/errors.ts";
import { formatMegabytes } from "../../protocol/limits.ts";
import type { AttachmentInfo, MailInfo, MailMessage, MailQuery } from "../../protocol/mail.ts";
import { parseAddress } from "../../protocol/mail-address.ts";
import type { SqlExecutor } from "../../storage/sql.ts";

const MAX_LISTED_BYTES = 4_000_000;

export const infoOf = ({
  id,
  author,
  state,
  name,
  address,
  title,
  at,
  stateAt,
  tries,
  error,
}: StoredMail): MailInfo => ({
  id,
  author,
  state,
  to: { name, address },
  subject: title,
  at: new Date(at).toISOString(),
  stateAt: new Date(stateAt).toISOString(),
  tries,
  error: error ?? undefined,
});

/** `to` is matched as `send` would have spelt it. */
export const findMail = (outbox: Outbox, { to, ...query }: MailQuery): Promise<StoredMail[]> =>
  outbox.list({ ...query, to: to === undefined ? to : (parseAddress(to) ?? to) });

/** A code that the host sends to a real person would let its reader in as them. */
const shownHeadOf = async (outbox: Outbox, mail: StoredMail) =>
  mail.author === "host" && !outbox.captures ? undefined : outbox.head(mail);

export async function readMessage(outbox: Outbox, mail: StoredMail): Promise<MailMessage> {
  const head = await shownHeadOf(outbox, mail);
  if (!head) return { ...infoOf(mail), attachments: [] };
  const { replyTo, attachments, textBytes, htmlBytes } = head;
  const read = async (part: number, size: number) => String(await readPart(outbox.sql, mail.id, part, size));
  const [text, html] = [await read(PART.text, textBytes), await read(PART.html, htmlBytes)];
  return { ...infoOf(mail), replyTo, text, html: html || undefined, attachments };
}

export async function readAttachment(
  outbox: Outbox,
  mail: StoredMail,
  index: number,
): Promise<AttachmentInfo & { bytes: Uint8Array }> {
  const attachment = (await shownHeadOf(outbox, mail))?.attachments[index];
  if (!attachment) throw new ApiError("not_found", "The message has no such attachment");
  return { ...attachment, bytes: await readPart(outbox.sql, mail.id, PART.firstAttachment + index, attachment.size) };
}

export async function requireMail(outbox: Outbox, id: number, sql: SqlExecutor = outbox.sql): Promise<StoredMail> {
  const mail = await outbox.find(sql, id);
  if (!mail) throw noSuchMessage();
  return mail;
}

/** For a check, the oldest first. */
export async function listCaptured(outbox: Outbox, to?: string): Promise<ListedMail[]> {
  const listed: ListedMail[] = [];
  let bytes = 0;
  for (const mail of (await findMail(outbox, { to, limit: 2 * MAIL_KEPT.captured.messages })).reverse()) {
    const { subject, replyTo, text = "", html, attachments } = await readMessage(outbox, mail);
    const files: ListedMail["attachments"] = [];
    bytes += text.length + (html?.length ?? 0);
    for (const [index, file] of attachments.entries()) {
      const isText = file.contentType.startsWith("text/") && bytes + file.size <= MAX_LISTED_BYTES / 2;
      if (isText) bytes += file.size;
      const content = isText ? await readAttachment(outbox, mail, index) : undefined;
      files.push({ ...file, text: content && new TextDecoder().decode(content.bytes) });
    }
    if (bytes > MAX_LISTED_BYTES)
      throw new ApiError(
        "limit_reached",
        `A check lists at most ${formatMegabytes(MAX_LISTED_BYTES)} of mail at once. Ask for one address, with { to }`,
      );
    const { address, name, at } = mail;
    const toName = name || undefined;
    listed.push({ to: address, toName, replyTo: replyTo?.address, subject, text, html, attachments: files, at });
  }
  return listed;
}
