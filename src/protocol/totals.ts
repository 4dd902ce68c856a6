// What `count`, `sum` and `groups` add up. The host does so for a whole range, and the guest after a `filter`.

const MAX_GROUPS = 10_000;
/** Of all their keys. */
const MAX_KEY_CHARACTERS = 1_000_000;

export type GroupKey = string | number | boolean | null;

export interface Group {
  key: GroupKey;
  count: number;
  sum: number;
}

export interface TotalsAsked {
  by?: string;
  sum?: string;
}

const byKey = ({ key: a }: Group, { key: b }: Group) => (a === null ? -1 : b === null ? 1 : a < b ? -1 : 1);

export class Totals {
  /** `lost` is what rounding took from `sum`, so that the order of the rows hardly matters (Neumaier's method). */
  readonly #groups = new Map<GroupKey, Group & { lost: number }>();
  readonly #asked: TotalsAsked;
  readonly #refuse: (message: string) => Error;
  #characters = 0;

  constructor(asked: TotalsAsked, refuse: (message: string) => Error) {
    this.#asked = asked;
    this.#refuse = refuse;
  }

  add({ key, count, sum }: Group): void {
    const group = this.#groups.get(key) ?? this.#open(key);
    const total = group.sum + sum;
    group.lost += Math.abs(group.sum) >= Math.abs(sum) ? group.sum - total + sum : sum - total + group.sum;
    group.sum = total;
    group.count += count;
  }

  addRow(row: Record<string, unknown>): void {
    const fieldOf = (name: string | undefined) => (name !== undefined && Object.hasOwn(row, name) ? row[name] : null);
    this.add({ key: fieldOf(this.#asked.by) as GroupKey, count: 1, sum: Number(fieldOf(this.#asked.sum)) });
  }

  /** In the order of their keys, with `null` first. */
  groups(): Group[] {
    const groups = [...this.#groups.values()].map(({ key, count, sum, lost }) => ({ key, count, sum: sum + lost }));
    if (groups.some(({ sum }) => !Number.isFinite(sum)))
      throw this.#refuse(`The sum of ${this.#asked.sum} is too large for a number`);
    return groups.sort(byKey);
  }

  #open(key: GroupKey) {
    this.#characters += String(key).length;
    if (this.#groups.size === MAX_GROUPS || this.#characters > MAX_KEY_CHARACTERS) {
      throw this.#refuse(
        `groups() gives at most ${MAX_GROUPS} groups, with ${MAX_KEY_CHARACTERS} characters in their keys, and ${this.#asked.by} has more. Narrow the range, or group by a field with fewer values, such as a week`,
      );
    }
    const group = { key, count: 0, sum: 0, lost: 0 };
    this.#groups.set(key, group);
    return group;
  }
}
