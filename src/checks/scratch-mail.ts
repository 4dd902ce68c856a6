import { Outbox } from "../database/mail/outbox.ts";
import type { ListedMail } from "../protocol/email.ts";
import { type HostMessage, type Mailer, queueFromHost } from "../services/email/mailer.ts";
import { listCaptured } from "../services/email/reading.ts";
import { MailWrites } from "../services/email/writes.ts";
import type { WriteOrigin } from "../services/held-writes.ts";
import type { Sql, SqlExecutor } from "../storage/sql.ts";

/** The inbox of one scratch run. */
export class ScratchMail implements Mailer {
  readonly #outbox: Outbox;
  readonly #now: () => number;

  constructor(sql: Sql, box: string, now: () => number) {
    this.#outbox = new Outbox(sql, box, true);
    this.#now = now;
  }

  /** A test's upload has a size and no content, so zeros stand for it. */
  writes = (origin: WriteOrigin): MailWrites =>
    new MailWrites(this.#outbox, origin, async (key) => {
      const upload = await origin.app.findUpload?.(key);
      return upload && { type: upload.type, bytes: new Uint8Array(upload.size) };
    });

  send(transaction: SqlExecutor, message: HostMessage): Promise<void> {
    return queueFromHost(this.#outbox, transaction, message, this.#now());
  }

  async canDeliver(): Promise<boolean> {
    return true;
  }

  list(to?: string): Promise<ListedMail[]> {
    return listCaptured(this.#outbox, to);
  }

  clear(): Promise<void> {
    return this.#outbox.clear();
  }
}
