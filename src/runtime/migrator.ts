import { OWED, owedBy, withOwed } from "../database/owed.ts";
import type { Store } from "../database/store.ts";
import type { StoredFields, StoredRow, Table } from "../database/table.ts";
import { Pace } from "../lib/pace.ts";
import { clip } from "../lib/words.ts";
import { MODULE_PREFIX } from "../protocol/capsule.ts";
import type { Diagnostic } from "../protocol/diagnostics.ts";
import { ApiError, isApiError, parseInput } from "../protocol/errors.ts";
import { FieldValue, Name } from "../protocol/field-types.ts";
import { isSameValue } from "../protocol/field-values.ts";
import { type MigrationCall, MigrationReply } from "../protocol/migrations.ts";
import { METADATA_FIELDS } from "../protocol/schema.ts";
import { GuestError } from "../sandbox/errors.ts";
import { withGuest } from "../sandbox/pool.ts";
import { loaderFor } from "./chunks.ts";
import { locate, withPackage, withPlace } from "./modules.ts";
import type { CapsuleCode } from "./server-code.ts";

const ROWS_PER_CALL = 100;
const MS_PER_ROW = 0.03;
const BUDGET = {
  timeoutMs: 5000,
  computeSeconds: 2,
  allowedHosts: [],
  fetchRefusal: "A migration cannot fetch: it makes a row's new fields from its old ones alone. Fetch in a job",
};

/** A migration that has yet to run on some rows. */
export interface Step {
  name: string;
  table: string;
  /** Only the rows that owe a migration of this name need it. */
  owedAs?: string;
  /** It is part of the app's past, and may set a field that the schema has dropped since. */
  isReplay: boolean;
}

export interface Subject {
  row: StoredRow;
  /** What its app read in the fields for which it stores nothing. */
  defaults: StoredFields;
  /** What errors call it, in place of its id. */
  label?: string;
  /** The steps that it has had already. */
  had?: string[];
}

/** What one step did to one row. */
export interface Effect {
  step: Step;
  /** The row as the step saw it. */
  old: StoredFields;
  /** The row as it was stored then. */
  stored: StoredRow;
  read: string[];
  /** Only what differs from that. */
  patch: Record<string, unknown>;
}

export interface Migrated extends Subject {
  effects: Effect[];
}

export class MigrationError extends ApiError {
  readonly diagnostic: Diagnostic;

  constructor(message: string, diagnostic: Diagnostic) {
    super("refused", message);
    this.diagnostic = diagnostic;
  }
}

/** Also of one that has crossed from another object. */
export const isMigrationError = (error: unknown): error is MigrationError => isApiError(error) && "diagnostic" in error;

/** A stored row of a table, as a migration is given it. Without a table, the schema had dropped it. */
export function subjectOf(table: Table | undefined, row: StoredRow): Subject {
  const shown = Object.entries(table?.present(row) ?? {});
  return { row, defaults: Object.fromEntries(shown.filter(([name]) => (row[name] ?? null) === null)) };
}

const viewOf = ({ row, defaults }: Subject): StoredFields => ({
  ...defaults,
  ...Object.fromEntries(Object.entries(row).filter(([name, value]) => value !== null && name !== OWED)),
});

/** Runs a server's migrations on batches of rows, and holds what they give to its schema. It stores nothing. */
export class Migrator {
  readonly #code: CapsuleCode;
  readonly #store: Store;
  readonly #steps: Map<string, Step[]>;
  readonly #declaredAt = new Map<Step, string>();
  readonly #pace = new Pace();
  #rowsPerCall = ROWS_PER_CALL;

  /** `store` has the server's schema. */
  constructor(code: CapsuleCode, store: Store, steps: Step[]) {
    this.#code = code;
    this.#store = store;
    this.#steps = Map.groupBy(steps, ({ table }) => table);
  }

  changes(table: string): boolean {
    return this.#steps.has(table);
  }

  /** Gives the rows in the same order. Their old fields stay stored. */
  async migrate(table: string, subjects: Subject[]): Promise<Migrated[]> {
    const all = subjects.map((subject): Migrated => ({ ...subject, effects: [] }));
    const steps = this.#steps.get(table) ?? [];
    for (const step of steps) {
      const { name, owedAs } = step;
      const due = all.filter(({ row, had }) => (!owedAs || owedBy(row).includes(owedAs)) && !had?.includes(name));
      for (const subject of due) {
        const others = owedBy(subject.row).filter((owed) => owed !== (owedAs ?? name));
        subject.row = withOwed(subject.row, others);
      }
      while (due.length > 0) due.splice(0, await this.#runSome(step, due));
    }
    for (const migrated of all) this.#check(migrated, steps.at(-1));
    return all;
  }

  /** Gives how many rows it has done. */
  async #runSome(step: Step, due: Migrated[]): Promise<number> {
    const some = due.slice(0, this.#rowsPerCall).map((subject) => ({ subject, old: viewOf(subject) }));
    const rows = some.map(({ old }) => old);
    const reply = await this.#call(step, rows).catch((error) => {
      if (error instanceof GuestError) return error;
      throw error;
    });
    if (reply instanceof GuestError) {
      if (due[0] && some.length === 1) throw this.#failure(step, due[0], reply.message, reply.guestStack);
      // A limit is one row's, and the batch may only have been too large. Smaller ones also find the row to blame.
      this.#rowsPerCall = Math.ceil(some.length / 10);
      return 0;
    }
    this.#declaredAt.set(step, reply.declaredAt);
    for (const [index, { subject, old }] of some.entries()) {
      const result = reply.results[index];
      if (!result) {
        const { message = "It gave no result", stack = "", read = [] } = reply.failure ?? {};
        const absent = read.filter((name) => old[name] === undefined);
        const hint = absent.length > 0 ? `. This row has no ${absent.slice(0, 5).join(" or ")}` : "";
        throw this.#failure(step, subject, clip(message, 1000) + hint, stack);
      }
      const stored = subject.row;
      const changed = Object.entries(result.patch).filter(([name, value]) => !isSameValue(value, stored[name]));
      const patch = Object.fromEntries(changed);
      subject.effects.push({ step, old, stored, read: result.read, patch });
      // Values between two steps need fit no schema. `#check` has the last word.
      subject.row = { ...stored, ...(patch as StoredFields) };
      subject.defaults = Object.fromEntries(Object.entries(subject.defaults).filter(([name]) => !(name in patch)));
    }
    await this.#pace.spend(some.length * MS_PER_ROW);
    return some.length;
  }

  async #call({ name }: Step, rows: object[]): Promise<MigrationReply> {
    const { owner, server, readContent, onLog } = this.#code;
    const argument: MigrationCall = { entry: server.entry, name, rows };
    const share = `${owner}/migrations`;
    const reply = await withGuest(
      `${share}/${server.hash}`,
      async (guest) =>
        guest.call({
          ...BUDGET,
          module: "lakebed/internal/migrate",
          name: "migrate",
          argument,
          load: await loaderFor(guest, server, readContent),
          host: {},
          onLog,
        }),
      share,
    );
    return parseInput(MigrationReply, reply);
  }

  /** Each field that was set is checked once, as the last step to set it has left it. */
  #check(migrated: Migrated, lastStep: Step | undefined): void {
    const writers = new Map(migrated.effects.flatMap((effect) => Object.keys(effect.patch).map((at) => [at, effect])));
    let blamed: Step | undefined;
    try {
      for (const [name, { step, old, patch }] of writers) {
        blamed = step;
        const table = this.#store.table(step.table);
        const value = patch[name];
        const isKept = name in old && (value === null || isSameValue(value, old[name]));
        const mayBeHidden = step.isReplay || step !== lastStep || isKept;
        if (table.field(name) || METADATA_FIELDS.includes(name) || !mayBeHidden)
          Object.assign(migrated.row, table.checkPatch({ [name]: value }));
        else if (!Name.safeParse(name).success || !FieldValue.nullable().safeParse(value).success)
          throw new ApiError("bad_request", `No field could hold what it gave "${clip(name, 100)}"`);
      }
      if (blamed) this.#store.checkRow(this.#store.table(blamed.table), migrated.row);
    } catch (error) {
      throw blamed && isApiError(error) ? this.#failure(blamed, migrated, error.message, "") : error;
    }
  }

  #failure(step: Step, subject: Subject & Partial<Migrated>, cause: string, stack: string): MigrationError {
    const { server } = this.#code;
    const { label = `the row ${(subject.effects?.[0]?.stored ?? subject.row).id}` } = subject;
    const message = `The migration ${step.name} failed on ${label} of ${step.table}: ${cause}`;
    const stacks = `${stack}\n${this.#declaredAt.get(step) ?? ""}`;
    const position = locate(stacks, server) ?? { path: server.entry.slice(MODULE_PREFIX.length), line: 1, column: 1 };
    const diagnostic: Diagnostic = { ...position, severity: "error", message: withPackage(message, stack, server) };
    return new MigrationError(withPlace(message, stacks, server), diagnostic);
  }
}
