const TESTS = {
  eq: (a, b) => a === b,
  gt: (a, b) => a > b,
  gte: (a, b) => a >= b,
  lt: (a, b) => a < b,
  lte: (a, b) => a <= b,
};

function scan(rows) {
  return {
    order: (direction) => scan(direction === "desc" ? rows.toReversed() : rows),
    collect: async () => rows,
    take: async (count) => rows.slice(0, count),
    first: async () => rows[0] ?? null,
    ...("RELEASE".endsWith(".41") && { count: async () => rows.length }),
    async paginate({ cursor, numItems }) {
      const start = cursor ? Number(cursor.slice(3)) : 0;
      const isDone = start + numItems >= rows.length;
      return {
        page: rows.slice(start, start + numItems),
        isDone,
        continueCursor: isDone ? null : `v1.${start + numItems}`,
      };
    },
  };
}

/** `rows` is a Map by id, in order of creation. */
export function openTable({ fields, indexes }, rows, writable) {
  function write(row, values) {
    if (!writable) throw new Error("This handler is read-only");
    for (const name of Object.keys(values)) if (!fields[name]) throw new Error(`Unknown field ${name}`);
    const next = { ...row, ...values, updatedAt: new Date().toISOString() };
    for (const [name, { defaultValue, optionalValue }] of Object.entries(fields)) {
      next[name] ??= defaultValue;
      if (next[name] === undefined && !optionalValue) throw new Error(`Missing field ${name}`);
    }
    rows.set(next.id, next);
    return next;
  }
  return {
    get: async (id) => rows.get(id) ?? null,
    insert: async (values) => write({ id: crypto.randomUUID(), createdAt: new Date().toISOString() }, values),
    async update(id, patch) {
      return rows.has(id) ? write(rows.get(id), patch) : null;
    },
    async delete(id) {
      if (!writable) throw new Error("This handler is read-only");
      return rows.delete(id);
    },
    withIndex(name, range) {
      const on = name === "by_creation" ? [] : indexes.find((index) => index.name === name).fields;
      let found = [...rows.values()];
      const bounds = {};
      for (const [op, test] of Object.entries(TESTS)) {
        bounds[op] = (key, value) => {
          found = found.filter((row) => test(row[key], value));
          return bounds;
        };
      }
      range?.(bounds);
      const compare = (a, b) => on.reduce((order, key) => order || (a[key] > b[key]) - (a[key] < b[key]), 0);
      return scan(found.sort(compare));
    },
  };
}
