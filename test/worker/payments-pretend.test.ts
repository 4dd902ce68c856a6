import { runInDurableObject } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { beforeAll, expect, it } from "vitest";
import { appHostName } from "../../src/protocol/objects.ts";
import { SHOP, SHOP_PAGE_TEST, shopServer } from "../support/shop.ts";
import { previewOf } from "../support/socket.ts";
import { anonymous, ORIGIN, owner } from "../support/worker.ts";

const TESTS = `import { createTestApp, expect, test } from "capsule/testing";
import type shop from "../server/index";

const app = createTestApp<typeof shop>();
const ann = app.user("Ann");
const heard = () => ann.query("heard");
const refusalOf = (work: Promise<unknown>) => work.then(() => "", (error: Error) => error.message);

test("a payment and its refunds", async () => {
  const url = await ann.mutation("buy", { currency: "EUR" });
  await app.payments.decline(url);
  expect(await heard()).toEqual([]);
  await app.payments.pay(url);
  expect(await refusalOf(app.payments.pay(url))).toContain("paid already");
  const [paid] = await heard();
  expect(paid).toEqual({
    hook: "onPaid", reference: "pack", userId: ann.userId, cents: 9000, currency: "eur", isTest: true,
    paymentId: paid.paymentId, subscriptionId: null, isRenewal: false, email: "ann@example.test",
  });
  await app.payments.refund(url, { cents: 1000 });
  expect(await refusalOf(ann.mutation("refund", paid.paymentId, { cents: 8001 }))).toContain("Only €80.00");
  await ann.mutation("refund", paid.paymentId);
  expect((await heard()).slice(1).map((each) => [each.cents, each.refundedCents, each.isFull])).toEqual([[1000, 1000, false], [8000, 9000, true]]);
  expect(await refusalOf(ann.mutation("refund", paid.paymentId))).toContain("refunded in full");
});

test("a subscription's life", async () => {
  await app.clock.set("2040-01-31T00:00:00Z");
  const url = await ann.mutation("buy", { recurring: "month" });
  await app.payments.pay(url);
  await app.payments.decline(url);
  await app.payments.renew(url);
  await ann.mutation("cancel", (await heard())[0].subscriptionId);
  await app.payments.renew(url);
  const day = (time: number | null) => time && new Date(time).toISOString().slice(5, 10);
  expect((await heard()).map((each) => each.status ? [each.status, day(each.periodEnd), day(each.endsAt)] : each.isRenewal)).toEqual([
    false, ["active", "02-29", null], ["past_due", "03-29", null], true, ["active", "03-29", null], ["active", "03-29", "03-29"], ["canceled", "03-29", "03-29"],
  ]);
});

test("a link lasts for a day", async () => {
  await app.clock.set("2040-01-01T00:00:00Z");
  const [first, second] = [await ann.action("buy"), await ann.action("buy")];
  await app.clock.advance(86_399_999);
  await app.payments.pay(first);
  await app.clock.advance(1);
  expect(await refusalOf(app.payments.pay(second))).toContain("expired");
  expect((await app.payments.list()).map(({ state }) => state)).toEqual(["paid", "expired"]);
});

test("a checkout that came to nothing is kept for 30 days", async () => {
  await app.clock.set("2040-01-01T00:00:00Z");
  await ann.mutation("buy", { reference: "unopened" });
  await app.payments.decline(await ann.mutation("buy", { reference: "declined" }));
  await app.payments.pay(await ann.mutation("buy", { reference: "paid" }));
  const keptAfter = async (ms: number) => {
    await app.clock.advance(ms);
    await ann.mutation("buy");
    return (await app.payments.list()).map(({ reference }) => reference);
  };
  expect(await keptAfter(30 * 86_400_000)).toEqual(["unopened", "declined", "paid", "pack"]);
  expect(await keptAfter(1)).toEqual(["paid", "pack", "pack"]);
});

test("a hook that throws fails the test", async () => {
  await ann.mutation("jam", "onPaid");
  expect(await refusalOf(app.payments.pay(await ann.mutation("buy")))).toContain("The hook onPaid failed: server/index.ts");
  await app.payments.pay(await ann.mutation("buy"), { allowFailures: true });
  expect(await heard()).toEqual([]);
});
`;

let shop: Awaited<ReturnType<typeof previewOf>>;
const buy = (changes?: object): Promise<string> => shop.socket.mutation("buy", ...(changes ? [changes] : []));
const call = (method: string, route: string, body?: unknown) =>
  owner.json(method, `${shop.project.path}/apps/preview${route}`, body);
const inPreview = (url: string) => shop.url + url.slice(url.indexOf("__lakebed"));
const press = (url: string, action: string) => anonymous(inPreview(url), { method: "POST", body: `action=${action}` });
const priced = (cents: number, currency?: string) => buy({ items: [{ name: "A", cents }], currency });

beforeAll(async () => {
  shop = await previewOf({ ...SHOP, "tests/shop.test.ts": TESTS, "tests/page.test.ts": SHOP_PAGE_TEST });
});

it("gives tests a pretend checkout, which a simulated page can click through", async () => {
  expect(await shop.project.run("tests")).toMatch(/6 passed/);
  expect(await shop.project.run("browse / click Buy click Pay")).toContain("onPaid 9000");
  await shop.project.run("lint");
});

it("has a marked pretend checkout in Preview, where the app's words stay text", async () => {
  const url = await buy({ returnTo: "/a/../../thanks?x=1#y" });
  const response = await anonymous(inPreview(url));
  expect(response.headers.get("content-security-policy")).toMatch(/^sandbox .*default-src 'none'/);
  expect(await response.text()).toMatch(/Pretend checkout.*Ten &lt;b&gt;classes.*\$90\.00/s);
  for (const _ of [1, 2])
    expect((await press(url, "pay")).headers.get("location")).toBe(`${ORIGIN}${shop.url}thanks?x=1#y`);
  await press(url, "refund");
  expect((await shop.socket.query("heard")).map(({ hook }) => hook)).toEqual(["onPaid", "onRefunded"]);
  expect((await press(url, "renew")).status).toBe(409);
  expect((await anonymous(`${inPreview(url)}0`)).status).toBe(404);
});

it("records a checkout only if its transaction commits", async () => {
  const url = await shop.socket.mutation("buyAndFail").catch((error) => /https:\S+/.exec(error.message)?.[0]);
  expect((await anonymous(inPreview(url))).status).toBe(404);
});

it("takes what Stripe would, and says what is wrong with the rest", async () => {
  for (const [cents, currency] of [[50], [30, "gbp"], [50, "jpy"], [500, "isk"], [99_999_999]])
    await priced(cents, currency);
  await expect(priced(49)).rejects.toThrow("The total is $0.49, and Stripe takes from $0.50");
  await expect(priced(49, "jpy")).rejects.toThrow("from ¥50 to");
  await expect(priced(550, "isk")).rejects.toThrow("multiples of 100");
  await expect(priced(12.5)).rejects.toThrow("items[0].cents: Give a whole number");
  await expect(priced(500, "euro")).rejects.toThrow("currency:");
  await expect(buy({ items: [{ name: "A", cents: 50_000_000, quantity: 2 }] })).rejects.toThrow("to $999,999.99");
  await expect(buy({ recuring: "month" })).rejects.toThrow("recuring");
  const items = (length: number) => Array.from({ length }, () => ({ name: "A", cents: 100 }));
  await buy({ items: items(100) });
  await buy({ items: items(20), recurring: "year" });
  await expect(buy({ items: items(101) })).rejects.toThrow("items:");
  await expect(buy({ items: items(21), recurring: "year" })).rejects.toThrow("at most 20 items");
  for (const returnTo of ["https://other.test/", "//other.test", "/\\other.test", "thanks"])
    await expect(buy({ returnTo })).rejects.toThrow("returnTo: Give a path in the app");
  await expect(shop.socket.mutation("refund", "pi_1", 500)).rejects.toThrow("options:");
  await shop.socket.mutation("buyMany", 100);
  await expect(shop.socket.mutation("buyMany", 101)).rejects.toThrow("at most 100 times");
});

it("makes 50 refunds of one payment, and no more", async () => {
  await press(await buy({ reference: "crumbs" }), "pay");
  const { paymentId } = (await shop.socket.query("heard")).at(-1);
  await shop.socket.mutation("refundMany", paymentId, 49);
  await expect(shop.socket.mutation("refundMany", paymentId, 2)).rejects.toThrow("at most 50 refunds");
  await shop.socket.mutation("refundMany", paymentId, 1);
  await expect(shop.socket.mutation("refund", paymentId)).rejects.toThrow("at most 50 refunds");
  expect((await shop.socket.query("heard")).at(-1)).toMatchObject({ refundedCents: 50 });
});

it("lists checkouts by the page, finds one, and forgets them with Preview's data", async () => {
  const first = await call("GET", "/payments");
  const second = await call("GET", `/payments?before=${first.next}`);
  expect(new Set([...first.checkouts, ...second.checkouts].map(({ id }) => id)).size).toBe(100);
  await buy({ reference: "needle" });
  expect((await call("GET", "/payments?search=needle")).checkouts).toMatchObject([
    { reference: "needle", state: "new" },
  ]);
  await owner.json("POST", `${shop.project.path}/preview/reset`);
  expect(await call("GET", "/payments")).toEqual({ mode: "pretend", checkouts: [], stuck: [], stuckCount: 0 });
});

it("drops an unpaid checkout once there are 50,000 newer ones", async () => {
  const host = env.APP_HOSTS.getByName(appHostName(shop.project.id, "preview"));
  const url = await buy();
  // The next one is the 49,999th after it.
  await runInDurableObject(host, (_, { storage }) => {
    storage.sql.exec("UPDATE sqlite_sequence SET seq = seq + 49998 WHERE name = 'app_checkouts'");
  });
  for (const status of [200, 404]) {
    await buy();
    expect((await anonymous(inPreview(url))).status).toBe(status);
  }
});

it("has privacy warn of a price that the caller sets, and try no hook as a stranger", async () => {
  const handlers = {
    direct: "(ctx, cents: number) => ctx.payments.checkout({ ...REST, items: [{ name: 'A', cents }] })",
    scaled:
      "(ctx, { euros }: { euros: number }) => { const price = Math.round(euros * 100); return ctx.payments.checkout({ ...REST, items: [{ name: 'A', cents: price }] }); }",
    cart: "(ctx, cart: { cents: number }[]) => ctx.payments.checkout({ ...REST, items: cart.map((item) => ({ name: 'A', cents: item.cents })) })",
    lookedUp:
      "(ctx, size: 's', count: number) => ctx.payments.checkout({ ...REST, items: [{ name: 'A', cents: PRICES[size] * count }] })",
    byOwner:
      "(ctx, cents: number) => ctx.auth.requireRole('owner') && ctx.payments.checkout({ ...REST, items: [{ name: 'A', cents }] })",
  };
  const added = Object.entries(handlers).map(([name, code]) => `${name}: mutation(${code}),`);
  const constants = 'const PRICES = { s: 500 }; const REST = { reference: "a", returnTo: "/" };';
  await shop.project.write({
    "server/index.ts": constants + shopServer().replace("mutations: {", `$& ${added.join("\n")}`),
  });
  const report = await shop.project.run("privacy");
  expect(report.match(/\w+(?= takes a checkout's price)/g)).toEqual(["direct", "scaled", "cart"]);
  expect(report).not.toContain("onPaid");
});

it("refuses a misspelt hook, and tells a lakebed/* app that it has no payments", async () => {
  await shop.project.write({ "server/index.ts": shopServer(["onPayed"]) });
  expect((await shop.project.exec("build")).stdout).toContain("The hooks are onPaid, onRefunded");
  await shop.project.write({
    "server/index.ts": `import { capsule, mutation } from "lakebed/server";
export default capsule({ mutations: { buy: mutation((ctx) => ctx.payments.checkout({})) }, payments: {} });`,
    "client/index.tsx": "export const App = () => <p>Shop</p>;",
  });
  expect((await shop.project.exec("rm -r tests; lint")).stdout).toContain("'payments' does not exist");
});
