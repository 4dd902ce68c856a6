import pLimit from "p-limit";
import type { PaymentBook } from "../../database/payments/book.ts";
import { HookCalls } from "../../database/payments/hook-calls.ts";
import { clock } from "../../lib/clock.ts";
import type { PretendBody } from "../../protocol/payments.ts";
import type { WriteOrigin } from "../../services/held-writes.ts";
import { PaymentWrites } from "../../services/payments.ts";
import type { SqlExecutor } from "../../storage/sql.ts";
import type { Capsule } from "../capsule.ts";
import { hooksOf, runDueHooks } from "./hooks.ts";
import { grantRequests, pretend } from "./pretend.ts";

interface DeskOptions {
  /** The release that is served, if any is. */
  served(): Capsule | undefined;
  /** No Stripe is behind it. */
  isPretend: boolean;
  /** Called after what may have changed the book. */
  onChange?(): void;
}

/** An app's payments wherever it runs: it takes `ctx.payments`, runs the hooks, and is the pretend checkout. */
export class PaymentDesk {
  readonly book: PaymentBook;
  readonly calls: HookCalls;
  readonly #options: DeskOptions;
  readonly #oneAtATime = pLimit(1);
  /** The app has written since the last run began. */
  #isBehind = false;

  constructor(book: PaymentBook, options: DeskOptions) {
    this.book = book;
    this.calls = new HookCalls(book);
    this.#options = options;
  }

  now(): number {
    return this.#options.served()?.now() ?? clock.now();
  }

  readonly writes = ({ app, who, now }: Omit<WriteOrigin, "app"> & { app?: WriteOrigin["app"] }): PaymentWrites =>
    new PaymentWrites(this.book, { who, now, root: app?.url }, () => {
      this.#isBehind = true;
      this.#options.onChange?.();
    });

  /** In the transaction that deletes an account. */
  async forget(transaction: SqlExecutor, userId: string): Promise<void> {
    await this.book.forget(transaction, userId);
    this.#isBehind = true;
  }

  /** When `run` next has something to do. */
  async dueAt(): Promise<number | undefined> {
    const { book, calls } = this;
    const { served, isPretend } = this.#options;
    if (isPretend && (await book.checkouts(book.sql, "check_at IS NOT NULL LIMIT 1")).length > 0) return 0;
    return (await calls.next(book.sql, hooksOf(served()?.manifest)))?.dueAt;
  }

  /** Runs the hooks that are due. Gives the first failure, if there is one. */
  run(): Promise<string[]> {
    const { served, isPretend, onChange } = this.#options;
    return this.#oneAtATime(async () => {
      const failures: string[] = [];
      do {
        this.#isBehind = false;
        if (isPretend) await grantRequests(this.book, this.now());
        failures.push(...(await runDueHooks(this.book, this.calls, served)));
      } while (this.#isBehind && isPretend);
      onChange?.();
      return failures;
    });
  }

  /** After a handler. A pretend refund or cancellation is complete by the time that its caller hears, so no check has to wait. */
  async catchUp(): Promise<void> {
    // A run that is under way takes up what is written meanwhile, and the handler may be one of its hooks.
    if (this.#options.isPretend && this.#isBehind && this.#oneAtATime.activeCount === 0) await this.run();
  }

  async pretend(id: string, request: PretendBody): Promise<string[]> {
    await pretend(this.book, id, request, this.now());
    return this.run();
  }
}
