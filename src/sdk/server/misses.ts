// QuickJS says only "not a function" of `ctx.db.notes.findMany()`. This adds what was asked for, and what to write.
import { type DatabasePart, missingMemberMessage } from "../../protocol/database-habits.ts";
import type { Dialect } from "../../protocol/sdk.ts";

/** The language itself looks for these on any value. */
const PROBED = ["then", "toJSON"];
const ITERATORS = new Map<symbol, string>([
  [Symbol.iterator, "iterator"],
  [Symbol.asyncIterator, "asyncIterator"],
]);
const USE_OF_NOTHING = /not a function|not iterable|of undefined/;

let last: { part: DatabasePart; dialect: Dialect; name: string; owner: object } | undefined;

/** A prototype that notes each name that is missing. The name stays `undefined`, since an app may test for it. */
export const notingMisses = (part: DatabasePart, dialect: Dialect, members: object = {}): object =>
  new Proxy(members, {
    get(target, key, owner) {
      if (key in target) return Reflect.get(target, key, owner);
      const name = typeof key === "string" ? key : ITERATORS.get(key);
      if (name && !PROBED.includes(name)) last = { part, dialect, name, owner };
      return undefined;
    },
  });

/** Runs an app's code, and explains a failure that came of using what the database does not have. */
export async function explainingMisses<T>(run: () => T): Promise<Awaited<T>> {
  forget();
  try {
    return await run();
  } catch (error) {
    if (last && error instanceof TypeError && USE_OF_NOTHING.test(error.message)) {
      const { part, dialect, name, owner } = last;
      const tables = () => `The schema has no table "${name}". It has ${Object.keys(owner).join(", ") || "none"}`;
      error.message += `. ${missingMemberMessage(part, name, dialect) ?? tables()}`;
    }
    throw error;
  }
}

function forget(): void {
  last = undefined;
}
