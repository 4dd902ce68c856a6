import { createTestApp } from "lakebed/testing";
import type server from "../server/index";

const app = createTestApp<typeof server>();

it("keeps each list private", async () => {
  const [owner, stranger] = [app.guest(), app.guest()];
  const id = await owner.mutation("add", "Water the plants");
  expect(await stranger.query("todos")).toEqual([]);
  await expect(stranger.mutation("setDone", id, true)).rejects.toThrow("no such todo");
  await expect(stranger.mutation("remove", id)).rejects.toThrow("no such todo");
  expect(await owner.query("todos")).toMatchObject([{ text: "Water the plants", done: false }]);
});

it("refuses an empty todo", async () => {
  await expect(app.guest().mutation("add", "  ")).rejects.toThrow("A todo");
});

it("adds, finishes and clears todos, in step across two tabs", async () => {
  const user = app.guest();
  const [page, otherTab] = [await user.open(), await user.open()];
  for (const text of ["Buy milk", "Post the letter"]) {
    await page.getByLabel("New todo").fill(text);
    await page.getByRole("button", { name: "Add" }).click();
  }
  await page.getByRole("checkbox", { name: "Buy milk" }).check();
  await expect(otherTab.getByText("1 of 2 done")).toBeVisible();
  await otherTab.getByRole("button", { name: "Clear done" }).click();
  await expect(page.getByRole("listitem")).toHaveCount(1);
  await expect(page.getByText("Post the letter")).toBeVisible();
});
