// The pretend checkout, as a test and the simulated page reach it.
import { stateAt, sumOf } from "../database/payments/book.ts";
import { CHECKOUT_PATH, type ListedCheckout } from "../protocol/checkouts.ts";
import { ApiError } from "../protocol/errors.ts";
import type { EndpointOutput } from "../protocol/handler-calls.ts";
import { HEADLESS_ORIGIN } from "../protocol/headless.ts";
import type { PretendBody } from "../protocol/payments.ts";
import type { Capsule } from "../runtime/capsule.ts";
import type { PaymentDesk } from "../runtime/payments/desk.ts";
import { answerPretendCheckout } from "../runtime/payments/pages.ts";

const MAX_LISTED = 1000;

function deskOf({ code }: Capsule): PaymentDesk {
  if (!code.payments) throw new Error("A checked capsule has no payments");
  return code.payments;
}

/** `url` may be a page's path too. Gives the failures of the hooks. */
export const pretendAt = (capsule: Capsule, url: string, request: PretendBody): Promise<string[]> =>
  deskOf(capsule).pretend(url.split(CHECKOUT_PATH)[1] ?? "", request);

export async function listCheckouts(capsule: Capsule): Promise<ListedCheckout[]> {
  const { book } = deskOf(capsule);
  const checkouts = await book.checkouts(book.sql, `TRUE ORDER BY num LIMIT ${MAX_LISTED + 1}`);
  if (checkouts.length > MAX_LISTED)
    throw new ApiError("limit_reached", `A test can list at most ${MAX_LISTED} checkouts`);
  const listed: ListedCheckout[] = [];
  for (const checkout of checkouts) {
    const { id, reference, userId, terms } = checkout;
    listed.push({
      ...{ url: HEADLESS_ORIGIN + CHECKOUT_PATH + id, reference, userId },
      ...{ cents: terms.cents, currency: terms.currency, recurring: terms.recurring },
      state: stateAt(checkout, capsule.now()),
      refundedCents: sumOf(await book.refundsOf(book.sql, id)),
    });
  }
  return listed;
}

/** `body` is base64. */
export async function visitCheckout(
  capsule: Capsule,
  path: string,
  method: string,
  body: string,
): Promise<EndpointOutput> {
  const response = await answerPretendCheckout(deskOf(capsule), {
    id: path.slice(CHECKOUT_PATH.length),
    root: `${HEADLESS_ORIGIN}/`,
    appName: capsule.manifest.name,
    form: method === "POST" ? Buffer.from(body, "base64").toString() : undefined,
  });
  const { status, headers } = response;
  return { status, headers: [...headers], body: Buffer.from(await response.arrayBuffer()).toString("base64") };
}
