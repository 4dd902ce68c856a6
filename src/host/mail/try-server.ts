import { clock } from "../../lib/clock.ts";
import { oneLine } from "../../protocol/mail-address.ts";
import type { MailRoute } from "../../protocol/smtp.ts";
import { Smtp } from "./smtp.ts";

/** Sends one fixed message at once, past any outbox. Gives why it was not taken, if it was not. */
export async function sendTestMessage(route: MailRoute, name: string, address: string): Promise<string | undefined> {
  const smtp = new Smtp(route);
  const failure =
    (await smtp.open()) ??
    (await smtp.send({
      key: crypto.randomUUID(),
      at: clock.now(),
      from: { name: oneLine(name), address: route.from },
      to: { name: "", address },
      subject: "A test of your app's mail",
      text: "Someone pressed Test in Capsule Builder. This message has arrived, so the app can send mail.\n",
      attachments: [],
    }));
  smtp.quit();
  return failure?.message;
}

/** Connects and logs in, and sends nothing. Gives why it could not, if it could not. */
export async function tryLogin(route: MailRoute): Promise<string | undefined> {
  const smtp = new Smtp(route);
  const failure = await smtp.open();
  smtp.quit();
  return failure?.message;
}
