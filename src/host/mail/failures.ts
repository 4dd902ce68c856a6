import * as z from "zod";
import { clip } from "../../lib/words.ts";
import { messageOf } from "../../protocol/errors.ts";
import { oneLine } from "../../protocol/mail-address.ts";
import { type MailRoute, nameOfServer, type SmtpServer } from "../../protocol/smtp.ts";

const MAX_REPLY_CHARACTERS = 300;
/** The server is shutting down, or wants a login or TLS first. */
const ABOUT_THE_SESSION = [421, 530, 535, 538];

export type Step = "connect" | "greeting" | "tls" | "login" | "message";

export interface SendFailure {
  /** `server` would meet any message alike. The others are this message's: worth another try, or not. */
  kind: "server" | "passing" | "permanent";
  message: string;
  /** The same without a reply that may quote what was sent. */
  discreet: string;
}

const SmtpError = z.object({
  command: z.string().optional(),
  response: z.string().optional(),
  responseCode: z.number().optional(),
});

/** A server may repeat what it was sent. Even a short password goes. */
function withoutPassword(text: string, { login }: SmtpServer): string {
  if (!login) return text;
  const base64 = (plain: string) => Buffer.from(plain).toString("base64");
  const { user, pass } = login;
  const spellings = [base64(`\0${user}\0${pass}`), base64(pass), encodeURIComponent(pass), pass];
  return spellings.reduce((rest, spelling) => rest.replaceAll(spelling, "[redacted]"), text);
}

function aboutOpening(step: Step, command: string | undefined, server: SmtpServer, said: string): string {
  const name = nameOfServer(server);
  const certificate = `Its certificate must be valid for ${server.host}, and signed by an authority that the builder trusts`;
  if (step === "login") return `${name} did not accept the user and password in SMTP_URL (${said})`;
  if (step === "tls") return `TLS with ${name} failed (${said}). ${certificate}`;
  if (command === "STARTTLS") return `${name} does not take STARTTLS (${said}), and nothing is sent without TLS`;
  if (step === "connect" && server.tls === "implicit")
    return `No TLS connection could be made to ${name} (${said}). Check the host and the port. ${certificate}`;
  if (step === "connect") return `No connection could be made to ${name} (${said}). Check the host and the port`;
  const advice = server.tls === "implicit" ? "" : ". If that port expects TLS at once, begin SMTP_URL with smtps://";
  return `${name} did not open a mail session (${said})${advice}`;
}

export function sendFailureOf(error: unknown, step: Step, { server, from }: MailRoute): SendFailure {
  const { command, response, responseCode: code } = SmtpError.safeParse(error).data ?? {};
  const said = clip(oneLine(withoutPassword(response ?? messageOf(error), server)), MAX_REPLY_CHARACTERS);
  const name = nameOfServer(server);
  const plain = (kind: SendFailure["kind"], message: string) => ({ kind, message, discreet: message });
  if (step !== "message") return plain("server", aboutOpening(step, command, server, said));
  if (code === undefined) return plain("passing", `The connection to ${name} broke (${said})`);
  if (command === "MAIL FROM") return plain("server", `${name} refused to take mail from ${from} (${said})`);
  const kind = code >= 500 && !ABOUT_THE_SESSION.includes(code) ? "permanent" : "passing";
  const forNow = kind === "passing" ? " for now" : "";
  if (command === "RCPT TO") return plain(kind, `${name} refused the recipient${forNow} (${said})`);
  const refused = `${name} refused the message${forNow}`;
  return { kind, message: `${refused} (${said})`, discreet: `${refused} (${code})` };
}
