// What the names of a table and of its fields say of the values.
import { IN_OTHER_LANGUAGES as OTHER } from "./other-languages.ts";

/** `guestEMail_2` gives `guest e mail`. Plurals are kept. */
export const wordsOf = (name: string): string =>
  name
    .replace(/([a-z])([A-Z])|([A-Z])([A-Z][a-z])/g, "$1$3 $2$4")
    .replace(/[^A-Za-z]+/g, " ")
    .trim()
    .toLowerCase();

/** The last word says what a name is of: `emailSubject` is a subject, and `orderItems` are items. */
const endingIn = (...lists: string[]) =>
  new RegExp(`(?:^| )(?:${lists.join(" ").trim().split(/\s+/).join("|").replaceAll("_", " ?")})(?:e?s)?$`);

const MEANINGS = {
  email: endingIn("e_mail mail e_mail_address e_mail_lower reply_to", OTHER.email),
  phone: endingIn("(?:tele|cell|mobile)?phone(?:_number|_num|_no)? tel mobile(?:_number)? whats_app", OTHER.phone),
  address: endingIn(
    "(?<!(?:web|website|url)\\s)address address_line addr street post(?:al)?_code zip(?:_code)?",
    OTHER.address,
  ),
  secret: endingIn(
    "password passcode pin token secret (?:password|pass|pin)_hash (?:api|access|edit|cancel|manage|invite|join)_(?:key|code)",
    OTHER.secret,
  ),
  sensitive: endingIn(
    `contact(?:_info|_detail)? birth(?:day|_date)? dob passport(?:_number)? ssn iban (?:card|account|id)_number
    tax_id ip salary allerg(?:y|ie) diagnosi symptom medication medical_\\w+ licen[cs]e_plate`,
    OTHER.sensitive,
  ),
  user: endingIn("(?:owner|user|author|creator)_id"),
  name: endingIn(
    `(?:first|last|full|sur|given|family|display|nick|user|author|sender|guest|customer|client|patient|contact|visitor|student|member|parent|child)_name
    author sender customer guest patient (?:booked|reserved|claimed)_by`,
    OTHER.name,
  ),
  message: endingIn(
    "message msg body text comment notes? content review feedback question (?:en|in)quiry request reason details?",
    OTHER.message,
  ),
  time: endingIn(`date time day week month slot start end at on until from to when since due deadline expires expiry timestamp seen
    check_in check_out last_(?:active|ping|login|visit) heartbeat hour minute duration`),
  state: endingIn(
    `id status state kind type position order rank version count seat spot place (?:party|group)_size quantity qty
    choice option like (?:up|down)?vote rating star emoji reaction category`,
  ),
};

/** `state` is bookkeeping or one of a few choices, and `other` is whatever else people write. */
export type Meaning = keyof typeof MEANINGS | "other";

const oneOf = (...lists: string[]) => new RegExp(`^(?:${lists.join(" ").split(/\s+/).join("|")})$`);

const BARE_NAME = oneOf("name", OTHER.bareName);
const BARE_MESSAGE = oneOf("message comment", OTHER.message);

const PEOPLE = endingIn(
  `customer client patient lead contacts subscriber subscription guest student pupil tenant donor applicant application
  attendee participant volunteer user account order booking reservation appointment invoice registration sign_up rsvp wait(?:ing)?_list
  contact_(?:message|request|form) submission (?:en|in)quir(?:y|ie)`,
  OTHER.people,
);
const WRITINGS = endingIn(
  "message comment review guest_book(?:_entr(?:y|ie))? signature testimonial feedback response repl(?:y|ie)",
);
const BUSINESS = endingIn(
  `setting config site business(?:_info|_profile)? company shop store branch location venue restaurant office
  product dish menu(?:_item)? service catalog(?:ue)?`,
  OTHER.business,
);

/** Its rows are about other people, even when the owner types them in. */
export const isAboutPeople = (table: string): boolean => PEOPLE.test(wordsOf(table));

const ROSTER = endingIn("member employee staff people person");

/** A list of people that holds more than a page about a team would show. */
export const isPrivateRoster = (table: string, fields: string[]): boolean =>
  ROSTER.test(wordsOf(table)) && fields.some((field) => meaningOf(field) === "sensitive" && !/contact/i.test(field));

/** What a stranger may know of someone, and look them up by. */
export const isCommonKnowledge = (field: string): boolean =>
  BARE_NAME.test(field) || ["name", "email", "phone", "time"].includes(meaningOf(field));

/** Its rows are what people have written in. */
export const isOfWritings = (table: string): boolean => WRITINGS.test(wordsOf(table));

/** Its rows describe places and goods, whose addresses and phone numbers are there to be found. */
export const isAboutBusiness = (table: string): boolean => BUSINESS.test(wordsOf(table));

/** A value of this meaning is personal by itself. */
export const isSensitive = (meaning: Meaning | undefined): boolean =>
  ["email", "phone", "address", "secret", "sensitive"].includes(meaning ?? "");

/** A value of this meaning says nothing of a person, as in a list of the slots that are taken. */
export const isNeutral = (meaning: Meaning | undefined): boolean => ["time", "state", "user"].includes(meaning ?? "");

const WHOSE = endingIn(`(?:(?:de|del|du|do|da)\\s)?(?:${OTHER.whose.split(/\s+/).join("|")})`);

const byLastWords = (words: string): Meaning =>
  (Object.keys(MEANINGS) as (keyof typeof MEANINGS)[]).find((key) => MEANINGS[key].test(words)) ?? "other";

export function meaningOf(name: string): Meaning {
  const words = wordsOf(name);
  const detail = words.replace(WHOSE, "");
  if (detail !== words && BARE_NAME.test(detail)) return "name";
  return byLastWords(isSensitive(byLastWords(detail)) ? detail : words);
}

/** By field. A plain `name` is a person's in a table of people or of what they wrote, and otherwise a thing's. */
export function meaningsIn(table: string, fields: string[]): Map<string, Meaning> {
  const meanings = new Map(fields.map((field) => [field, meaningOf(field)]));
  const hasPeople =
    isAboutPeople(table) ||
    isOfWritings(table) ||
    fields.some((field) => BARE_MESSAGE.test(field)) ||
    (!isAboutBusiness(table) && [...meanings.values()].some((meaning) => meaning === "email" || meaning === "phone"));
  for (const field of fields) if (hasPeople && BARE_NAME.test(field)) meanings.set(field, "name");
  return meanings;
}

const PUBLISHED = /^(?:is )?(?:public|published|approved|listed|shared)$/;

/** Whether a field's value says that someone chose to show its row. */
export const saysPublished = (field: string, value: unknown): boolean =>
  value === true
    ? PUBLISHED.test(wordsOf(field))
    : value === false
      ? /^(?:is )?private$/.test(wordsOf(field))
      : PUBLISHED.test(String(value));
