import { Readable } from "node:stream";
import MailComposer from "nodemailer/lib/mail-composer";
import { encodeWord, foldLines } from "nodemailer/lib/mime-funcs";
import type { AttachmentInfo } from "../../protocol/mail.ts";
import type { NamedAddress } from "../../protocol/mail-address.ts";

/** Quoted-printable is slow to write, so longer texts go as base64. */
const MAX_QUOTED_CHARACTERS = 20_000;
const MAX_INVITATION_BYTES = 100_000;
/** Leaves room for a header's name in a line of 76. */
const ENCODED_WORD_LENGTH = 52;

export interface Outgoing {
  /** The local part of its Message-ID, which is the same on every try. */
  key: string;
  at: number;
  from: NamedAddress;
  to: NamedAddress;
  replyTo?: NamedAddress;
  subject: string;
  text: string;
  html?: string;
  attachments: (AttachmentInfo & { chunks(): AsyncIterable<Uint8Array> })[];
}

/** nodemailer lets through what looks like an encoded word, and a mail program would then decode it. */
const isPlain = (text: string) => /^[ -~]*$/.test(text) && !text.includes("=?");
const encoded = (text: string) => encodeWord(text, "B", ENCODED_WORD_LENGTH);

function mailbox({ name, address }: NamedAddress): string {
  if (!name) return address;
  // Some programs decode a name twice, so no encoding would keep an encoded word as text.
  const shown = name.replaceAll("=?", "= ?");
  return `${isPlain(shown) ? `"${shown.replace(/["\\]/g, "\\$&")}"` : encoded(shown)} <${address}>`;
}

function headersOf({ from, to, replyTo, subject }: Outgoing): string {
  const headers = [
    `From: ${mailbox(from)}`,
    `To: ${mailbox(to)}`,
    ...(replyTo ? [`Reply-To: ${mailbox(replyTo)}`] : []),
    `Subject: ${isPlain(subject) ? subject : encoded(subject)}`,
    // RFC 3834: no holiday notice answers it.
    "Auto-Submitted: auto-generated",
  ];
  return headers.map((header) => `${foldLines(header, 76)}\r\n`).join("");
}

/** Mail programs offer Accept and Decline only for a calendar that is a version of the text, and names its method (RFC 6047). */
async function invitationAmong(attachments: Outgoing["attachments"]) {
  const file = attachments.find(
    ({ contentType, size }) => contentType.startsWith("text/calendar") && size <= MAX_INVITATION_BYTES,
  );
  const content = file && Buffer.concat(await Array.fromAsync(file.chunks()));
  const method = content && /^METHOD:([A-Z]+)\r?$/m.exec(String(content))?.[1];
  return file && method ? { file, event: { filename: file.filename, method, content } } : undefined;
}

/** The message as MIME. Attachments are read as the server takes them, so memory holds little of them. */
export async function* compose(message: Outgoing): AsyncGenerator<Buffer> {
  const { key, at, from, text, html } = message;
  const invitation = await invitationAmong(message.attachments);
  const body = new MailComposer({
    messageId: `<${key}@${from.address.split("@")[1]}>`,
    date: new Date(at),
    // With no text at all, nodemailer would make a lone attachment the body.
    text: text || "\n",
    html,
    encoding: text.length + (html?.length ?? 0) > MAX_QUOTED_CHARACTERS ? "base64" : undefined,
    icalEvent: invitation?.event,
    attachments: message.attachments
      .filter((file) => file !== invitation?.file)
      .map(({ filename, contentType, chunks }) => ({
        filename,
        contentType,
        content: Readable.from(chunks(), { objectMode: false }),
      })),
    disableFileAccess: true,
    disableUrlAccess: true,
  }).compile();
  yield Buffer.from(headersOf(message));
  yield* body.createReadStream();
}
