import IntervalTree, { Interval } from "@flatten-js/interval-tree";
import type { Row } from "../protocol/database.ts";
import { type Change, charactersOf, isCut, nameOf, nameOfRow, type Read } from "./changes.ts";
import { hasValues, type Sought, scoreOf, type Weights, weightsIn } from "./search/words.ts";
import { keyOf } from "./table.ts";

/** A commit of more rows than a handler may write counts as touching all of its tables, since keys take time. */
const MAX_COMPARED_ROWS = 5000;

/** Past either, a commit counts as touching every search of the table. The first is its bytes times the searches. */
const MAX_COMPARED_BYTES = 10_000_000;
const MAX_SEARCHED_BYTES = 200_000;

/** Past this, a reader of many things counts as reading their tables. It then reruns more often, and misses nothing. */
const MAX_BYTES = 12_000_000;
const FEW_BYTES = 2000;
const LINK_BYTES = 50;
const bytesOfCell = (name: string) => 400 + 2 * name.length;

const bytesOfRow = (row: Row | undefined) =>
  Object.values(row ?? {}).reduce<number>((sum, value) => sum + 40 + charactersOf(value), 50);

/** What one commit changed. Each key is computed once, and only for an index that somebody has read. */
export class Commit {
  readonly size: number;
  readonly byTable: Map<string, Change[]>;
  readonly #keys = new Map<string, Set<string>>();
  readonly #weights = new Map<string, [Row, Weights][]>();
  #bytes: number | undefined;

  constructor(changes: readonly Change[]) {
    this.size = changes.length;
    this.byTable = Map.groupBy(changes, ({ table }) => table);
  }

  /** About what keeping it costs. */
  get bytes(): number {
    this.#bytes ??= [...this.byTable.values()]
      .flat()
      .reduce((sum, { before, after }) => sum + bytesOfRow(before) + bytesOfRow(after), 0);
    return this.#bytes;
  }

  /** Whether any of its rows matched this search, or does now. */
  matches(table: string, fields: string[], sought: Sought): boolean {
    const name = JSON.stringify([table, fields]);
    const weighed =
      this.#weights.get(name) ??
      (this.byTable.get(table) ?? [])
        .flatMap(({ before, after }) => [before ?? [], after ?? []].flat())
        .map((row): [Row, Weights] => [row, weightsIn(row, fields)]);
    this.#weights.set(name, weighed);
    return weighed.some(([row, weights]) => isCut(row) || (hasValues(row, sought) && scoreOf(weights, sought.words)));
  }

  /** The keys that its rows had and have, in hex. */
  keysOf(table: string, fields: string[]): Set<string> {
    const name = JSON.stringify([table, fields]);
    let keys = this.#keys.get(name);
    if (keys) return keys;
    keys = new Set();
    for (const { before, after } of this.byTable.get(table) ?? [])
      for (const row of [before, after]) if (row) keys.add(keyOf({ fields }, row).toString("hex"));
    this.#keys.set(name, keys);
    return keys;
  }
}

/** One read, and all who made it. */
interface Cell<Reader> {
  name: string;
  read: Read;
  readers: Set<Reader>;
}

interface TableReads<Reader> {
  cells: Set<Cell<Reader>>;
  searches: Set<Cell<Reader>>;
  /** By the fields of each index. */
  ranges: Map<string, { fields: string[]; tree: IntervalTree<Cell<Reader>> }>;
}

/** The whole tables of these reads. */
export const widened = (names: readonly string[]): string[] => [
  ...new Set(names.map((name) => nameOf((JSON.parse(name) as Read)[0]))),
];

/** Finds the readers whom a commit touches, at a cost that does not grow with the others. */
export class ReadIndex<Reader> {
  readonly #cells = new Map<string, Cell<Reader>>();
  readonly #tables = new Map<string, TableReads<Reader>>();
  readonly #byReader = new Map<Reader, Cell<Reader>[]>();
  readonly #maxBytes: number;
  #bytes = 0;

  constructor(maxBytes = MAX_BYTES) {
    this.#maxBytes = maxBytes;
  }

  /** About what it holds. */
  get bytes(): number {
    return this.#bytes;
  }

  namesOf(reader: Reader): string[] | undefined {
    return this.#byReader.get(reader)?.map(({ name }) => name);
  }

  /** In place of what it had read. No name may come twice. */
  set(reader: Reader, names: readonly string[]): void {
    this.delete(reader);
    const bytes = names.reduce((sum, name) => sum + LINK_BYTES + (this.#cells.has(name) ? 0 : bytesOfCell(name)), 0);
    const fits = bytes <= FEW_BYTES || this.#bytes + bytes <= this.#maxBytes;
    const cells = (fits ? names : widened(names)).map((name) => this.#cells.get(name) ?? this.#addCell(name));
    for (const { readers } of cells) readers.add(reader);
    this.#bytes += cells.length * LINK_BYTES;
    this.#byReader.set(reader, cells);
  }

  delete(reader: Reader): void {
    for (const cell of this.#byReader.get(reader) ?? []) {
      cell.readers.delete(reader);
      this.#bytes -= LINK_BYTES;
      if (cell.readers.size === 0) this.#deleteCell(cell);
    }
    this.#byReader.delete(reader);
  }

  /** Gives the readers that the commit touches, and deletes each as it is found, so that no later row finds it again. */
  take(commit: Commit): Reader[] {
    const taken: Reader[] = [];
    const takeFrom = (cell: Cell<Reader> | undefined) => {
      for (const reader of cell?.readers ?? []) {
        taken.push(reader);
        this.delete(reader);
      }
    };
    for (const [table, changes] of commit.byTable) {
      const reads = this.#tables.get(table);
      if (!reads) continue;
      if (commit.size > MAX_COMPARED_ROWS) {
        for (const cell of reads.cells) takeFrom(cell);
        continue;
      }
      takeFrom(this.#cells.get(nameOf(table)));
      for (const { id } of changes) takeFrom(this.#cells.get(nameOfRow(table, id)));
      const { size } = reads.searches;
      const isTooMuch = size > 0 && commit.bytes > Math.min(MAX_SEARCHED_BYTES, MAX_COMPARED_BYTES / size);
      for (const cell of reads.searches)
        if (isTooMuch || (cell.read.length === 3 && commit.matches(...cell.read))) takeFrom(cell);
      for (const { fields, tree } of reads.ranges.values()) {
        for (const key of commit.keysOf(table, fields)) {
          if (tree.isEmpty()) break;
          // The tree's intervals include both of their ends.
          for (const cell of tree.search(new Interval(key, key))) if (cell.read[3] !== key) takeFrom(cell);
        }
      }
    }
    return taken;
  }

  #addCell(name: string): Cell<Reader> {
    const read: Read = JSON.parse(name);
    const cell = { name, read, readers: new Set<Reader>() };
    const reads: TableReads<Reader> = this.#tables.get(read[0]) ?? {
      cells: new Set(),
      searches: new Set(),
      ranges: new Map(),
    };
    this.#tables.set(read[0], reads);
    this.#cells.set(name, cell);
    this.#bytes += bytesOfCell(name);
    reads.cells.add(cell);
    if (read.length === 3) reads.searches.add(cell);
    if (read.length === 4) {
      const [, fields, from, to] = read;
      const ranges = reads.ranges.get(fields.join()) ?? { fields, tree: new IntervalTree<Cell<Reader>>() };
      reads.ranges.set(fields.join(), ranges);
      ranges.tree.insert(new Interval(from, to), cell);
    }
    return cell;
  }

  #deleteCell(cell: Cell<Reader>): void {
    const { name, read } = cell;
    const reads = this.#tables.get(read[0]);
    this.#cells.delete(name);
    this.#bytes -= bytesOfCell(name);
    reads?.cells.delete(cell);
    reads?.searches.delete(cell);
    if (reads?.cells.size === 0) this.#tables.delete(read[0]);
    if (read.length !== 4) return;
    const [, fields, from, to] = read;
    const tree = reads?.ranges.get(fields.join())?.tree;
    tree?.remove(new Interval(from, to), cell);
    if (tree?.isEmpty()) reads?.ranges.delete(fields.join());
  }
}

/** Whether any of these commits touches any of these reads. */
export function touches(commits: readonly Commit[], names: readonly string[]): boolean {
  if (commits.length === 0) return false;
  const index = new ReadIndex<null>();
  index.set(null, names);
  return commits.some((commit) => index.take(commit).length > 0);
}
