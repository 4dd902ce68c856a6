import { createTestApp } from "lakebed/testing";
import type server from "../server/index";

const app = createTestApp<typeof server>();

it("lets only its author or the owner close an issue", async () => {
  const author = app.guest();
  const number = await author.mutation("file", "It rains", "", "Bug");
  await expect(app.guest().mutation("setOpen", number, false)).rejects.toThrow("Only its author");
  await app.user("Owner").mutation("setOpen", number, false);
  expect(await author.query("issue", number)).toMatchObject({ open: false, mayClose: true });
});

it("loads a long list a page at a time", async () => {
  await app.user("Owner").mutation("seed");
  const page = await app.guest().open();
  await expect(page.getByRole("listitem")).toHaveCount(10);
  await page.getByRole("button", { name: "Load more" }).click();
  await expect(page.getByRole("listitem")).toHaveCount(12);
  await page.getByRole("link", { name: "Closed" }).click();
  await expect(page.getByRole("listitem")).toHaveCount(2);
});

it("files an issue, opens its page and takes a comment", async () => {
  const page = await app.guest().open("/new");
  await page.getByLabel("Title").fill("Add a map");
  await page.getByRole("radio", { name: "Feature" }).check();
  await page.getByRole("button", { name: "File issue" }).click();
  expect(page.url()).toBe("/issues/1");
  await page.getByLabel("Your comment").fill("With pins");
  await page.getByRole("button", { name: "Comment" }).click();
  expect(await app.guest().query("issue", 1)).toMatchObject({ kind: "Feature", comments: [{ body: "With pins" }] });
});
