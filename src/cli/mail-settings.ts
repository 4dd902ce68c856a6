import { isLoopback } from "../lib/sites.ts";
import { pickSettings, readSettings } from "../protocol/settings.ts";
import { parseSmtpUrl } from "../protocol/smtp.ts";

/** Cloudflare lets no Worker connect to this port. */
const BLOCKED_PORT = 25;

/** The settings for mail in the environment, for a builder on Cloudflare. Throws for one that cannot work there. */
export function mailSettingsToUpload({ SMTP_URL, MAIL_FROM, MAIL_PER_DAY }: NodeJS.ProcessEnv): Record<string, string> {
  const given = pickSettings({ SMTP_URL, MAIL_FROM, MAIL_PER_DAY });
  const server = parseSmtpUrl(readSettings(given).SMTP_URL ?? "");
  if (server && (server.host === "::1" || isLoopback(`http://${server.host}`)))
    throw new Error(
      "SMTP_URL names this computer, which Cloudflare cannot reach. Give a provider's server, or unset it.",
    );
  if (server?.port === BLOCKED_PORT)
    throw new Error(`SMTP_URL has port ${BLOCKED_PORT}, which Cloudflare blocks. Use 465 or 587.`);
  return given;
}
