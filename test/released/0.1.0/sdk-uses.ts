// The generic parts of the released SDK, filled in as an app does. Only then can their types be compared.
import * as client from "lakebed/client";
import type * as database from "lakebed/database";
import * as server from "lakebed/server";
import * as testing from "lakebed/testing";

const { action, boolean, capsule, endpoint, id, json, mutation, number, query, string, table, userId } = server;

export const fields = {
  text: string(),
  stars: number().default(0),
  done: boolean().optional(),
  parent: id("notes").optional(),
  ownerId: userId(),
};
export const schema = { notes: table(fields).index("by_owner", ["ownerId", "stars"]) };

export const app = capsule({
  name: "Notes",
  favicon: "icon.svg",
  auth: { requireSignIn: true, onGuestUpgrade: (ctx, users) => ctx.db.notes.delete(users.guestUserId) },
  schema,
  queries: {
    mine: query((ctx, least: number) =>
      ctx.db.notes.withIndex("by_owner", (q) => q.eq("ownerId", null).gte("stars", least).lt("stars", 9)).collect(),
    ),
    paged: query((ctx, args: { tag: string; pagination: server.PaginationOptions }) =>
      ctx.db.notes.withIndex("by_creation").order("desc").paginate(args.pagination),
    ),
  },
  mutations: {
    add: mutation((ctx, text: string) => ctx.db.notes.insert({ text, ownerId: "", done: null }), {
      tool: { description: "Adds a note", args: { text: string() } },
    }),
    finish: mutation((ctx, note: string): Promise<void> => ctx.db.notes.update(note, { done: true, parent: null })),
  },
  actions: { count: action((ctx) => ctx.db.notes.withIndex("by_creation").count()) },
  endpoints: {
    read: endpoint({ method: "GET", path: "/a" }, async (ctx, req) => json(await ctx.db.notes.get(req.path))),
    write: endpoint({ method: "POST", path: "/a" }, (ctx, req) => ctx.db.notes.get(req.path)),
  },
});

type App = typeof app;
type Notes = typeof schema.notes;

export type Types = {
  row: server.RowOf<Notes>;
  table: server.TableApi<Notes>;
  readTable: server.ReadTable<Notes>;
  scan: server.QueryBuilder;
  range: database.IndexRange;
  page: database.PaginationResult<string>;
  field: server.Field<string>;
  definition: server.TableDefinition;
  writing: server.ServerContext<typeof schema>;
  reading: server.QueryServerContext<typeof schema>;
  plain: server.ServerContext;
  databases: [server.ReadDatabaseOf<App>, server.WriteDatabaseOf<App>];
  schemas: [server.ReadDatabaseForSchema<typeof schema>, server.WriteDatabaseForSchema<typeof schema>];
  endpoint: server.EndpointDefinition<string, true>;
  names: [server.QueryName<App>, server.MutationName<App>, server.ActionName<App>];
  results: [server.QueryResult<App, "mine">, server.MutationResult<App, "add">, server.ActionResult<App, "count">];
  test: testing.TestContext<App>;
  takes(insert: server.InsertOf<typeof fields>, patch: server.PatchOf<typeof fields>): void;
  calls(a: server.QueryArgs<App, "mine">, b: server.MutationArgs<App, "add">, c: server.ActionArgs<App, "count">): void;
};

const hooks = client.createClient<App>();
export const fromHooks = {
  mine: hooks.useQuery("mine", 1),
  add: hooks.useMutation("add"),
  count: hooks.useAction("count"),
  paged: hooks.usePaginatedQuery("paged", { tag: "" }, { initialNumItems: 1 }),
  bareQuery: client.useQuery<string>("any", 1, "two"),
  bareMutation: client.useMutation<[string], number>("any"),
  bareAction: client.useAction<[string], number>("any"),
  barePages: client.usePaginatedQuery<string>("any", { tag: "" }, { initialNumItems: 1 }),
  params: client.useParams<{ id: string }>(),
};

const tested = testing.createTestApp<App>({ env: { KEY: "" } });
export const fromTests = {
  tested,
  mine: tested.user("Ann").query("mine", 1),
  added: tested.guest().mutation("add", ""),
  count: tested.nobody.action("count"),
  untyped: testing.createTestApp().guest().query("any", 1),
  mock: testing.vi.fn((text: string) => text.length),
  value: testing.expect(1),
  page: testing.expect(await tested.guest().open()),
};

testing.it.each([[1, "a"] as const])("%s", (count, text) => count.toFixed() + text.trim());
describe("globals", () => {
  for (const hook of [beforeAll, beforeEach, afterEach, afterAll]) hook(() => __testCtx.db.notes.get(""));
  for (const declare of [it, test]) declare("passes", () => expect(1).toBe(1));
});
