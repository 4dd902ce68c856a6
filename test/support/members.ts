import { BLANK_CLIENT } from "./capsules.ts";
import type { createClient } from "./client.ts";

export const PASSWORD = "tangerine kettle 42";
export const OTHER_PASSWORD = "seven quiet herons";

/** An app with accounts, a role and rows of each user's. */
export const memberFiles = (auth = 'email: true, roles: ["staff"], onAccountDelete') => ({
  "server/index.ts": `import { capsule, channel, endpoint, json, mutation, query, string, table, userId } from "capsule/server";
const notesOf = (ctx: any, id: string) => ctx.db.notes.withIndex("by_owner", (q: any) => q.eq("ownerId", id)).collect();
export async function onAccountDelete(ctx: any, user: { userId: string }) {
  for (const note of await notesOf(ctx, user.userId)) {
    if (note.text === "unpaid") throw new Error("Pay your bill first");
    await ctx.db.notes.delete(note.id);
  }
}
export default capsule({
  name: "Riverside Club",
  auth: { ${auth} },
  schema: { notes: table({ text: string(), ownerId: userId() }).index("by_owner", ["ownerId"]) },
  queries: { rota: query((ctx) => ctx.auth.requireRole("staff").displayName) },
  mutations: { slow: mutation(async (ctx) => {
    await new Promise((resolve) => setTimeout(resolve, 100));
    await ctx.db.notes.insert({ text: "slow", ownerId: ctx.auth.requireRole("staff").userId });
  }) },
  channels: { backOffice: channel((ctx) => ctx.auth.roles.includes("staff")) },
  endpoints: {
    who: endpoint({ method: "GET", path: "/who" }, (ctx) => json(ctx.auth)),
    all: endpoint({ method: "GET", path: "/all" }, async (ctx) => json((await ctx.db.notes.withIndex("by_creation").collect()).map((note) => note.text))),
    mine: endpoint({ method: "GET", path: "/notes" }, async (ctx) => json((await notesOf(ctx, ctx.auth.userId ?? "")).map((note: any) => note.text))),
    add: endpoint({ method: "POST", path: "/notes" }, async (ctx, request) =>
      json(await ctx.db.notes.insert({ text: await request.text(), ownerId: ctx.auth.requireIdentity().userId }))),
  },
});`,
  "client/index.tsx": BLANK_CLIENT,
});

let networks = 0;

/** One person's browser at an app, on a network of its own unless it is given one. It keeps its session as a token. */
export function browserAt(send: typeof fetch, url: string, network = `10.0.${++networks >> 8}.${networks & 255}`) {
  const request = (path: string, init: RequestInit = {}) =>
    send(url + path, {
      ...init,
      headers: { "cf-connecting-ip": network, ...(browser.token && { "x-lakebed-token": browser.token }) },
    });
  async function post(route: string, body: object) {
    const response = await request(`__lakebed/auth/${route}`, { method: "POST", body: JSON.stringify(body) });
    const reply = (await response.json()) as { token?: string };
    browser.token = reply.token ?? browser.token;
    return { status: response.status, ...reply };
  }
  const browser = {
    token: undefined as string | undefined,
    network,
    post,
    ask: (action: string, fields = {}) => post("account", { action, ...fields }),
    session: () => post("session", {}),
    signUp: (email: string, password = PASSWORD) => browser.ask("signUp", { email, password }),
    signIn: (email: string, password = PASSWORD) => browser.ask("signIn", { email, password }),
    /** Its `ctx.auth`, or `undefined` once the session has ended. */
    who: () => request("who").then(async (response) => (response.ok ? response.json() : void (await response.text()))),
    write: async (body: string) => (await request("notes", { method: "POST", body })).json(),
    notes: async () => (await request("notes")).json(),
    allNotes: async () => (await request("all")).json(),
  };
  return browser;
}

export const codeIn = (text: string) => /\b\d{8}\b/.exec(text)?.[0];

/** The newest message to an address in a project's Preview. */
export async function lastMailOf(owner: ReturnType<typeof createClient>, project: { path: string }, to: string) {
  const inbox = `${project.path}/apps/preview/mail`;
  const { messages } = await owner.json("GET", `${inbox}?to=${to}`);
  return owner.json("GET", `${inbox}/${messages[0].id}`);
}
