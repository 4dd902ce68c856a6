/** An address with its owner's name, which may be empty. */
export interface NamedAddress {
  name: string;
  address: string;
}

/** RFC 5321's limits. */
const MAX_ADDRESS = 254;
const MAX_LOCAL_PART = 64;

const LOCAL_PART = /^[\w!#$%&'*+/=?^`{|}~-]+(?:\.[\w!#$%&'*+/=?^`{|}~-]+)*$/;
const DOMAIN = /^(?:localhost|(?:[a-z\d](?:[a-z\d-]{0,61}[a-z\d])?\.)+[a-z][a-z\d-]{0,61}[a-z\d])$/;

/** A header is one line, so each run of line breaks and other control characters becomes a space. */
export const oneLine = (text: string): string =>
  text
    .toWellFormed()
    .replace(/[\p{Cc}\u2028\u2029]+/gu, " ")
    .trim();

/** One bare address, with its domain as DNS spells it. Quoted and non-ASCII local parts are left out: many servers refuse them. */
export function parseAddress(text: string): string | undefined {
  if (text.length > 2 * MAX_ADDRESS) return undefined;
  const [, local = "", given = ""] = /^([^@]+)@([\p{L}\p{M}\p{N}.-]+)$/u.exec(text.trim()) ?? [];
  const domain = URL.parse(`http://${given}`)?.hostname ?? "";
  const address = `${local}@${domain}`;
  // Some programs would decode an encoded word, and show another address.
  const isPlain = LOCAL_PART.test(local) && !local.includes("=?") && DOMAIN.test(domain);
  return isPlain && local.length <= MAX_LOCAL_PART && address.length <= MAX_ADDRESS ? address : undefined;
}

/** Also takes `Name <address>`. All before the last `<` is the name, whatever it holds. */
export function parseNamedAddress(text: string): NamedAddress | undefined {
  const whole = text.trim();
  const start = whole.endsWith(">") ? whole.lastIndexOf("<") : -1;
  const address = parseAddress(start < 0 ? whole : whole.slice(start + 1, -1));
  const name = oneLine(whole.slice(0, Math.max(start, 0))).replace(/^"([^"]*)"$/, "$1");
  return address === undefined ? undefined : { name, address };
}

export const shownAddress = ({ name, address }: NamedAddress): string => (name ? `${name} <${address}>` : address);
