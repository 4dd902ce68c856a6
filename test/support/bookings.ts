import { BLANK_CLIENT } from "./capsules.ts";

export const IN_CENTS = 'inCents: migration("bookings", (old) => ({ cents: old.euros * 100 }))';

/** An app of one table. Its migrations start on line 4, one on each line. `POST /add` inserts its body. */
export const bookings = (fields: string, migrations: string[] = [], { indexes = "", more = "", tables = "" } = {}) => ({
  "server/index.ts": `import { action, capsule, endpoint, json, list, migration, mutation, number, object, oneOf, string, table } from "capsule/server";
export default capsule({
  migrations: {
${migrations.map((line) => `    ${line},\n`).join("")}  },
  schema: { bookings: table({ ${fields} })${indexes}, ${tables} },
  endpoints: {
    add: endpoint({ method: "POST", path: "/add" }, async (ctx, request) => json(await ctx.db.bookings.insert(await request.json()))),
  },
  ${more}
});
`,
  "client/index.tsx": BLANK_CLIENT,
});

export const EUROS = bookings("name: string(), euros: number()");
export const CENTS = bookings("name: string(), cents: number()", [IN_CENTS]);
