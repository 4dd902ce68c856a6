import { lookup } from "mrmime";
import * as z from "zod";
import type { Letter } from "../../database/mail/outbox.ts";
import { clip, figure } from "../../lib/words.ts";
import { ApiError, parseInput } from "../../protocol/errors.ts";
import { formatMegabytes, MAX_UPLOAD_BYTES } from "../../protocol/limits.ts";
import { oneLine } from "../../protocol/mail-address.ts";
import { addressOf, type Recipients, recipientsOf } from "./recipients.ts";

const LIMITS = {
  subjectCharacters: 500,
  filenameCharacters: 200,
  /** Of the text, and of the HTML. */
  bodyBytes: 250_000,
  attachments: 10,
  /** Together, so that any one upload fits. */
  attachedBytes: MAX_UPLOAD_BYTES,
};

const UNKNOWN_TYPE = "application/octet-stream";
const CONTENT_TYPE = /^[\w.+-]+\/[\w.+-]+(?:; ?[\w-]+=(?:[\w.+-]+|"[\w.+ -]*"))*$/;
/** Paths, encoded words, and the marks that make a name read backwards. */
const UNFIT_IN_FILENAME = /[/\\?\u202a-\u202e\u2066-\u2069]/g;

const line = (missing: string, max: number) =>
  z.string(missing).max(max, `Use at most ${max} characters`).transform(oneLine).pipe(z.string().min(1, missing));

const body = (missing: string) =>
  z
    .string(missing)
    .refine((text) => Buffer.byteLength(text) <= LIMITS.bodyBytes, `Use at most ${figure(LIMITS.bodyBytes)} bytes`);

const Attachment = z
  .strictObject({
    filename: line("Give the file's name", LIMITS.filenameCharacters),
    content: z
      .union([z.string(), z.strictObject({ base64: z.string() })], "Give text, a Uint8Array or an ArrayBuffer")
      .optional(),
    upload: z.string("Give the key that storage.upload gave").max(200).optional(),
    contentType: z.string().max(200).regex(CONTENT_TYPE, "Give a type such as application/pdf").optional(),
  })
  .refine(({ content, upload }) => (content === undefined) !== (upload === undefined), "Give either content or upload");

const Message = z.strictObject(
  {
    to: z.unknown().optional(),
    replyTo: z.unknown().optional(),
    subject: line("Give a subject", LIMITS.subjectCharacters),
    text: body("Give the message as plain text, also where there is html"),
    html: body("Give HTML as text").optional(),
    attachments: z.array(Attachment).max(LIMITS.attachments, `Attach at most ${LIMITS.attachments} files`).default([]),
  },
  {
    error: (issue) =>
      issue.code === "unrecognized_keys"
        ? `A message has no ${clip(issue.keys.join(", "), 100)}. It takes to, subject, text, html, replyTo and attachments`
        : "Give a message, as in email.send({ to, subject, text })",
  },
);

/** Gives an upload's bytes and type. */
export type ReadUpload = (key: string) => Promise<{ bytes: Uint8Array; type: string } | undefined>;

async function attachmentOf(given: z.infer<typeof Attachment>, readUpload: ReadUpload) {
  const { content = "", upload } = given;
  const filename = given.filename.replace(UNFIT_IN_FILENAME, "_");
  const uploaded = upload === undefined ? undefined : await readUpload(upload);
  if (upload !== undefined && !uploaded)
    throw new ApiError("not_found", `attachments: There is no upload ${JSON.stringify(upload)}`);
  const named = (given.contentType ?? uploaded?.type ?? lookup(filename) ?? "").toLowerCase();
  // A mail program would take these two for parts of the message itself.
  const type = CONTENT_TYPE.test(named) && !/^(?:multipart|message)\//.test(named) ? named : UNKNOWN_TYPE;
  if (uploaded) return { filename, contentType: type, bytes: uploaded.bytes };
  if (typeof content !== "string") return { filename, contentType: type, bytes: Buffer.from(content.base64, "base64") };
  // RFC 5545 ends each line with CRLF, and a template literal does not.
  const text = type.startsWith("text/calendar") ? content.replace(/\r?\n/g, "\r\n") : content;
  const needsCharset = type.startsWith("text/") && !type.includes("charset=");
  return { filename, contentType: needsCharset ? `${type}; charset=utf-8` : type, bytes: Buffer.from(text) };
}

/** Reads what `ctx.email.send` was given, or throws why it cannot be sent. `isUnattended` means that nobody is there to mend it. */
export async function parseMessage(
  argument: unknown,
  readUpload: ReadUpload,
  isUnattended = false,
): Promise<Recipients & { letter: Letter }> {
  const given = parseInput(Message, argument);
  const recipients = recipientsOf(given.to, isUnattended);
  const letter: Letter = {
    subject: given.subject,
    // A form's field that was left empty gives "".
    replyTo: given.replyTo ? addressOf("replyTo", given.replyTo) : undefined,
    text: Buffer.from(given.text),
    html: Buffer.from(given.html ?? ""),
    attachments: [],
  };
  let attached = 0;
  for (const each of given.attachments) {
    const attachment = await attachmentOf(each, readUpload);
    attached += attachment.bytes.length;
    if (attached > LIMITS.attachedBytes)
      throw new ApiError(
        "too_large",
        `attachments: Together they hold at most ${formatMegabytes(LIMITS.attachedBytes)}. Send a link instead`,
      );
    letter.attachments.push(attachment);
  }
  return { ...recipients, letter };
}
