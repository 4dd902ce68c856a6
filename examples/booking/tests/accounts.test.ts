import { beforeEach, expect, it } from "capsule/testing";
import { addClass, app, member, subjectsTo, TODAY, teacher } from "./studio";

beforeEach(() => app.clock.set(TODAY));

it("takes a visitor from signing up to a booked class", async () => {
  await addClass(2);
  const page = await app.guest().open("/account");
  await page.getByRole("button", { name: "Create an account" }).click();
  await page.getByLabel("Email").fill("new@example.test");
  await page.getByLabel("Password", { exact: true }).fill("warm mats at dawn");
  await page.getByRole("button", { name: "Sign up" }).click();
  const [mail] = await app.mail.list({ to: "new@example.test" });
  await page.getByLabel("Code").fill(mail?.text.match(/\d{8}/)?.[0] ?? "");
  await page.getByRole("button", { name: "Continue" }).click();

  await page.getByRole("link", { name: "Buy a pack" }).click();
  await page.getByRole("button", { name: "Buy: Five classes" }).click();
  await page.getByRole("button", { name: "Pay" }).click();
  await expect(page.getByText("5 classes left")).toBeVisible();

  await page.getByRole("link", { name: "Book a class" }).click();
  await page.getByRole("button", { name: /^Book: Flow/ }).click();
  await expect(page.getByRole("link", { name: "My classes · 4 left" })).toBeVisible();
  expect(await subjectsTo("new@example.test")).toContain("You are booked: Flow");
});

it("shows rosters to teachers, and revenue to the owner alone", async () => {
  const [flow, booked] = [await addClass(2), await member("Member")];
  await booked.mutation("book", flow);
  expect(await teacher.query("rosters")).toMatchObject([{ booked: [{ email: "member@example.test" }] }]);
  await expect(teacher.query("revenue")).rejects.toThrow("owner");
  await expect(booked.query("rosters")).rejects.toThrow("teacher");
  await expect(booked.mutation("callOff", flow)).rejects.toThrow("teacher");
  await expect(app.guest().mutation("book", flow)).rejects.toThrow("Sign in");
});

it("lets a teacher add a class by the studio's clock", async () => {
  const page = await teacher.open("/staff");
  await page.getByRole("button", { name: "New class" }).click();
  await page.getByLabel("Title").fill("Stretch");
  await page.getByLabel("Starts").fill("2031-05-09T08:00");
  await page.getByRole("button", { name: "Add class" }).click();
  await expect(page.getByRole("heading", { name: "Stretch" })).toBeVisible();
  expect(await app.guest().query("timetable")).toMatchObject([{ startsAt: Date.parse("2031-05-09T07:00:00Z") }]);
});
