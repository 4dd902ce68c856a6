import { createTestApp, expect, it } from "lakebed/testing";
import type server from "../server/index";

const app = createTestApp<typeof server>();

it("keeps a todo to its owner", async () => {
  const todo = await app.user("Ann").mutation("add", "Water the plants");
  expect(await app.user("Bob").query("todos")).toEqual([]);
  await expect(app.user("Bob").mutation("remove", todo.id)).rejects.toThrow("No such todo");
});
