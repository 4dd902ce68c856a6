import { deepStrictEqual, ok } from "node:assert/strict";
import { compare } from "./measure.ts";
import { deploy, type Rig } from "./rig.ts";
import { type Client, connect } from "./socket.ts";

const ROWS = 100_000;
const ADDED_AT_ONCE = 1000;

export const BOOKINGS = {
  "server/index.ts": `import { capsule, mutation, number, query, string, table } from "capsule/server";
type Booking = { ownerId: string; week: string; cents: number; name: string; note: string };
export default capsule({
  schema: { bookings: table({ ownerId: string(), week: string(), cents: number(), name: string(), note: string() }).search("text", ["name", "note"]) },
  queries: {
    sum: query((ctx) => ctx.db.bookings.withIndex("by_creation").sum("cents")),
    groups: query((ctx) => ctx.db.bookings.withIndex("by_creation").groups({ by: "week", sum: "cents" })),
    admin: query(async ({ db: { bookings } }, rows: number) =>
      Promise.all((await bookings.withIndex("by_creation").take(rows)).map(async (row) => ({ ...row, with: (await bookings.get(row.id))?.name })))),
    search: query((ctx, words: string, equal?: { ownerId: string }) => ctx.db.bookings.search("text", words, equal).take(20)),
  },
  mutations: { add: mutation(async (ctx, rows: Booking[]) => (await ctx.db.bookings.insertMany(rows)).length) },
});`,
  "client/index.tsx": "export const App = () => <p>Bookings</p>;",
};

const SYLLABLES = "ba ce di fo gu ha jo ki lu ma ne po ri sa tu vi".split(" ");
export const wordAt = (rank: number): string => [0, 4, 8, 12].map((shift) => SYLLABLES[(rank >> shift) & 15]).join("");

/** As in real text, the nth word of 20,000 comes about 1/n as often as the first. */
export async function addBookings(client: Client, rows: number): Promise<void> {
  let seed = 1;
  function word(): string {
    seed = (seed * 48_271) % 2_147_483_647;
    return wordAt(Math.floor(20_000 ** (seed / 2_147_483_647)));
  }
  const words = (count: number) => Array.from({ length: count }, word).join(" ");
  const rowAt = (n: number) => ({
    ...{ ownerId: `user${n % 97}`, week: `2026-W${n % 52}`, cents: 500 + (n % 40) * 25 },
    ...{ name: words(2), note: words(8) },
  });
  for (let from = 0; from < rows; from += ADDED_AT_ONCE) {
    const some = Array.from({ length: ADDED_AT_ONCE }, (_, n) => rowAt(from + n));
    await client.must({ op: "mutation.run", name: "add", args: [some] });
  }
}

/** A query's result, with no subscription left that could answer the next. */
export async function askOnce(client: Client, name: string, args: unknown[] = []) {
  const start = performance.now();
  const { data, subscriptionId } = await client.must({ op: "query.subscribe", name, args });
  const ms = performance.now() - start;
  await client.must({ op: "query.unsubscribe", subscriptionId });
  return { data, ms };
}

const SEARCHES: Record<string, (round: number) => unknown[]> = {
  "a word in 0.1% of": (round) => [wordAt(900 + round)],
  "a word in 5% of": (round) => [wordAt(18 + (round % 5))],
  "three letters of a word in": (round) => [wordAt(round).slice(0, 3)],
  "a word and the start of another in": (round) => [`${wordAt(100 + round)} ${wordAt(1 + (round % 5)).slice(0, 4)}`],
  "a word in 5%, for one owner, of": (round) => [wordAt(18 + (round % 5)), { ownerId: `user${round % 97}` }],
};

export async function totalsAndSearch(rig: Rig): Promise<void> {
  const ours = await connect(await deploy(await rig.projectOf(BOOKINGS)));
  const bare = await connect(`${rig.origin}/bare-bookings/one/`);
  for (const client of [ours, bare]) await addBookings(client, ROWS);
  const rows = `${ROWS.toLocaleString("en-US")} rows`;
  const sidesOf = (name: string, argsOf = (_round: number): unknown[] => []) => ({
    ours: async (round: number) => (await askOnce(ours, name, argsOf(round))).ms,
    baseline: async (round: number) => (await askOnce(bare, name, argsOf(round))).ms,
  });
  for (const name of ["sum", "groups"]) {
    deepStrictEqual((await askOnce(ours, name)).data, (await askOnce(bare, name)).data);
    await compare({ work: `\`${name}\` over ${rows}`, target: 3, rounds: 20, warmUps: 3, ...sidesOf(name) });
  }
  for (const [what, argsOf] of Object.entries(SEARCHES)) {
    const sizeOf = async (client: Client) => Object((await askOnce(client, "search", argsOf(1))).data).length;
    const size = await sizeOf(bare);
    ok(size > 0 && size === (await sizeOf(ours)), `Both must find ${what} the rows`);
    const work = `A search for ${what} ${rows}`;
    await compare({ work, target: 2, rounds: 200, warmUps: 100, ...sidesOf("search", argsOf) });
  }
  for (const client of [ours, bare]) client.close();
}
