import { createTestApp } from "lakebed/testing";
import type server from "../server/index";

const app = createTestApp<typeof server>();

const organiser = app.user("Owner");
let shift = "";
beforeEach(async () => {
  shift = await organiser.mutation("addShift", "Rake leaves", "Sunday", 1);
});

it("gives no shift more volunteers than it has places", async () => {
  await app.guest().mutation("signUp", shift, "First", "first@example.test");
  await expect(app.guest().mutation("signUp", shift, "Second", "second@example.test")).rejects.toThrow("full");
});

it("shows email addresses to the organiser alone", async () => {
  await app.guest().mutation("signUp", shift, "=SUM(1)", "first@example.test");
  const stranger = app.user("Stranger");
  expect(JSON.stringify(await stranger.query("sheet"))).not.toContain("@");
  expect(await stranger.query("roster")).toBeNull();
  expect((await stranger.fetch("/api/signups.csv")).status).toBe(403);
  await expect(stranger.mutation("deleteShift", shift)).rejects.toThrow("Only the organiser");
  const csv = await (await organiser.fetch("/api/signups.csv")).text();
  expect(csv).toContain(`"Rake leaves","Sunday","'=SUM(1)","first@example.test"`);
});

it("takes a sign-up, which the organiser sees and downloads", async () => {
  const [page, admin] = [await app.guest().open(), await organiser.open("/admin")];
  await page.getByRole("button", { name: "Sign up" }).click();
  await page.getByLabel("Name").fill("Volunteer");
  await page.getByLabel("Email").fill("volunteer@example.test");
  await page.getByRole("button", { name: "Confirm" }).click();
  await expect(page.getByText("Volunteer (you)")).toBeVisible();
  await expect(admin.getByText("1 of 1 places filled")).toBeVisible();
  await admin.getByRole("button", { name: "Download CSV" }).click();
  expect(admin.events.join()).toContain("signups.csv");
});
