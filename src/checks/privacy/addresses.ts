// Anyone can sign up with any address. This finds the handlers that believe one which was never verified.
import { APP_OWNER, type Identity } from "../../protocol/app.ts";
import { guessesFor } from "./guesses.ts";
import type { Handler } from "./outline.ts";
import { AUTHOR, marksIn, type Samples, STRANGER } from "./samples.ts";
import type { Trials } from "./trials.ts";

const MAX_ADDRESSES = 8;

/** A handler that does more for a stranger once they claim another's address. */
export interface BelievedAddress extends Pick<Handler, "kind" | "place" | "reason"> {
  handler: string;
  /** Such as "read rows of orders". */
  gains: string[];
}

const emailOf = (identity: Identity) => (identity.kind === "account" ? (identity.email ?? "") : "");

/** The addresses that the handler may know: in its code, in a secret, of a user, or in a row. */
function addressesFor({ addresses, tables }: Handler, trials: Trials, samples: Samples): string[] {
  const secrets = Object.entries(trials.capsule.code.grants().env).filter(([name]) => /mail/i.test(name));
  const inRows = tables.flatMap((table) => marksIn(samples.of(table)[0]?.row).filter((mark) => mark.includes("@")));
  const named = addresses.map((address) => address.replace(/^@/, "someone@"));
  const all = [emailOf(AUTHOR), ...named, ...secrets.map(([, value]) => value), ...inRows, emailOf(APP_OWNER)];
  return [...new Set(all)].slice(0, MAX_ADDRESSES);
}

/** All that the handler does for a stranger with this address, unverified. */
async function deedsFor(email: string, handler: Handler, trials: Trials, samples: Samples): Promise<Set<string>> {
  const who: Identity = { ...STRANGER, kind: "account", email, emailVerified: false };
  const guesses = guessesFor(handler, trials.capsule.manifest.schema, samples, false);
  const deeds = new Set<string>();
  await trials.search(handler, who, guesses, ({ args, result, changes }) => {
    const shown = new Set(marksIn(result)).difference(new Set(marksIn([args, email])));
    for (const { table, marks } of samples.all)
      if (marks.values().some((mark) => shown.has(mark))) deeds.add(`read rows of ${table}`);
    for (const { table, before } of changes) deeds.add(`${before ? "change" : "add"} rows of ${table}`);
    return false;
  });
  return deeds;
}

export async function findBelievedAddress(
  handler: Handler,
  trials: Trials,
  samples: Samples,
): Promise<BelievedAddress | undefined> {
  const ordinary = await deedsFor(emailOf(STRANGER), handler, trials, samples);
  for (const address of addressesFor(handler, trials, samples)) {
    const gains = [...(await deedsFor(address, handler, trials, samples)).difference(ordinary)];
    const { kind, name, place, reason } = handler;
    if (gains.length > 0) return { kind, handler: name, place, reason, gains };
  }
  return undefined;
}
