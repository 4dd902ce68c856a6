import type { AuthData } from "../../protocol/app.ts";
import { type Bound, type IndexScan, LEGACY_REPLACEMENTS, legacyMessage } from "../../protocol/handler-calls.ts";
import { host } from "../guest/host.ts";
import { appUrlAt } from "../web/app-url.ts";
import { type AuthContext, createAuthContext } from "./auth.ts";

export interface ContextData {
  /** Without it, the host is asked. */
  auth?: AuthData;
  env: Record<string, string>;
  tables: string[];
  /** The root of `ctx.appUrl`. A `lakebed/*` app has neither. */
  appUrl?: string;
}

/** JSON would turn these into `null`, which clears a field. As objects, the host refuses them by name. */
const guarded = (value: unknown) =>
  (typeof value === "number" && !Number.isFinite(value)) || value instanceof Date || typeof value === "bigint"
    ? { invalid: value instanceof Date ? "a Date" : String(value) }
    : value;

const guardedValues = (values: unknown) =>
  typeof values === "object" && values !== null
    ? Object.fromEntries(Object.entries(values).map(([name, value]) => [name, guarded(value)]))
    : values;

const legacy = Object.fromEntries(
  (Object.keys(LEGACY_REPLACEMENTS) as (keyof typeof LEGACY_REPLACEMENTS)[]).map((method) => [
    method,
    () => {
      throw new TypeError(legacyMessage(method));
    },
  ]),
);

function boundsOf(range?: (builder: object) => unknown): Bound[] {
  const bounds: Bound[] = [];
  const builder: Record<string, unknown> = {};
  for (const op of ["eq", "gt", "gte", "lt", "lte"] as const) {
    builder[op] = (field: string, value: unknown) => {
      bounds.push({ op, field, value: guarded(value) });
      return builder;
    };
  }
  range?.(builder);
  return bounds;
}

const db = <T>(request: object) => host.callHost<T>("db", request);

function scanOf(scan: IndexScan): object {
  return {
    __proto__: legacy,
    order: (order: string) => scanOf({ ...scan, order }),
    collect: () => db({ op: "collect", ...scan }),
    take: (count: number) => db({ op: "take", ...scan, count }),
    first: () => db<unknown[]>({ op: "take", ...scan, count: 1 }).then(([row]) => row ?? null),
    count: () => db({ op: "count", ...scan }),
    paginate: (options: object) => db({ ...options, op: "paginate", ...scan }),
  };
}

const tableOf = (table: string) => ({
  __proto__: legacy,
  get: (id: string) => db({ op: "get", table, id }),
  insert: (values: unknown) => db({ op: "insert", table, values: guardedValues(values) }),
  update: (id: string, values: unknown) => db({ op: "update", table, id, values: guardedValues(values) }),
  delete: (id: string) => db({ op: "delete", table, id }),
  withIndex: (index: string, range?: (builder: object) => unknown) =>
    scanOf({ table, index, range: boundsOf(range), order: "asc" }),
});

const logger = (level: "info" | "warn" | "error") => (message: unknown, data?: unknown) =>
  host.log(level, message, data);

/** A handler's `ctx`. The host checks every database request, so nothing here needs to be trusted. */
export function createContext({ auth, env, tables, appUrl }: ContextData) {
  let known: AuthContext | undefined;
  return {
    // Asked for on first use, so that the host knows when one result of a query serves every user.
    get auth() {
      known ??= createAuthContext(auth ?? host.askHost<AuthData>("auth"));
      return known;
    },
    set auth(replacement) {
      known = replacement;
    },
    env,
    db: Object.fromEntries(tables.map((table) => [table, tableOf(table)])),
    log: { info: logger("info"), warn: logger("warn"), error: logger("error") },
    ...(appUrl && { appUrl: (path?: string) => appUrlAt(appUrl, path) }),
  };
}
