import { createTestApp } from "lakebed/testing";
import type server from "../server/index";

const app = createTestApp<typeof server>();

beforeEach(() => app.user("Owner").mutation("seed"));

it("keeps rooms apart, and user ids on the server", async () => {
  const writer = app.guest();
  await writer.mutation("send", "ideas", "A picnic");
  const seen = await app.guest().query("messages", "ideas");
  expect(seen).toMatchObject([{ body: "A picnic", mine: false }]);
  expect(JSON.stringify(seen)).not.toContain(writer.userId);
  expect(await writer.query("messages", "general")).toEqual([]);
});

it("lets only its author delete a message", async () => {
  const writer = app.guest();
  const id = await writer.mutation("send", "general", "Oops");
  await expect(app.guest().mutation("deleteMessage", id)).rejects.toThrow("Only its author");
  await writer.mutation("deleteMessage", id);
  expect(await writer.query("messages", "general")).toEqual([]);
});

it("shows a new room and its messages to everyone at once", async () => {
  const [host, visitor] = [await app.user("Host").open(), await app.guest().open()];
  await host.getByLabel("New room").fill("Café talk");
  await host.getByRole("button", { name: "Open" }).click();
  await visitor.getByRole("link", { name: "café-talk" }).click();
  await host.getByLabel("Message").fill("Welcome");
  await host.getByRole("button", { name: "Send" }).click();
  await expect(visitor.getByRole("listitem")).toContainText("Host");
  await expect(visitor.getByRole("listitem")).toContainText("Welcome");
});
