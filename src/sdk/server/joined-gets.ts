import type { Send } from "./tables.ts";

/** So many `get` calls in one go are sent as they come. */
const SENT_ALONE = 20;
const JOINED_AT_MOST = 500;
const MAX_ID_CHARACTERS = 100;

interface Joined {
  table: string;
  ids: string[];
  rows: PromiseWithResolvers<unknown[]>;
}

/**
 * Sends a long burst of `get` calls, as `Promise.all` over a list makes, in a few requests. A pending request takes
 * several times the memory of its row. They go before any other request, so all stay in order.
 */
export function joiningGets(send: Send): Send {
  const waiting = new Map<string, Joined>();
  let burst = 0;

  function flush(): void {
    for (const { table, ids, rows } of waiting.values()) rows.resolve(send({ op: "getMany", table, ids }));
    waiting.clear();
  }

  function endBurst(): void {
    burst = 0;
    flush();
  }

  function join(table: string, id: string): Promise<unknown> {
    const joined = waiting.get(table) ?? { table, ids: [], rows: Promise.withResolvers() };
    waiting.set(table, joined);
    const place = joined.ids.push(id) - 1;
    if (joined.ids.length === JOINED_AT_MOST) flush();
    return joined.rows.promise.then((rows) => rows[place]);
  }

  return <T>(request: { op?: string; table?: string; id?: unknown }) => {
    const { op, table = "", id } = request;
    if (op === "get" && burst++ === 0) void Promise.resolve().then(endBurst);
    if (op === "get" && burst > SENT_ALONE && typeof id === "string" && id.length <= MAX_ID_CHARACTERS)
      return join(table, id) as Promise<T>;
    if (waiting.size > 0) flush();
    return send<T>(request);
  };
}
