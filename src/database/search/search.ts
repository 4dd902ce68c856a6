import type { Row } from "../../protocol/database.ts";
import { ApiError } from "../../protocol/errors.ts";
import type { SqlExecutor } from "../../storage/sql.ts";
import { encodeKey, type KeyRange } from "../keys.ts";
import { type Bind, IS_LARGE, jsonOfField, statement } from "../row-sql.ts";
import { type Selection, SLICE_ROWS, type Slice } from "../selection.ts";
import type { Index, Table } from "../table.ts";
import type { View } from "../view.ts";
import { bornAt } from "./postings.ts";
import { completionOf, hasValues, type Sought, scoreOf, soughtIn, WHOLE_WORD, weightsIn } from "./words.ts";

const MAX_EQUAL_FIELDS = 8;
const NUM_BYTES = 6;
const LAST_CHARACTER = "\u{10ffff}";
const EVERY_PLACE: KeyRange = { from: Buffer.of(), to: Buffer.of(0xff) };
/** For each entry of a slice. */
const MS_PER = { word: 7e-4, field: 3e-3 };
/** A guess, where the entries have not been counted and fill no slice. */
const FEW_ROWS = SLICE_ROWS / 4;

/** Higher is better, in this order. */
export type Rank = [score: number, born: number, id: string];

const bestFirst = (a: Rank, b: Rank) => b[0] - a[0] || b[1] - a[1] || encodeKey([b[2]]).compare(encodeKey([a[2]]));

interface Floor {
  score: number;
  born: number;
}

/** An entry of `app_words`. */
interface Edge {
  word: string;
  row_num: number;
}

function placeAt({ word, row_num }: Edge): Buffer {
  const num = Buffer.alloc(NUM_BYTES);
  num.writeUIntBE(row_num, 0, NUM_BYTES);
  return Buffer.concat([Buffer.from(`${word}\0`), num]);
}

/** The rows that have every word sought. It goes through the entries of the rarest word, and looks up the others. */
export class Search implements Selection {
  readonly sought: Sought;
  readonly index: Index;
  readonly indexNum: number;
  readonly #table: Table;
  /** Which of the words leads. */
  #rarest = 0;
  #slice: { start?: Edge; end?: Edge } = {};

  constructor(table: Table, index: Index, indexNum: number, text: string, equal: Record<string, unknown>) {
    const fixed = Object.entries(equal);
    if (fixed.length > MAX_EQUAL_FIELDS)
      throw new ApiError("bad_request", `A search can fix at most ${MAX_EQUAL_FIELDS} fields`);
    this.sought = { words: soughtIn(text), equal: fixed.map(([name, value]) => [name, table.checkEqual(name, value)]) };
    this.#table = table;
    this.index = index;
    this.indexNum = indexNum;
  }

  rankOf(row: Row): Rank | undefined {
    const score = hasValues(row, this.sought) && scoreOf(weightsIn(row, this.index.fields), this.sought.words);
    return score ? [score, bornAt(row), row.id] : undefined;
  }

  placeOf(row: Row, num: number): Buffer | undefined {
    const { words } = this.sought;
    const weights = hasValues(row, this.sought) && weightsIn(row, this.index.fields);
    if (!weights || !scoreOf(weights, words)) return undefined;
    const word = words[this.#rarest] ?? "";
    return placeAt({ word: this.#isPrefix(this.#rarest) ? (completionOf(weights, word) ?? word) : word, row_num: num });
  }

  async *slices(sql: SqlExecutor): AsyncGenerator<Slice> {
    if (this.sought.words.length === 0) return;
    if (this.sought.words.length > 1) this.#rarest = await this.#findRarest(sql);
    for (let from: Edge | undefined, isLast = false; !isLast; ) {
      const start: Edge | undefined = from;
      const end: Edge | undefined = await sql.get<Edge>(
        ...statement(
          (bind) => `SELECT word, row_num FROM app_words w WHERE ${this.#entries(bind, "w", this.#rarest, start)}
            ORDER BY word, row_num LIMIT 1 OFFSET ${SLICE_ROWS}`,
        ),
      );
      const range = { from: start ? placeAt(start) : EVERY_PLACE.from, to: end ? placeAt(end) : EVERY_PLACE.to };
      this.#slice = { start, end };
      yield { range, clauses: (bind) => this.#clauses(bind, start, end) };
      [from, isLast] = [end, !end];
    }
  }

  /** The best `limit` matches that rank below `after`. */
  async best(view: View, limit: number, after?: Rank): Promise<Rank[]> {
    let best: Rank[] = [];
    let more: Rank[] = [];
    await view.walk(this.#table, this, {
      read: (query, clauses) => this.#bestOfSlice(query, clauses, limit, after, best[limit - 1]),
      addRow: (row) => {
        const rank = this.rankOf(row);
        if (rank && !(after && bestFirst(after, rank) >= 0)) more.push(rank);
      },
      addSlice: (ranks) => {
        best = [...best, ...ranks, ...more].sort(bestFirst).slice(0, limit);
        more = [];
      },
    });
    return best;
  }

  /** No row that ranks below `worst` is of use. */
  async #bestOfSlice(query: View["query"], clauses: Slice["clauses"], limit: number, after?: Rank, worst?: Rank) {
    const { words, equal } = this.sought;
    const born = `w${this.#rarest}.born`;
    const top = (floor: Floor | undefined, only = "") =>
      query<Floor & { id: string; isLarge: number }>((bind) => {
        const score = this.#score(bind);
        const below = after ? `AND (${score}, ${born}, id) < (${after.map(bind).join()})` : "";
        // Looking a row up in `app_rows` takes most of the time, and this spares most rows that.
        const above = floor ? `AND (${score}, ${born}) >= (${bind(floor.score)}, ${bind(floor.born)})` : "";
        return `SELECT ${score} AS score, ${born} AS born, id, ${equal.length > 0 ? IS_LARGE : "0 = 1"} AS isLarge
          ${clauses(bind)} ${below} ${above} ${only}
          ORDER BY isLarge DESC, score DESC, born DESC, id DESC LIMIT ${bind(limit)}`;
      });
    const floor = worst && { score: worst[0], born: worst[1] };
    const isPlain = words.length === 1 && equal.length === 0 && !after;
    const [guess] = isPlain && !floor ? await query<Floor>((bind) => this.#nthBest(bind, limit)) : [];
    let found = await top(guess ?? floor);
    // The guess knows nothing of the rows that have changed.
    if (guess && found.length < limit) found = await top(undefined);
    const hasLarge = Boolean(found[0]?.isLarge);
    const small = hasLarge ? await top(floor, `AND NOT ${IS_LARGE}`) : found;
    const large = hasLarge ? await query<{ id: string }>((bind) => `SELECT id ${clauses(bind)} AND ${IS_LARGE}`) : [];
    return {
      value: small.map(({ score, born, id }): Rank => [score, born, id]),
      large: large.map(({ id }) => id),
      ms: (words.length * MS_PER.word + equal.length * MS_PER.field) * (this.#slice.end ? SLICE_ROWS : FEW_ROWS),
    };
  }

  /** In the current slice of a search for one word. */
  #nthBest(bind: Bind, n: number): string {
    const { start, end } = this.#slice;
    return `SELECT ${this.#score(bind)} AS score, born FROM app_words w0
      WHERE ${this.#entries(bind, "w0", 0, start, end)} AND ${this.#isFirstCompletion(bind)}
      ORDER BY score DESC, born DESC LIMIT 1 OFFSET ${bind(n - 1)}`;
  }

  #isFirstCompletion(bind: Bind): string {
    const { words } = this.sought;
    return `w${words.length - 1}.shared < ${bind(words.at(-1)?.length ?? 0)}`;
  }

  #isPrefix(place: number): boolean {
    return place === this.sought.words.length - 1;
  }

  /** Counting stops at the fewest so far. Past a slice, the longest word is the best guess. */
  async #findRarest(sql: SqlExecutor): Promise<number> {
    const { words } = this.sought;
    const lengthAt = (place: number) => (words[place]?.length ?? 0) - Number(this.#isPrefix(place));
    const places = [...words.keys()].sort((a, b) => lengthAt(b) - lengthAt(a));
    let [rarest, fewest] = [places[0] ?? 0, SLICE_ROWS];
    for (const place of places) {
      const some = (bind: Bind) =>
        `SELECT 1 FROM app_words w WHERE ${this.#entries(bind, "w", place)} LIMIT ${bind(fewest)}`;
      const found = await sql.get<{ n: number }>(...statement((bind) => `SELECT count(*) AS n FROM (${some(bind)})`));
      if (found && found.n < fewest) [rarest, fewest] = [place, found.n];
    }
    return rarest;
  }

  /** The entries of one of the words, from `start` up to `end`. */
  #entries(bind: Bind, as: string, place: number, start?: Edge, end?: Edge): string {
    const word = this.sought.words[place] ?? "";
    const conditions = [`${as}.index_num = ${bind(this.indexNum)}`];
    if (this.#isPrefix(place)) {
      const at = (edge: Edge) => `(${bind(edge.word)}, ${bind(edge.row_num)})`;
      conditions.push(
        start ? `(${as}.word, ${as}.row_num) >= ${at(start)}` : `${as}.word >= ${bind(word)}`,
        end ? `(${as}.word, ${as}.row_num) < ${at(end)}` : `${as}.word < ${bind(word + LAST_CHARACTER)}`,
      );
    } else {
      conditions.push(`${as}.word = ${bind(word)}`);
      if (start) conditions.push(`${as}.row_num >= ${bind(start.row_num)}`);
      if (end) conditions.push(`${as}.row_num < ${bind(end.row_num)}`);
    }
    return conditions.join(" AND ");
  }

  #clauses(bind: Bind, start: Edge | undefined, end: Edge | undefined): string {
    const { words, equal } = this.sought;
    const first = `w${this.#rarest}`;
    const joins = [...words.keys()]
      .filter((place) => place !== this.#rarest)
      .map((place) => {
        const as = `w${place}`;
        return `CROSS JOIN app_words ${as} ON ${as}.row_num = ${first}.row_num AND ${this.#entries(bind, as, place)}`;
      });
    const fixed = equal.map(
      ([name, value]) => `${jsonOfField(bind, name, this.#table.scalar(name))} = ${bind(JSON.stringify(value))}`,
    );
    return `FROM app_words ${first} ${joins.join(" ")} CROSS JOIN app_rows ON num = ${first}.row_num
      WHERE ${this.#entries(bind, first, this.#rarest, start, end)}
      AND ${this.#isFirstCompletion(bind)}
      ${fixed.length > 0 ? `AND (${IS_LARGE} OR ${fixed.join(" AND ")})` : ""}`;
  }

  /** As `scoreOf`. */
  #score(bind: Bind): string {
    const parts = this.sought.words.map((word, place) => {
      const times = this.#isPrefix(place) ? `iif(w${place}.word = ${bind(word)}, ${WHOLE_WORD}, 1)` : WHOLE_WORD;
      return `w${place}.weight * ${times}`;
    });
    return `(${parts.join(" + ")})`;
  }
}
