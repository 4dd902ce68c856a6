import type { Outbox } from "../../database/mail/outbox.ts";
import { ApiError } from "../../protocol/errors.ts";
import type { SqlExecutor } from "../../storage/sql.ts";
import { parseMessage } from "./message.ts";

const MAX_WAITING = 1000;

/** A message that the host itself writes for an app, such as a sign-in code. */
export interface HostMessage {
  to: string;
  /** All that a live app's owner is shown of it. It takes the place of one that waits for the same address with this label. */
  label: string;
  subject: string;
  text: string;
  html?: string;
  /** It is not sent after this. */
  expiresAt: number;
}

export interface Mailer {
  /** Commits with the transaction, and goes ahead of the app's own mail. */
  send(transaction: SqlExecutor, message: HostMessage): Promise<void>;
  /** Whether a message can reach anyone. One that is captured can, since it is read in the inbox. */
  canDeliver(): Promise<boolean>;
}

export async function queueFromHost(
  outbox: Outbox,
  transaction: SqlExecutor,
  { label, expiresAt, ...message }: HostMessage,
  at: number,
): Promise<void> {
  const { recipients, letter } = await parseMessage(message, async () => undefined);
  for (const to of recipients) {
    for (const earlier of await outbox.waitingFromHost(transaction, to.address, label))
      await outbox.remove(transaction, earlier);
    if ((await outbox.totals(transaction, "waiting", "host")).messages >= MAX_WAITING)
      throw new ApiError("rate_limited", "Too many messages are waiting to be sent. Try again later");
    await outbox.add(transaction, [{ author: "host", to, letter, label, at, expiresAt }]);
  }
}
