import { beforeEach, expect, it } from "capsule/testing";
import { addClass, app, member, TODAY } from "./studio";

beforeEach(() => app.clock.set(TODAY));

it("gives a pack's classes only once it is paid, and takes them back with a refund", async () => {
  const buyer = app.user("Buyer");
  const checkout = await buyer.mutation("buy", "five");
  await app.payments.decline(checkout);
  await expect(buyer.mutation("book", await addClass(1))).rejects.toThrow("Buy a pack");
  await app.payments.pay(checkout);
  expect(await buyer.query("account")).toMatchObject({ balance: 5 });
  await app.payments.refund(checkout, { cents: 2600 });
  expect(await buyer.query("account")).toMatchObject({ balance: 3 });
  await app.payments.refund(checkout);
  expect(await buyer.query("account")).toMatchObject({ balance: 0 });
});

it("charts revenue by week, after refunds", async () => {
  await member("First");
  await app.clock.advance("7d");
  const checkout = await app.user("Second").mutation("buy", "ten");
  await app.payments.pay(checkout);
  await app.payments.refund(checkout, { cents: 1000 });

  const page = await app.user("Owner").open("/staff");
  await expect(page.getByText("€165 in 8 weeks, after refunds")).toBeVisible();
  await expect(page.getByRole("list", { name: "Revenue by week" })).toContainText(/€65\s*5 May\s*€100\s*12 May/);
});
