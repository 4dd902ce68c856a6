// Where a person is in the form. A step that waits for a code is stored, since a phone may load the page again when
// its owner comes back from the mail app.
import { type AccountRequest, CODE_MINUTES } from "../../protocol/sign-in.ts";

export type View = "signIn" | "signUp" | "forgot" | "code" | "reset" | "redeem" | "account" | "password" | "delete";

export interface Step {
  view: View;
  /** Whose step it is: a signed-in user's id, or `null` for any guest. */
  userId: string | null;
  email?: string;
  challenge?: string;
  /** What had the code sent. It is not stored if it holds a password. */
  request?: AccountRequest;
}

const KEY = "lakebed:sign-in";

/** A browser may deny its storage. The form then works, and forgets at a reload. */
function withStorage<Result>(use: (storage: Storage) => Result): Result | undefined {
  try {
    return use(localStorage);
  } catch {
    return undefined;
  }
}

export function storeStep({ request, ...step }: Step): void {
  const kept = { ...step, request: request && "password" in request ? undefined : request };
  const text = JSON.stringify({ v: 1, until: Date.now() + CODE_MINUTES * 60_000, step: kept });
  withStorage((storage) => (step.challenge ? storage.setItem(KEY, text) : storage.removeItem(KEY)));
}

export const storedStep = (): Step | undefined =>
  withStorage((storage) => {
    const { v, until, step } = JSON.parse(storage.getItem(KEY) ?? "{}");
    if (v === 1 && until > Date.now()) return step as Step;
    if (v) storage.removeItem(KEY);
    return undefined;
  });
