import type { Change } from "../database/changes.ts";
import { clip } from "../lib/words.ts";
import { APP_OWNER, type Identity } from "../protocol/app.ts";
import { typeOfField } from "../protocol/field-types.ts";
import { type BelievedAddress, findBelievedAddress } from "./privacy/addresses.ts";
import { guessesFor } from "./privacy/guesses.ts";
import type { Handler, HandlerKind } from "./privacy/outline.ts";
import { isSensitive, meaningOf, saysPublished } from "./privacy/personal.ts";
import { findRelay, type Relay } from "./privacy/relays.ts";
import { AUTHOR, marksIn, membersOf, type Sample, Samples, STRANGER, sampleOf, withRoles } from "./privacy/samples.ts";
import { KnownTable } from "./privacy/tables.ts";
import { type Tampering, Tamperings } from "./privacy/tamperings.ts";
import { type Trial, Trials } from "./privacy/trials.ts";
import type { Scratch } from "./scratch.ts";

const STRANGERS = { "another user": STRANGER, "a caller with no session": null };
/** In their id, name or email. */
const NAMES_STRANGER = /privacy.stranger/i;
const MAX_SCANS = 5;
const MAX_KEPT_ROWS = 10;

interface Finding extends Pick<Handler, "kind" | "place" | "reason"> {
  table: string;
  fields: string[];
}

/** What one handler gives away of one table. */
export interface Exposure extends Finding {
  /** The handler's name, of whatever kind it is. */
  query: string;
  /** A field of the table names a user, so its rows are someone's. */
  owned: boolean;
  /** Who could read them. */
  readers: string[];
  /** Those of `fields` that are personal. */
  personal: string[];
  /** `personal` must be mended or excused. `visitors` is what they wrote, and does not look personal. */
  concern: "personal" | "visitors" | "none";
}

interface Untried {
  kind: HandlerKind;
  name: string;
  why: string;
  /** It was refused or stopped, and uses a table that holds personal data. */
  matters: boolean;
}

export interface PrivacyFindings {
  exposures: Exposure[];
  tamperings: Tampering[];
  believedAddresses: BelievedAddress[];
  relays: Relay[];
  /** The handlers that let their caller set a price, and ask for no role. */
  callersPrices?: Pick<Handler, "kind" | "name" | "reason">[];
  filled: string[];
  unfilled: { table: string; why: string }[];
  /** Each as its kind and name. A handler that uses no table is in neither list. */
  tried: string[];
  untried: Untried[];
}

function* objectsIn(value: unknown): Generator<object> {
  if (typeof value !== "object" || value === null) return;
  yield value;
  for (const member of Object.values(value)) yield* objectsIn(member);
}

/** The fields of a sample row that a result shows, whether in the row itself or under other names. */
function shownFields({ row, marks }: Sample, shown: Set<string>, objects: object[]): string[] {
  const { id, createdAt: _created, updatedAt: _updated, ...values } = row;
  const copies = objects.filter((object) => Reflect.get(object, "id") === id);
  const fields = Object.entries(values).flatMap(([name, value]) => {
    const paths = new Set(membersOf(name, value).map(([path]) => path));
    if (paths.size > 0) return [...paths].filter((path) => shown.has(marks.get(path) ?? ""));
    const isCopied = value !== "" && copies.some((copy) => Reflect.get(copy, name) === value);
    return shown.has(marks.get(name) ?? "") || isCopied ? name : [];
  });
  // A total or an average of one row is that row's own number.
  const mayBeTotal = (name: string) => typeof row[name] === "number" && !isSensitive(meaningOf(name));
  return copies.length === 0 && fields.every(mayBeTotal) ? [] : fields;
}

const isEmpty = (result: unknown) => /^(?:null|\[\]|\{"page":\[\].*)$/.test(JSON.stringify(result ?? null));
const union = <Item>(earlier: Item[] = [], more: Item[]) => [...new Set([...earlier, ...more])];

/** One pass over a capsule on empty scratch data. */
class PrivacyCheck {
  readonly #handlers: Handler[];
  readonly #senders: Handler[];
  readonly #trials: Trials;
  readonly #samples: Samples;
  readonly #tables: Map<string, KnownTable>;
  readonly #exposures = new Map<string, Exposure>();
  readonly #tamperings: Tamperings;
  /** The handlers that have done something for someone, which shows that the arguments were good. */
  readonly #worked = new Set<Handler>();
  readonly #accepted = new Set<Handler>();
  /** Those in which a stranger got as far as a `fetch`. */
  readonly #blocked = new Set<Handler>();
  readonly #refusals = new Map<Handler, string>();

  constructor(scratch: Scratch, handlers: Handler[]) {
    this.#senders = handlers.filter(({ sendsMail, name }) => sendsMail && name !== "seed");
    this.#handlers = handlers.filter(({ tables }) => tables.length > 0);
    this.#trials = new Trials(scratch);
    this.#samples = new Samples(this.#trials.capsule);
    const specs = Object.entries(scratch.capsule.manifest.schema);
    this.#tables = new Map(specs.map(([name, spec]) => [name, new KnownTable(name, spec)]));
    this.#tamperings = new Tamperings(this.#tables, this.#samples);
  }

  async run(): Promise<PrivacyFindings> {
    await this.#samples.plant();
    await this.#plantSoughtValues();
    const writers = this.#handlers.filter((handler) => this.#writes(handler));
    for (const handler of writers) if (handler.name !== "seed") await this.#writeAsAuthor(handler);
    this.#inferWriters();
    for (const handler of this.#handlers) {
      const strangers = Object.entries(STRANGERS).slice(0, handler.kind === "mutation" ? 1 : undefined);
      for (const [reader, who] of strangers)
        await this.#search(handler, who, (trial) => {
          this.#tamperings.note(handler, trial);
          this.#noteExposures(handler, reader, trial);
          return false;
        });
    }
    for (const handler of this.#handlers)
      for (const who of [AUTHOR, APP_OWNER, ...(handler.checksRole ? [withRoles(handler.literals)] : [])])
        if (!this.#worked.has(handler)) await this.#search(handler, who, () => this.#worked.has(handler));
    const believedAddresses: BelievedAddress[] = [];
    for (const handler of this.#trials.capsule.manifest.auth?.email ? this.#handlers : []) {
      const found = handler.readsAddress && (await findBelievedAddress(handler, this.#trials, this.#samples));
      if (found) believedAddresses.push(found);
    }
    const relays: Relay[] = [];
    for (const handler of this.#senders) {
      const found = await findRelay(handler, this.#trials, this.#samples);
      if (found) relays.push(found);
    }
    return { ...this.#findings(), believedAddresses, relays };
  }

  #writes({ kind, name, transacts }: Handler): boolean {
    if (kind === "action") return transacts && this.#trials.capsule.code.server.dialect === "capsule";
    return kind === "mutation" || (kind === "endpoint" && !this.#trials.capsule.manifest.endpoints[name]?.readOnly);
  }

  #search(handler: Handler, who: Identity | null, see: (trial: Trial) => boolean): Promise<void> {
    const guesses = guessesFor(handler, this.#trials.capsule.manifest.schema, this.#samples, who === AUTHOR);
    return this.#trials.search(handler, who, guesses, (trial) => {
      const { refusal, changes, result, isBlocked } = trial;
      const isStranger = who === STRANGER || who === null;
      if (isBlocked && isStranger) this.#blocked.add(handler);
      if (refusal !== undefined) this.#refusals.set(handler, refusal);
      else this.#accepted.add(handler);
      const didSomething =
        guesses.blanks.length === 0 || changes.length + trial.reversed.length > 0 || !isEmpty(result);
      if (isBlocked || (refusal === undefined && didSomething)) this.#worked.add(handler);
      return see(trial);
    });
  }

  /** A query may ask for a value, such as `status` "open", in its code or in an index. This gives some rows that value. */
  async #plantSoughtValues(): Promise<void> {
    const { capsule } = this.#trials;
    const { schema, queries } = capsule.manifest;
    for (const { tables, compared, members } of this.#handlers)
      for (const table of tables) {
        const kindOf = (field: string) => schema[table]?.fields[field]?.kind;
        for (const [field, value] of compared)
          if (kindOf(field) === "string" || kindOf(field) === "oneOf")
            await this.#samples.plantWith(table, { [field]: value });
        for (const [field, value] of members)
          if (kindOf(field) === "list") await this.#samples.plantWith(table, { [field]: [value] });
      }

    for (const { name } of this.#handlers.filter(({ kind, name }) => kind === "query" && !queries[name]?.parameters)) {
      const observed = await capsule.observe(name, [], STRANGER);
      if ("error" in observed && Reflect.get(Object(observed.error), "fault") !== "threw") return;
      for (const { table, range } of observed.reads.scans.slice(0, MAX_SCANS)) {
        const sought = range.filter(({ op }) => op === "eq").map(({ field = "", value }) => [field, value] as const);
        const areConstants = sought.every(([name, value]) => {
          const field = schema[table]?.fields[name];
          return field && !typeOfField(field).refersTo && !NAMES_STRANGER.test(String(value));
        });
        if (sought.length > 0 && areConstants) await this.#samples.plantWith(table, Object.fromEntries(sought));
      }
    }
  }

  /** No call shows who writes to a table that has no mutation, or to the cards of a board that only its admins fill. */
  #inferWriters(): void {
    for (const name of this.#samples.parentsFirst()) {
      const table = this.#tables.get(name);
      const fields = Object.values(this.#trials.capsule.manifest.schema[name]?.fields ?? {});
      const hasNoWriter = !this.#handlers.some(({ inserts }) => inserts.includes(name));
      const isPartOfTheirs = fields.some(
        ({ refTable = "", optional }) => !optional && this.#tables.get(refTable)?.isFromVisitors,
      );
      if (table && (isPartOfTheirs || (hasNoWriter && table.isOwned))) table.isFromVisitors = true;
    }
  }

  /** The first call that adds a row or claims one. */
  async #firstWrite(handler: Handler, who: Identity): Promise<Trial | undefined> {
    const isKept = (change: Change) => !change.before || this.#tables.get(change.table)?.isClaim(change, who.userId);
    let found: Trial | undefined;
    await this.#search(handler, who, (trial) => {
      const changes = trial.changes.filter((change) => change.after && isKept(change));
      if (changes.length > 0) found = { ...trial, changes };
      return found !== undefined;
    });
    return found;
  }

  /** Learns which tables visitors write to, and keeps what the app itself writes for one of them. */
  async #writeAsAuthor(handler: Handler): Promise<void> {
    const written = await this.#firstWrite(handler, AUTHOR);
    const { inserts, checksRole, knowsSomeone } = handler;
    // The author has a row in every table, which may make them an admin, and may make the app refuse a second one.
    const byStranger = !written || checksRole ? await this.#firstWrite(handler, STRANGER) : undefined;
    const proof = byStranger ?? (checksRole ? undefined : written);
    const mayBeOpen = !proof && inserts.length > 0 && !checksRole && !knowsSomeone;
    const isOpen = this.#blocked.has(handler) || (mayBeOpen && !(await this.#firstWrite(handler, APP_OWNER)));
    const assumed = isOpen ? inserts : [];
    for (const [name, table] of this.#tables) {
      const changes = proof?.changes.filter((change) => change.table === name) ?? [];
      if (assumed.includes(name) || changes.some(({ before }) => !before)) table.isFromVisitors = true;
      for (const change of changes) if (change.before) table.noteClaim(change);
    }
    if (!written || !proof) return;

    const planted = new Set(this.#samples.all.flatMap(({ marks }) => [...marks.values()]));
    const kept = written.changes
      .filter(({ table, before }) => !before || !this.#tables.get(table)?.isFromVisitors)
      .slice(0, MAX_KEPT_ROWS);
    await this.#trials.write(kept);
    for (const { table, id, before, after } of kept) {
      if (!after) continue;
      this.#tables.get(table)?.learnFrom(after);
      const sample = { ...sampleOf(table, after, (mark) => !planted.has(mark)), isGenuine: true };
      const index = before ? this.#samples.all.findIndex(({ row }) => row.id === id) : -1;
      if (index < 0) this.#samples.all.push(sample);
      else this.#samples.all[index] = sample;
    }
  }

  #noteExposures(handler: Handler, reader: string, { args, result }: Trial): void {
    const { kind, name, place, reason } = handler;
    const shown = new Set(marksIn(result)).difference(new Set(marksIn(args)));
    const objects = [...objectsIn(result)];
    for (const sample of this.#samples.all) {
      const { table, row, isGenuine } = sample;
      const known = this.#tables.get(table);
      // One call may write the same value to a private table and to a public one.
      const fields = isGenuine && !handler.tables.includes(table) ? [] : shownFields(sample, shown, objects);
      if (!known || fields.length === 0) continue;
      const key = `${kind} ${name} ${table}`;
      const earlier = this.#exposures.get(key);
      const isPublished = Object.entries(row).some(([field, value]) => saysPublished(field, value));
      const personal = union(earlier?.personal, known.personalAmong(fields, isPublished));
      const all = union(earlier?.fields, fields);
      const readers = union(earlier?.readers, [reader]);
      const isOfNote = earlier?.concern === "visitors" || (!isPublished && known.isOfNote(fields));
      const concern = personal.length > 0 ? "personal" : isOfNote ? "visitors" : "none";
      const owned = known.isOwned;
      this.#exposures.set(key, {
        kind,
        query: name,
        place,
        reason,
        table,
        owned,
        fields: all,
        readers,
        personal,
        concern,
      });
    }
  }

  #untried(handler: Handler): Untried | undefined {
    const { kind, name, tables } = handler;
    const matters = tables.some((table) => this.#tables.get(table)?.holdsPersonalData);
    const cutShort = this.#blocked.has(handler) ? "it calls another host" : this.#trials.cutShort.get(handler);
    if (cutShort) return { kind, name, why: cutShort, matters };
    if (this.#worked.has(handler)) return undefined;
    if (this.#accepted.has(handler))
      return { kind, name, why: "no guessed arguments made it find a row", matters: false };
    return { kind, name, why: `it refused every call: ${clip(this.#refusals.get(handler) ?? "", 100)}`, matters };
  }

  #findings(): Omit<PrivacyFindings, "believedAddresses" | "relays"> {
    const names = [...this.#tables.keys()];
    const filled = names.filter((table) => this.#samples.of(table).length > 0);
    const whyEmpty = (table: string) => ({ table, why: this.#samples.refusals.get(table) ?? "" });
    return {
      // A mutation that gives back the row that it changed has one fault, not two.
      exposures: [...this.#exposures].flatMap(([key, exposure]) => (this.#tamperings.has(key) ? [] : exposure)),
      tamperings: this.#tamperings.all,
      filled,
      unfilled: names.filter((table) => !filled.includes(table)).map(whyEmpty),
      tried: this.#handlers.flatMap((handler) => (this.#untried(handler) ? [] : `${handler.kind} ${handler.name}`)),
      untried: this.#handlers.flatMap((handler) => this.#untried(handler) ?? []),
    };
  }
}

/** Writes rows as one user into an empty scratch capsule, then sees what strangers can read, change and delete. */
export const tryAsStrangers = (scratch: Scratch, handlers: Handler[]): Promise<PrivacyFindings> =>
  new PrivacyCheck(scratch, handlers).run();
