/** A hook notes each call in `heard`, and throws while `switches` has a row of its name. */
const hook = (name: string) => `${name}: (ctx, event) => hear(ctx, "${name}", event),`;

export const shopServer = (hooks = ["onPaid", "onRefunded", "onSubscriptionChanged"]) => `
import { action, type CheckoutOptions, capsule, mutation, number, query, type ServerContext, string, table, userId } from "capsule/server";

const schema = {
  heard: table({ place: number(), hook: string(), event: string(), buyer: userId().optional() }).index("by_place", ["place"]),
  switches: table({ name: string() }),
};

async function hear(ctx: ServerContext<typeof schema>, hook: string, event: { userId: string | null }) {
  // Under a stopped clock, the times of rows begin again after a restart.
  const last = await ctx.db.heard.withIndex("by_place").order("desc").first();
  await ctx.db.heard.insert({ place: (last?.place ?? 0) + 1, hook, event: JSON.stringify(event), buyer: event.userId ?? undefined });
  const switches = await ctx.db.switches.withIndex("by_creation").collect();
  if (switches.some(({ name }) => name === hook)) throw new Error("The shelf is stuck");
}

const PACK = { items: [{ name: "Ten <b>classes</b>", cents: 4500, quantity: 2 }], reference: "pack", returnTo: "/thanks", cancelTo: "/" };

export default capsule({
  name: "Corner Shop",
  schema,
  queries: {
    heard: query(async (ctx) =>
      (await ctx.db.heard.withIndex("by_place").collect()).map(({ hook, event }) => ({ hook, ...JSON.parse(event) }))),
    env: query((ctx) => ctx.env),
  },
  mutations: {
    buy: mutation((ctx, changes?: Partial<CheckoutOptions>) => ctx.payments.checkout({ ...PACK, ...changes })),
    buyAndFail: mutation(async (ctx) => { throw new Error(await ctx.payments.checkout(PACK)); }),
    buyMany: mutation(async (ctx, count: number) => { for (let n = 0; n < count; n++) await ctx.payments.checkout(PACK); }),
    refund: mutation((ctx, id: string, options?: { cents?: number }) => ctx.payments.refund(id, options)),
    refundMany: mutation(async (ctx, id: string, count: number) => { for (let n = 0; n < count; n++) await ctx.payments.refund(id, { cents: 1 }); }),
    cancel: mutation((ctx, id: string, options?: { now?: boolean }) => ctx.payments.cancel(id, options)),
    jam: mutation(async (ctx, name?: string) => {
      for (const { id } of await ctx.db.switches.withIndex("by_creation").collect()) await ctx.db.switches.delete(id);
      if (name) await ctx.db.switches.insert({ name });
    }),
  },
  actions: { buy: action((ctx) => ctx.payments.checkout(PACK)) },
  ${hooks.length > 0 ? `payments: { ${hooks.map(hook).join(" ")} },` : ""}
});
`;

const CLIENT = `import { createClient } from "capsule/client";
import type app from "../server/index";

const client = createClient<typeof app>();

export function App() {
  const heard = client.useQuery("heard") ?? [];
  const buy = client.useMutation("buy");
  return (
    <main>
      <h1>{location.pathname.endsWith("/thanks") ? "Thank you" : "Corner Shop"}</h1>
      <button type="button" onClick={async () => { location.href = await buy(); }}>Buy</button>
      <button type="button" onClick={async () => { location.href = await buy({ recurring: "month" }); }}>Subscribe</button>
      <ul>{heard.map(({ hook, cents }) => <li>{hook} {cents}</li>)}</ul>
    </main>
  );
}
`;

/** A `capsule/*` app that sells a pack of 2 x $45.00. Its query `heard` gives every call of its hooks. */
export const SHOP = { "server/index.ts": shopServer(), "client/index.tsx": CLIENT };

/** A test that clicks through the pretend checkout, for the simulated page and for the real browser. */
export const SHOP_PAGE_TEST = `import { createTestApp, expect, test } from "capsule/testing";

test("a visitor is declined, and then pays", async () => {
  const app = createTestApp();
  const page = await app.user("Ann").open("/");
  await page.getByRole("button", { name: "Buy" }).click();
  await expect(page.getByText("Pretend checkout.")).toBeVisible();
  await page.getByRole("button", { name: "Decline" }).click();
  await expect(page.getByText("The card was declined")).toBeVisible();
  await page.getByRole("button", { name: "Pay" }).click();
  await expect(page.getByRole("heading", { name: "Thank you" })).toBeVisible();
  await expect(page.getByText("onPaid 9000")).toBeVisible();
  const [{ url }] = await app.payments.list();
  await app.payments.refund(url, { cents: 500 });
  await expect(page.getByText("onRefunded 500")).toBeVisible();
});
`;
