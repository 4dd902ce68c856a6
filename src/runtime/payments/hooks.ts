import type { PaymentBook } from "../../database/payments/book.ts";
import type { HookCall, HookCalls } from "../../database/payments/hook-calls.ts";
import { Pace } from "../../lib/pace.ts";
import { withoutSecrets } from "../../lib/redact.ts";
import { clip } from "../../lib/words.ts";
import { secretsOf } from "../../protocol/app.ts";
import type { Manifest } from "../../protocol/manifest.ts";
import { GuestError } from "../../sandbox/errors.ts";
import type { Capsule } from "../capsule.ts";
import { expectedOf, isBusy } from "../faults.ts";
import { withPlace } from "../modules.ts";

/** After the first failure, the second, and so on. Later ones wait as long as the last, and they never end. */
const RETRY_SECONDS = [2, 10, 60, 600, 3600, 21_600];
const PUT_BACK_MS = 5000;
const MAX_ERROR_CHARACTERS = 500;
const MS_PER_CALL = 0.3;

export const hooksOf = (manifest: Manifest | undefined): string[] => Object.keys(manifest?.payments ?? {});

/** Gives its failure. That it has run commits with its writes, so no crash loses or repeats it. */
async function runOne(
  capsule: Capsule,
  book: PaymentBook,
  calls: HookCalls,
  call: HookCall,
): Promise<string | undefined> {
  try {
    await capsule.paymentHook(call.hook, {
      // Read in the writers' turn, behind which a sign-up, a restore or a person may have come first.
      async event(sql) {
        const checkout = await book.find(sql, call.checkout);
        if (!checkout || (await calls.next(sql, hooksOf(capsule.manifest)))?.num !== call.num) return undefined;
        const { reference, userId, terms, mode, email } = checkout;
        const event = {
          reference,
          userId,
          currency: terms.currency,
          isTest: mode !== "live",
          ...JSON.parse(call.event),
        };
        return call.hook === "onPaid" ? { ...event, email } : event;
      },
      keep: (transaction) => calls.finish(transaction, call, capsule.now()),
    });
    return undefined;
  } catch (thrown) {
    const error = expectedOf(thrown);
    if (isBusy(error)) return void (await calls.putOff(call, capsule.now() + PUT_BACK_MS));
    const placed = withPlace(
      error.message,
      error instanceof GuestError ? error.guestStack : undefined,
      capsule.code.server,
    );
    const message = clip(withoutSecrets(placed, secretsOf(capsule.code.grants())), MAX_ERROR_CHARACTERS);
    const seconds = RETRY_SECONDS[Math.min(call.tries, RETRY_SECONDS.length - 1)] ?? 0;
    await calls.putOff(call, capsule.now() + seconds * 1000, message);
    return `The hook ${call.hook} failed: ${message}`;
  }
}

/** Runs the calls that are due, each on the release that is served by then. Gives the first failure, if there is one. */
export async function runDueHooks(
  book: PaymentBook,
  calls: HookCalls,
  served: () => Capsule | undefined,
): Promise<string[]> {
  const [failures, pace] = [[] as string[], new Pace()];
  for (;;) {
    const capsule = served();
    const call = capsule && (await calls.next(book.sql, hooksOf(capsule.manifest)));
    if (!call || call.dueAt > capsule.now()) return failures;
    const failure = await runOne(capsule, book, calls, call);
    if (failure && failures.length === 0) failures.push(failure);
    await pace.spend(MS_PER_CALL);
  }
}
