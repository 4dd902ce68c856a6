// Sorts more keys than fit in memory. Each sorted run waits in a space of its own, in chunks, and the runs are then merged.
import type { Aside } from "../database/aside.ts";
import { Pace } from "../lib/pace.ts";
import type { AppData } from "./app-data.ts";

const RUN_CHARACTERS = 2_000_000;
const CHUNK_CHARACTERS = 30_000;
const ENTRY_CHARACTERS = 50;
const MS_PER = { sorted: 0.002, storedChunk: 0.5 };

type Entry = [key: string, id: string];

const sizeOf = ([key, id]: Entry) => ENTRY_CHARACTERS + key.length + id.length;
const byKey = ([a]: Entry, [b]: Entry) => (a < b ? -1 : 1);

function chunksOf(entries: Entry[]): Entry[][] {
  const chunks: Entry[][] = [];
  let size = Number.POSITIVE_INFINITY;
  for (const entry of entries.sort(byKey)) {
    if (size > CHUNK_CHARACTERS) {
      chunks.push([]);
      size = 0;
    }
    chunks.at(-1)?.push(entry);
    size += sizeOf(entry);
  }
  return chunks;
}

/** Gives its next chunk, or none at its end. */
type Run = () => Promise<Entry[] | undefined>;

async function stored({ store: { sql, space } }: Aside, name: string, chunks: Entry[][]): Promise<Run> {
  const pace = new Pace();
  for (const [place, chunk] of chunks.entries()) {
    const insert = "INSERT INTO app_rows (space, tbl, id, json) VALUES (?, ?, ?, ?)";
    await sql.run(insert, space, name, String(place), JSON.stringify(chunk));
    await pace.spend(MS_PER.storedChunk);
  }
  let place = 0;
  return async () => {
    const query = "SELECT json FROM app_rows WHERE space = ? AND tbl = ? AND id = ?";
    const found = await sql.get<{ json: string }>(query, space, name, String(place++));
    return found && JSON.parse(found.json);
  };
}

async function* merged(runs: Run[]): AsyncGenerator<string[]> {
  const pace = new Pace();
  let left = runs.map((next) => ({ next, entries: [] as Entry[] }));
  for (;;) {
    for (const head of left) if (head.entries.length === 0) head.entries = (await head.next()) ?? [];
    left = left.filter(({ entries }) => entries.length > 0);
    // Nothing that is still unread comes before the first of the chunks' last keys.
    const [bound] = left.map(({ entries }) => entries.at(-1)?.[0] ?? "").sort();
    if (bound === undefined) return;
    const due = left.flatMap(({ entries }) => entries.splice(0, entries.findLastIndex(([key]) => key <= bound) + 1));
    yield due.sort(byKey).map(([, id]) => id);
    await pace.spend((due.length + left.length) * MS_PER.sorted);
  }
}

/** The ids in the order of their keys, some at a time. Few enough are sorted in memory, and store nothing. */
export async function* sortedIds(
  data: AppData,
  batches: AsyncIterable<{ row: { id: string }; key: Buffer }[]>,
): AsyncGenerator<string[]> {
  const runs: Run[] = [];
  let aside: Aside | undefined;
  let [entries, size] = [[] as Entry[], 0];
  try {
    for await (const batch of batches) {
      for (const { row, key } of batch) {
        const entry: Entry = [key.toString("latin1"), row.id];
        entries.push(entry);
        size += sizeOf(entry);
      }
      if (size < RUN_CHARACTERS) continue;
      const chunks = chunksOf(entries);
      await new Pace().spend(entries.length * MS_PER.sorted);
      aside ??= await data.setAside({ schema: {} });
      runs.push(await stored(aside, `run ${runs.length}`, chunks));
      [entries, size] = [[], 0];
    }
    const last = chunksOf(entries);
    yield* merged([...runs, async () => last.shift()]);
  } finally {
    if (aside) await data.putAway(aside);
  }
}
