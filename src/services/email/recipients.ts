import * as z from "zod";
import { clip, figure } from "../../lib/words.ts";
import { ApiError } from "../../protocol/errors.ts";
import { type NamedAddress, oneLine, parseAddress, parseNamedAddress } from "../../protocol/mail-address.ts";

export const MAX_MESSAGES_AT_ONCE = 1000;
const MAX_NAME_CHARACTERS = 200;

const Named = z.strictObject({ name: z.string().nullish(), address: z.string() });

const badRequest = (message: string) => new ApiError("bad_request", message);

const notAnAddress = (text: string) => `${JSON.stringify(clip(text, 100))} is not an email address`;

/** Gives the text itself, if that is no address. */
function readAddress(field: string, given: unknown): NamedAddress | string {
  const apart = Named.safeParse(given).data;
  const text = typeof given === "string" ? given : apart?.address;
  if (text === undefined) throw badRequest(`${field}: Give an email address, or { name, address }`);
  const address = apart ? parseAddress(text) : undefined;
  const named = apart ? address && { name: oneLine(apart.name ?? ""), address } : parseNamedAddress(text);
  if (!named) return text;
  if (named.name.length <= MAX_NAME_CHARACTERS) return named;
  throw badRequest(`${field}: A name has at most ${MAX_NAME_CHARACTERS} characters`);
}

export function addressOf(field: string, given: unknown): NamedAddress {
  const read = readAddress(field, given);
  if (typeof read !== "string") return read;
  const advice = field === "to" && /@.*[,;].*@/.test(clip(read, 600)) ? ". Give several as an array" : "";
  throw badRequest(`${field}: ${notAnAddress(read)}${advice}`);
}

export interface Recipients {
  recipients: NamedAddress[];
  /** Why each of the others is left out. */
  skipped: string[];
}

/**
 * An app's own check lets through more than `parseAddress` does, and one such address that it has stored must not stop
 * everyone's mail. Text without exactly one `@` is more likely the app's mistake, so it always throws.
 */
export function recipientsOf(given: unknown, isUnattended: boolean): Recipients {
  const isList = Array.isArray(given);
  if (isList && given.length > MAX_MESSAGES_AT_ONCE)
    throw badRequest(
      `to: Give at most ${figure(MAX_MESSAGES_AT_ONCE)} addresses. Send the rest from a job, in several calls`,
    );
  const byAddress = new Map<string, NamedAddress>();
  const skipped: string[] = [];
  for (const [index, each] of (isList ? given : [given]).entries()) {
    const field = isList ? `to[${index}]` : "to";
    const read = readAddress(field, each);
    if (typeof read === "string" && (isList || isUnattended) && /^[^@]*@[^@]*$/.test(read))
      skipped.push(notAnAddress(read));
    else {
      const named = typeof read === "string" ? addressOf(field, each) : read;
      byAddress.set(named.address.toLowerCase(), named);
    }
  }
  return { recipients: [...byAddress.values()], skipped };
}
