import { createTestApp } from "lakebed/testing";
import type server from "../server/index";

const app = createTestApp<typeof server>();

const deliver = (secret: string, body: string) =>
  app.nobody.fetch(`/api/hook?inbox=${secret}`, { method: "POST", body, headers: { authorization: "Bearer hidden" } });

it("shows a delivery to the inbox's owner alone, without its credentials", async () => {
  const owner = app.guest();
  expect((await deliver(await owner.mutation("newAddress"), "ping")).status).toBe(202);
  const [delivery] = await owner.query("deliveries");
  expect(delivery?.body).toBe("ping");
  expect(delivery?.headers).not.toContain("hidden");
  expect(await app.guest().query("deliveries")).toEqual([]);
});

it("closes the old address when a new one is made", async () => {
  const owner = app.guest();
  const old = await owner.mutation("newAddress");
  await owner.mutation("newAddress");
  expect((await deliver(old, "ping")).status).toBe(404);
});

it("lists a delivery as it arrives", async () => {
  const page = await app.guest().open();
  await page.getByRole("button", { name: "Get an address" }).click();
  await page.getByRole("button", { name: "Send a test" }).click();
  await expect(page.getByRole("button", { name: "Delete delivery 1" })).toBeVisible();
  expect(await page.outline()).toContain("order.paid");
});
