import { clip } from "../lib/words.ts";
import type { ListedMail } from "../protocol/email.ts";
import { firstOf, section } from "./format.ts";

const MAX_MESSAGES = 10;
const MAX_TEXT_CHARACTERS = 400;

export const briefOf = ({ to, subject, text, attachments }: ListedMail) => ({
  to,
  subject,
  text: clip(text, MAX_TEXT_CHARACTERS),
  attachments: attachments.map(({ filename }) => filename),
});

const lineOf = ({ to, subject, text, attachments }: ReturnType<typeof briefOf>) =>
  [`to ${to}, ${JSON.stringify(subject)}: ${JSON.stringify(text)}`, ...attachments].join(" + ");

/** What `browse` prints of the mail that its steps caused. */
export const mailLines = (mail: ReturnType<typeof briefOf>[]): string[] =>
  section("mail, captured and not sent", firstOf(mail.map(lineOf), MAX_MESSAGES));
