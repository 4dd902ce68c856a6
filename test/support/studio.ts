import { BLANK_CLIENT } from "./capsules.ts";

/** An app with a field of every type. */
export const STUDIO = {
  "server/index.ts": `import { boolean, capsule, id, list, number, object, oneOf, query, string, table } from "capsule/server";
export default capsule({
  schema: {
    members: table({
      name: string(),
      email: string().optional(),
      plan: oneOf("basic", "plus").default("basic"),
      balance: number().default(0),
      active: boolean().default(true),
      joinedAt: number().optional(),
      tags: list(string()).default([]),
      address: object({ city: string(), zip: string().optional() }).optional(),
      visits: list(object({ day: string(), minutes: number() })).optional(),
      classId: id("classes").optional(),
    }).unique("one_email", ["email"]),
    classes: table({ title: string(), seats: number() }),
    payments: table({ payee: string(), amount: number(), paid: boolean().optional(), paidAt: number().optional(), day: string().optional() }),
    samples: table({
      text: string(),
      note: string().default("none").optional(),
      amount: number(),
      words: list(string()).optional(),
      scores: list(number()),
      extra: object({ flag: boolean().optional(), hint: string().optional() }).optional(),
      place: object({ city: string(), floor: number().optional() }).optional(),
    }),
  },
  queries: { payees: query(async (ctx) => (await ctx.db.payments.withIndex("by_creation").take(10)).map(({ payee }) => payee)) },
});`,
  "client/index.tsx": BLANK_CLIENT,
};

/** The Data tab's routes for one table. */
export function tableOf(owner, project: { path: string }, table: string, app = "preview") {
  const url = (kind: string, query: object = {}, end = "") => {
    const entries = Object.entries(query).map(([name, value]) => [
      name,
      typeof value === "object" ? JSON.stringify(value) : String(value),
    ]);
    return `${project.path}/apps/${app}/${kind}/${table}${end}?${new URLSearchParams(entries)}`;
  };
  const post = async (to: string, body: string | Uint8Array, headers = {}) => {
    const response = await owner.request(to, { method: "POST", body, headers });
    return { status: response.status, ...(await response.json()) };
  };
  const page = (query = {}) => owner.json("GET", url("tables", query));
  return {
    url,
    page,
    /** Every row, oldest first. */
    async rows() {
      const rows = [];
      for (let cursor = ""; cursor !== null; ) {
        const found = await page({ limit: 100, cursor });
        rows.push(...found.rows);
        cursor = found.next;
      }
      return rows.reverse();
    },
    add: (values: object, headers = {}) => owner.json("POST", url("tables"), { values }, headers),
    /** With its byte order mark. */
    exported: async (query = {}) =>
      Buffer.from(await (await owner.request(url("csv", query))).arrayBuffer()).toString(),
    preview: (file: string | Uint8Array, query = {}) => post(url("csv", query, "/preview"), file),
    put: (file: string | Uint8Array, query = {}, headers = {}) => post(url("csv", query), file, headers),
  };
}
