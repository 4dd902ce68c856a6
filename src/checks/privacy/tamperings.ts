import type { Handler } from "./outline.ts";
import type { Sample, Samples } from "./samples.ts";
import type { KnownTable } from "./tables.ts";
import type { Trial } from "./trials.ts";

/** What one handler lets a stranger do to rows that are not theirs. */
export interface Tampering extends Pick<Handler, "kind" | "place" | "reason"> {
  handler: string;
  table: string;
  keeper: "user" | "owner";
  fields: string[];
  deletes: boolean;
  /** It refunds the payment, or cancels the subscription, that such a row names. */
  reverses?: true;
}

export class Tamperings {
  readonly #tables: Map<string, KnownTable>;
  readonly #samples: Samples;
  readonly #found = new Map<string, Tampering>();

  constructor(tables: Map<string, KnownTable>, samples: Samples) {
    this.#tables = tables;
    this.#samples = samples;
  }

  get all(): Tampering[] {
    return [...this.#found.values()];
  }

  /** `key` is a handler's kind and name, and a table. */
  has(key: string): boolean {
    return this.#found.has(key);
  }

  /** Of a stranger's call. */
  note(handler: Handler, trial: Trial): void {
    for (const change of trial.changes) {
      const sample = this.#samples.all.find(({ row }) => row.id === change.id);
      if (!sample) continue;
      const fields = (change.after && this.#tables.get(change.table)?.harmedBy(change, sample, trial)) || [];
      if (!change.after || fields.length > 0) this.#add(handler, sample, { fields, deletes: !change.after });
    }
    // No stranger knows a payment's own id, though the check may have tried it as an argument.
    for (const id of trial.reversed.filter((id) => id !== "" && !JSON.stringify(trial.args).includes(id))) {
      const sample = this.#samples.all.find(({ row }) => Object.values(row).includes(id));
      if (sample) this.#add(handler, sample, { fields: [], deletes: false, reverses: true });
    }
  }

  #add(
    { kind, name, place, reason }: Handler,
    sample: Sample,
    deed: Pick<Tampering, "fields" | "deletes" | "reverses">,
  ): void {
    const { table } = sample;
    const keeper = this.#tables.get(table)?.keeperOf(sample);
    if (!keeper) return;
    const key = `${kind} ${name} ${table}`;
    const earlier = this.#found.get(key);
    const fields = [...new Set([...(earlier?.fields ?? []), ...deed.fields])];
    const deletes = earlier?.deletes || deed.deletes;
    this.#found.set(key, { ...earlier, kind, handler: name, place, reason, table, keeper, ...deed, fields, deletes });
  }
}
