import {
  capsule,
  type EndpointRequest,
  endpoint,
  json,
  mutation,
  number,
  type QueryServerContext,
  query,
  string,
  table,
  userId,
} from "lakebed/server";
import { KEPT_DELIVERIES, MAX_BODY_BYTES, MAX_HEADER_CHARACTERS } from "../shared/limits";

const schema = {
  // An inbox's id is random, and is the secret in its address.
  inboxes: table({ ownerId: userId() }).index("by_owner", ["ownerId"]),
  deliveries: table({ ownerId: userId(), number: number(), headers: string(), body: string(), bytes: number() }).index(
    "by_owner",
    ["ownerId", "number"],
  ),
};

type Context = QueryServerContext<typeof schema>;

const CREDENTIALS = ["authorization", "cookie", "x-lakebed-token"];

const me = (ctx: Context) => ctx.auth.requireIdentity().userId;

const myInboxes = (ctx: Context) => ctx.db.inboxes.withIndex("by_owner", (q) => q.eq("ownerId", me(ctx)));

const newestFirst = (ctx: Context, ownerId: string) =>
  ctx.db.deliveries.withIndex("by_owner", (q) => q.eq("ownerId", ownerId)).order("desc");

function headersOf(req: EndpointRequest): string {
  const kept = [...req.headers.entries()].filter(([name]) => !CREDENTIALS.includes(name.toLowerCase()));
  return kept
    .map(([name, value]) => `${name}: ${value}`)
    .join("\n")
    .slice(0, MAX_HEADER_CHARACTERS);
}

export default capsule({
  name: "Webhook inbox",
  schema,
  queries: {
    secret: query(async (ctx) => (await myInboxes(ctx).first())?.id ?? null),
    deliveries: query((ctx) => newestFirst(ctx, me(ctx)).take(KEPT_DELIVERIES)),
  },
  mutations: {
    /** Gives the new secret. Any earlier address stops working, and its deliveries stay. */
    newAddress: mutation(async (ctx) => {
      for (const old of await myInboxes(ctx).collect()) await ctx.db.inboxes.delete(old.id);
      const inbox = await ctx.db.inboxes.insert({ ownerId: me(ctx) });
      return inbox.id;
    }),
    remove: mutation(async (ctx, id: string) => {
      const delivery = typeof id === "string" ? await ctx.db.deliveries.get(id) : null;
      if (delivery?.ownerId !== me(ctx)) throw new Error("There is no such delivery");
      await ctx.db.deliveries.delete(delivery.id);
    }),
  },
  endpoints: {
    hook: endpoint({ method: "POST", path: "/api/hook" }, async (ctx, req) => {
      const secret = req.query.get("inbox");
      const inbox = secret ? await ctx.db.inboxes.get(secret) : null;
      if (!inbox) return json({ error: "There is no such inbox" }, { status: 404 });
      const bytes = await req.bytes();
      if (bytes.length > MAX_BODY_BYTES)
        return json({ error: `A body holds at most ${MAX_BODY_BYTES} bytes` }, { status: 413 });

      const earlier = await newestFirst(ctx, inbox.ownerId).collect();
      for (const old of earlier.slice(KEPT_DELIVERIES - 1)) await ctx.db.deliveries.delete(old.id);
      const delivery = await ctx.db.deliveries.insert({
        ownerId: inbox.ownerId,
        number: (earlier[0]?.number ?? 0) + 1,
        headers: headersOf(req),
        body: new TextDecoder().decode(bytes),
        bytes: bytes.length,
      });
      return json({ received: delivery.number }, { status: 202 });
    }),
    /** The hook's public URL. The page cannot work it out, since the app may be served under a path. */
    address: endpoint({ method: "GET", path: "/api/address", readOnly: true }, (_ctx, req) =>
      json({ url: new URL("hook", req.url).href }),
    ),
  },
});
