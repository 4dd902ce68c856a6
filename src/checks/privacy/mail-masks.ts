import { counted } from "../../lib/words.ts";
import type { MailInfo, MailMessage } from "../../protocol/mail.ts";
import { maskLogText } from "./masks.ts";

const hidden = (text: string) => `[hidden, ${counted(text.length, "character")}]`;
const NOBODY = { name: "", address: "[email]" };

/** A message is written to one person, so any word of it may be about them. What the host writes has only a label. */
export function maskMail<Info extends MailInfo & Partial<MailMessage>>(info: Info): Info {
  const { author, to, subject, error, replyTo, text, html, attachments } = info;
  return {
    ...info,
    to: NOBODY,
    subject: author === "host" ? subject : hidden(subject),
    error: error && maskLogText(error.replaceAll(to.address, NOBODY.address)),
    replyTo: replyTo && NOBODY,
    text: text && hidden(text),
    html: html && hidden(html),
    attachments: attachments?.map((file) => ({ ...file, filename: hidden(file.filename) })),
  };
}
