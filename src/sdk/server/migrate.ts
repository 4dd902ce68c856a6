// What the runtime calls to run one migration on a batch of rows.
import type { MigrationCall, MigrationReply } from "../../protocol/migrations.ts";
import type { Migration } from "../capsule/migration.ts";

function refuseWrite(): never {
  throw new TypeError("The old row cannot be changed. Return the fields to set, as in (old) => ({ field: value })");
}

/** What JSON would drop, or turn into something else. */
function unstorable(value: unknown): string | undefined {
  if (typeof value === "number") return Number.isFinite(value) ? undefined : String(value);
  if (typeof value === "string" || typeof value === "boolean" || value === undefined || value === null) return;
  if (typeof value !== "object") return `a ${typeof value}`;
  if (!Array.isArray(value) && !isPlain(value)) return `a ${value.constructor.name}`;
  return Object.values(value).map(unstorable).find(Boolean);
}

const isPlain = (value: object) => [Object.prototype, null].includes(Object.getPrototypeOf(value));

function checked(result: unknown): Record<string, unknown> {
  if (result === undefined || result === null) return {};
  if (typeof result !== "object" || !isPlain(result))
    throw new TypeError("It must return the fields to set, as in (old) => ({ field: value }), or nothing");
  const patch: Record<string, unknown> = { ...result };
  for (const name in patch) {
    const found = unstorable(patch[name]);
    if (found) throw new TypeError(`It gave ${name} ${found}, which cannot be stored`);
  }
  return patch;
}

export async function migrate({ entry, name, rows }: MigrationCall): Promise<MigrationReply> {
  const { change, declaredAt }: Migration = (await import(entry)).default.migrations[name];
  const results: MigrationReply["results"] = [];
  let read: string[] = [];
  // A deploy tells a field that was carried over from one that is lost by whether it was read.
  const watcher: ProxyHandler<Record<string | symbol, unknown>> = {
    get(row, field) {
      if (typeof field === "string" && !read.includes(field)) read.push(field);
      return row[field];
    },
    set: refuseWrite,
    deleteProperty: refuseWrite,
  };
  for (const row of rows) {
    read = [];
    try {
      const result = change(new Proxy(row, watcher) as never);
      results.push({ patch: checked(result instanceof Promise ? await result : result), read });
    } catch (error) {
      // Those are the sandbox's limits, which the host words.
      if (error === null || (error instanceof Error && error.name === "InternalError")) throw error;
      const { message, stack = "" } = error instanceof Error ? error : { message: String(error) };
      return { results, declaredAt, failure: { message: String(message), stack: String(stack), read } };
    }
  }
  return { results, declaredAt };
}
