// Goes into a server bundle for Lakebed, so it keeps to Lakebed's source rules.

const MAX_ROWS = 1000;

interface Scan {
  order(direction: string): Scan;
  take(count: number): Promise<unknown[]>;
  count?(): Promise<number>;
}

interface Table {
  withIndex(...args: unknown[]): Scan;
}

interface Context {
  db: Record<string, Table>;
}

type Handler = (ctx: Context, ...args: unknown[]) => unknown;
type Named<T> = Record<string, T> | undefined;

interface Definition {
  auth?: { onGuestUpgrade?: Handler };
  queries: Named<Handler>;
  mutations: Named<Handler>;
  actions: Named<Handler>;
  endpoints: Named<{ handler: Handler }>;
}

const mapValues = <T>(named: Named<T>, map: (value: T) => T) =>
  Object.fromEntries(Object.entries(named ?? {}).map(([name, value]) => [name, map(value)]));

/** `original` with some members replaced. Lakebed's own objects may be frozen, and their methods may need `this`. */
const overlaid = <T extends object>(original: T, members: Partial<T>): T =>
  new Proxy(
    { ...original, ...members },
    {
      get(_, name) {
        if (Object.hasOwn(members, name)) return Reflect.get(members, name);
        const member: unknown = Reflect.get(original, name);
        return typeof member === "function" ? member.bind(original) : member;
      },
    },
  );

async function countByReading(scan: Scan): Promise<number> {
  const { length } = await scan.take(MAX_ROWS);
  if (length < MAX_ROWS) return length;
  throw new Error(`This release of Lakebed cannot count ${MAX_ROWS} rows or more. Keep the total in a row of its own`);
}

const countingScan = (scan: Scan): Scan =>
  overlaid(scan, {
    order: (direction) => countingScan(scan.order(direction)),
    count: () => scan.count?.() ?? countByReading(scan),
  });

const countingTable = (table: Table) =>
  overlaid(table, { withIndex: (...args) => countingScan(table.withIndex(...args)) });

/** Gives `count()` to every handler's scans, on a release of Lakebed that has none of its own. */
export function withCount(definition: Definition & { schema?: object }): Definition {
  const tables = Object.keys(definition.schema ?? {});
  const counting =
    (handler: Handler): Handler =>
    (ctx, ...args) => {
      const db = Object.fromEntries(tables.map((name) => [name, countingTable(ctx.db[name] as Table)]));
      return handler(overlaid(ctx, { db }), ...args);
    };
  const { auth, queries, mutations, actions, endpoints } = definition;
  return {
    ...definition,
    ...(auth?.onGuestUpgrade && { auth: { ...auth, onGuestUpgrade: counting(auth.onGuestUpgrade) } }),
    queries: mapValues(queries, counting),
    mutations: mapValues(mutations, counting),
    actions: mapValues(actions, counting),
    endpoints: mapValues(endpoints, (endpoint) => ({ ...endpoint, handler: counting(endpoint.handler) })),
  };
}
