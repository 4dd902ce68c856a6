import * as z from "zod";
import { isLoopbackAddress } from "../lib/sites.ts";
import { parseNamedAddress } from "./mail-address.ts";

export interface SmtpServer {
  host: string;
  port: number;
  /** From the first byte, by STARTTLS, or by STARTTLS if it is offered. The last is only for this computer. */
  tls: "implicit" | "required" | "offered";
  login?: { user: string; pass: string };
}

/** RFC 8314's port for TLS from the first byte. */
const IMPLICIT_TLS_PORT = 465;
const SUBMISSION_PORT = 587;

export function parseSmtpUrl(text: string): SmtpServer | undefined {
  const url = URL.parse(text);
  if (!url?.hostname || !/^smtps?:$/.test(url.protocol) || `${url.pathname}${url.search}${url.hash}`.length > 1)
    return undefined;
  if (Boolean(url.username) !== Boolean(url.password)) return undefined;
  const isSmtps = url.protocol === "smtps:";
  const port = Number(url.port) || (isSmtps ? IMPLICIT_TLS_PORT : SUBMISSION_PORT);
  const upgrade = isLoopbackAddress(`http://${url.hostname}`) ? "offered" : "required";
  try {
    return {
      host: url.hostname.replace(/^\[|\]$/g, ""),
      port,
      tls: isSmtps || port === IMPLICIT_TLS_PORT ? "implicit" : upgrade,
      login: url.username
        ? { user: decodeURIComponent(url.username), pass: decodeURIComponent(url.password) }
        : undefined,
    };
  } catch {
    return undefined;
  }
}

export const SmtpUrl = z
  .string()
  .refine(
    (text) => parseSmtpUrl(text) !== undefined,
    "Give smtps://USER:PASSWORD@HOST, or smtp://USER:PASSWORD@HOST:587 for STARTTLS, with nothing after the port. In the user and the password, write % / ? # as %25 %2F %3F %23",
  );

export const MailFrom = z
  .string()
  .refine((text) => parseNamedAddress(text) !== undefined, "Give one address, such as hello@example.com");

interface MailSettings {
  SMTP_URL?: string;
  MAIL_FROM?: string;
  MAIL_PER_DAY: number;
}

/** Where an app's mail goes out, and from which address. */
export interface MailRoute {
  server: SmtpServer;
  from: string;
}

/** Or why there is none. The operator pays for mail, so it serves only projects whose owner they trust. */
export function mailRouteOf({ SMTP_URL = "", MAIL_FROM = "" }: MailSettings, isTrusted: boolean): MailRoute | string {
  const [server, from] = [parseSmtpUrl(SMTP_URL), parseNamedAddress(MAIL_FROM)?.address];
  if (!isTrusted)
    return "This builder sends mail only for the users whom its operator has named in ALLOWED_GITHUB_USERS, and this project's owner is not one";
  if (!server) return "No mail server is set. Whoever runs this builder sets SMTP_URL and MAIL_FROM";
  if (!from) return "No sender's address is set. Whoever runs this builder sets MAIL_FROM";
  return { server, from };
}

export const MailConnection = z
  .object({
    isConnected: z
      .boolean()
      .describe("Whether the live app has a server to send through. Only a test tells if it works"),
    problem: z.string().optional().describe("Why it has none"),
    server: z.string().optional().describe("Its host and port"),
    from: z.string().optional(),
    perDay: z.int().describe("The most messages that one app sends in a day, by UTC"),
  })
  .meta({ id: "MailConnection" });
export type MailConnection = z.infer<typeof MailConnection>;

export const nameOfServer = ({ host, port }: SmtpServer): string =>
  `${host.includes(":") ? `[${host}]` : host}:${port}`;

export function mailConnectionOf(settings: MailSettings, isTrusted: boolean): MailConnection {
  const route = mailRouteOf(settings, isTrusted);
  const perDay = settings.MAIL_PER_DAY;
  if (typeof route === "string") return { isConnected: false, problem: route, perDay };
  return { isConnected: true, server: nameOfServer(route.server), from: route.from, perDay };
}
