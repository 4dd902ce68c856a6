import { parseAddress } from "../protocol/mail-address.ts";
import { AccountRefusal } from "./refusal.ts";

/**
 * The one spelling of an address, in ASCII. Codes go to this and never to what was typed, so a look-alike of someone's
 * address gets none of theirs. Dots and `+` stay, since only a mailbox's provider knows what they mean.
 */
export const normalEmail = (typed: string): string | undefined =>
  parseAddress(
    typed
      .replace(/\p{Cf}/gu, "")
      .normalize("NFKC")
      .toLowerCase(),
  );

export const INVALID_EMAIL = "Enter an email address, such as name@example.com";

export function requireEmail(typed: string): string {
  const email = normalEmail(typed);
  if (!email) throw new AccountRefusal("invalid_email", INVALID_EMAIL);
  return email;
}

/** What tries are counted by. One household has a whole /64 of IPv6. */
export function networkOf(address: string): string {
  const spelled = URL.parse(`http://[${address}]`)?.hostname.slice(1, -1);
  if (!spelled || spelled.startsWith("::ffff:")) return address;
  const [head = [], tail = []] = spelled.split("::").map((part) => part.split(":").filter(Boolean));
  return [...head, ...Array<string>(8 - head.length - tail.length).fill("0"), ...tail].slice(0, 4).join(":");
}
