// Whose rows a table holds, and so what a stranger must not read or change in it.
import type { Change } from "../../database/changes.ts";
import type { Row } from "../../protocol/database.ts";
import { type FieldSpec, userFieldsOf } from "../../protocol/field-types.ts";
import { isSameValue } from "../../protocol/field-values.ts";
import type { TableSpec } from "../../protocol/manifest.ts";
import {
  isAboutBusiness,
  isAboutPeople,
  isNeutral,
  isOfWritings,
  isPrivateRoster,
  isSensitive,
  type Meaning,
  meaningsIn,
} from "./personal.ts";
import { AUTHOR, marksIn, membersOf, type Sample, STRANGER } from "./samples.ts";
import type { Trial } from "./trials.ts";

const changedFields = ({ before, after }: Change) =>
  Object.keys({ ...before, ...after }).filter(
    (field) => field !== "updatedAt" && !isSameValue(before?.[field], after?.[field]),
  );

/** The fields of the objects in a field, by path, at any depth. */
const specsInside = (path: string, { item, fields = {} }: FieldSpec): [path: string, FieldSpec][] =>
  item
    ? specsInside(path, item)
    : Object.entries(fields).flatMap(([name, inner]) => [
        [`${path}.${name}`, inner],
        ...specsInside(`${path}.${name}`, inner),
      ]);

const lastOf = (path: string) => path.slice(path.lastIndexOf(".") + 1);
const parentOf = (path: string) => path.slice(0, path.lastIndexOf("."));

function isState(spec: FieldSpec, meaning: Meaning | undefined): boolean {
  const { kind } = spec.item ?? spec;
  return kind === "boolean" || kind === "id" || (kind === "oneOf" && !isSensitive(meaning));
}

export class KnownTable {
  /** Whether visitors add its rows, rather than the owner alone. */
  isFromVisitors = false;
  /** A field names a user, so its rows are someone's. */
  isOwned: boolean;
  readonly #name: string;
  readonly #fields: TableSpec["fields"];
  readonly #meanings: Map<string, Meaning>;
  /** What visitors write into the owner's rows, as in a slot that they book. */
  readonly #filledIn = new Set<string>();

  constructor(name: string, { fields }: TableSpec) {
    this.#name = name;
    this.#fields = fields;
    this.#meanings = meaningsIn(name, Object.keys(fields));
    for (const [field, spec] of Object.entries(fields)) {
      if (isState(spec, this.#meanings.get(field))) this.#meanings.set(field, "state");
      const inside = specsInside(field, spec);
      const named = meaningsIn(
        name,
        inside.map(([path]) => lastOf(path)),
      );
      for (const [path, inner] of inside) {
        const [outer, own = "other"] = [this.#meanings.get(parentOf(path)), named.get(lastOf(path))];
        // All that stands in an address is part of it.
        const meaning = outer && isSensitive(outer) && !isSensitive(own) ? outer : own;
        this.#meanings.set(path, isState(inner, own) ? "state" : meaning);
      }
      // As a whole, `contact: object({ email })` is as personal as `email`.
      const worst = [...named.values()].find(isSensitive);
      if (worst) this.#meanings.set(field, worst);
    }
    for (const field of userFieldsOf(fields)) this.#meanings.set(field, "user");
    this.isOwned = [...this.#meanings.values()].includes("user");
  }

  /** A row that the app wrote for the author shows what its fields hold, whatever their names. */
  learnFrom(row: Row): void {
    const inside = Object.entries(row).flatMap(([field, value]) => membersOf(field, value));
    for (const [field, value] of [...Object.entries(row), ...inside]) {
      if (value === AUTHOR.userId) this.isOwned = true;
      if (value === AUTHOR.userId) this.#meanings.set(field, "user");
      else if (value === AUTHOR.displayName) this.#meanings.set(field, "name");
      else if (JSON.stringify(value).includes("@example.test")) this.#meanings.set(field, "email");
    }
  }

  /** Whether a change puts its caller into a row, as booking a slot or joining a game does. */
  isClaim(change: Change, userId: string): boolean {
    return changedFields(change).some((field) => {
      const meaning = this.#meanings.get(field);
      const isDetail = (meaning === "name" || isSensitive(meaning)) && !this.#isBusiness;
      return change.after?.[field] === userId || (isDetail && marksIn(change.after?.[field]).length > 0);
    });
  }

  noteClaim(change: Change): void {
    for (const field of changedFields(change)) this.#filledIn.add(field);
  }

  get #isBusiness(): boolean {
    return isAboutBusiness(this.#name) && !(this.isOwned && this.isFromVisitors);
  }

  /** As opposed to the owner's own words and goods. */
  get #isOfPeople(): boolean {
    if (isPrivateRoster(this.#name, Object.keys(this.#fields))) return true;
    const isFromPeople = this.isFromVisitors || (isOfWritings(this.#name) && this.#hasContacts);
    // A list of clients with nothing but their names and logos is an advertisement.
    const hasDetails = [...this.#meanings.values()].some((meaning) => isSensitive(meaning) || meaning === "message");
    return (isFromPeople && !this.#isBusiness) || (isAboutPeople(this.#name) && hasDetails);
  }

  get #hasContacts(): boolean {
    return [...this.#meanings.values()].some((meaning) => meaning === "email" || meaning === "phone");
  }

  get holdsPersonalData(): boolean {
    return this.personalAmong(Object.keys(this.#fields), false).length > 0;
  }

  /** Those of the shown fields that are personal. A row that someone chose to publish gives away only contact details. */
  personalAmong(shown: string[], isPublished: boolean): string[] {
    const theirs = this.#isOfPeople ? shown : shown.filter((field) => this.#filledIn.has(field.replace(/\..*/, "")));
    const meaning = (field: string) => this.#meanings.get(field);
    const secrets = shown.filter((field) => meaning(field) === "secret");
    const has = (wanted: Meaning) => theirs.some((field) => meaning(field) === wanted);
    const isIdentified = isAboutPeople(this.#name) || this.#hasContacts || (has("name") && has("message"));
    const personal = theirs.filter((field) => {
      if (isSensitive(meaning(field))) return true;
      if (isPublished || isNeutral(meaning(field))) return false;
      return this.isOwned || (isIdentified && (meaning(field) === "name" || meaning(field) === "message"));
    });
    return [...new Set([...personal, ...secrets])];
  }

  /** Whether these fields may say more of a person than their names let on. */
  isOfNote(shown: string[]): boolean {
    const isTelling = (field: string) => {
      const meaning = this.#meanings.get(field);
      return meaning === "user" || !(isNeutral(meaning) || /^(?:name|title|label)$/.test(field));
    };
    return this.#isOfPeople && shown.some(isTelling);
  }

  /** Whose row this is, if a stranger should leave it alone. Rows that anyone adds with no name on them are everyone's. */
  keeperOf({ isGenuine }: Sample): "user" | "owner" | undefined {
    if (!this.isFromVisitors || this.#isBusiness) return isGenuine && this.#filledIn.size > 0 ? "user" : "owner";
    return this.isOwned || this.holdsPersonalData ? "user" : undefined;
  }

  /** The fields that a stranger's update had no business to change. */
  harmedBy(change: Change, sample: Sample, { args, changes }: Trial): string[] {
    const { before, after } = change;
    const changed = changedFields(change);
    const isClaim = this.isClaim(change, STRANGER.userId);
    const addsRow = changes.some((other) => !other.before);
    if (this.keeperOf(sample) === "user") {
      const isJoining = changed.some(
        (field) => after?.[field] === STRANGER.userId && !(sample.isGenuine && before?.[field]),
      );
      const isRequired = (field: string) =>
        !this.#fields[field]?.optional && this.#fields[field]?.defaultValue === undefined;
      const wasWritten = (field: string) => sample.marks.has(field) && (sample.isGenuine || isRequired(field));
      if (isJoining) return changed.filter((field) => wasWritten(field) && !isNeutral(this.#meanings.get(field)));
      // A post counts the comments that others add.
      const isTally = (field: string) => typeof after?.[field] === "number" && isNeutral(this.#meanings.get(field));
      return changed.filter((field) => !(addsRow && isTally(field)));
    }
    // An order lowers the stock and a booking takes a slot. That is the app at work, and no edit by the stranger.
    if (isClaim && !isAboutPeople(this.#name)) return [];
    const given = new Set(leavesOf(args));

    return changed.filter((field) => {
      const value = after?.[field];
      if (typeof value !== "number") return !addsRow || marksIn(value).some((mark) => given.has(mark));
      // A counter that starts at nothing also comes to hold what it was given.
      return given.has(value) && sample.marks.has(field) && !addsRow;
    });
  }
}

const leavesOf = (value: unknown): unknown[] =>
  typeof value === "object" && value !== null ? Object.values(value).flatMap(leavesOf) : [value];
