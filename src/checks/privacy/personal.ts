// What the names of a table and of its fields say of the values.

/** `guestEMail_2` gives `guest e mail`. Plurals are kept. */
export const wordsOf = (name: string): string =>
  name
    .replace(/([a-z])([A-Z])|([A-Z])([A-Z][a-z])/g, "$1$3 $2$4")
    .replace(/[^A-Za-z]+/g, " ")
    .trim()
    .toLowerCase();

/** The last word says what a name is of: `emailSubject` is a subject, and `orderItems` are items. */
const endingIn = (words: string) =>
  new RegExp(`(?:^| )(?:${words.trim().split(/\s+/).join("|").replaceAll("_", " ?")})(?:e?s)?$`);

const MEANINGS = {
  email: endingIn("e_mail mail e_mail_address e_mail_lower reply_to correo courriel"),
  phone: endingIn("(?:tele|cell|mobile)?phone(?:_number|_no)? tel mobile(?:_number)? whats_app tele?fone? telefono"),
  address: endingIn(
    "address address_line addr street post(?:al)?_code zip(?:_code)? adresse direccion endereco indirizzo",
  ),
  secret: endingIn(
    "password passcode pin token secret (?:password|pass|pin)_hash (?:api|access|edit|cancel|manage|invite|join)_(?:key|code)",
  ),
  sensitive:
    endingIn(`contact(?:_info|_detail)? birth(?:day|_date)? dob passport(?:_number)? ssn iban (?:card|account|id)_number
    tax_id ip salary allerg(?:y|ie) diagnosi symptom medication medical_\\w+ licen[cs]e_plate`),
  user: endingIn("(?:owner|user|author|creator)_id"),
  name: endingIn(`(?:first|last|full|sur|given|family|display|nick|user|author|sender|guest|customer|client|patient|contact|visitor|student|member|parent|child)_name
    author sender customer guest patient (?:booked|reserved|claimed)_by`),
  message: endingIn(
    "message msg body text comment notes? content review feedback question (?:en|in)quiry request reason details? mensaje nachricht",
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

const BARE_NAME = /^(?:name|nom|nome|nombre)$/;

const PEOPLE =
  endingIn(`customer client patient lead contacts subscriber subscription guest student pupil tenant donor applicant application
  attendee participant volunteer user account order booking reservation appointment invoice registration sign_up rsvp wait(?:ing)?_list
  contact_(?:message|request|form) submission (?:en|in)quir(?:y|ie)`);
const WRITINGS = endingIn(
  "message comment review guest_book(?:_entr(?:y|ie))? signature testimonial feedback response repl(?:y|ie)",
);
const BUSINESS =
  endingIn(`setting config site business(?:_info|_profile)? company shop store branch location venue restaurant office
  product dish menu(?:_item)? service catalog(?:ue)?`);

/** Its rows are about other people, even when the owner types them in. */
export const isAboutPeople = (table: string): boolean => PEOPLE.test(wordsOf(table));

/** Its rows are what people have written in. */
export const isOfWritings = (table: string): boolean => WRITINGS.test(wordsOf(table));

/** Its rows describe places and goods, whose addresses and phone numbers are there to be found. */
export const isAboutBusiness = (table: string): boolean => BUSINESS.test(wordsOf(table));

/** A value of this meaning is personal by itself. */
export const isSensitive = (meaning: Meaning | undefined): boolean =>
  ["email", "phone", "address", "secret", "sensitive"].includes(meaning ?? "");

/** A value of this meaning says nothing of a person, as in a list of the slots that are taken. */
export const isNeutral = (meaning: Meaning | undefined): boolean => ["time", "state", "user"].includes(meaning ?? "");

export function meaningOf(name: string): Meaning {
  const words = wordsOf(name);
  return (Object.keys(MEANINGS) as (keyof typeof MEANINGS)[]).find((key) => MEANINGS[key].test(words)) ?? "other";
}

/** By field. A plain `name` is a person's in a table of people or of what they wrote, and otherwise a thing's. */
export function meaningsIn(table: string, fields: string[]): Map<string, Meaning> {
  const meanings = new Map(fields.map((field) => [field, meaningOf(field)]));
  const hasPeople =
    isAboutPeople(table) ||
    isOfWritings(table) ||
    fields.some((field) => /^(?:message|comment|mensaje|nachricht)$/.test(field)) ||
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
