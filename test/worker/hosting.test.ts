import { expect, it } from "vitest";
import { capsuleFiles, TODO_SERVER } from "../support/capsules.ts";
import { connect } from "../support/socket.ts";
import { anonymous, owner } from "../support/worker.ts";

it("serves a deployed app, with each visitor's own rows", async () => {
  const project = await owner.createProject({ files: capsuleFiles(TODO_SERVER) });
  expect(await project.run("lint")).toBe("No problems found.\n");
  expect(await project.run("build")).toContain("mine: ok, []");
  const { url } = JSON.parse(await project.run("deploy --json"));
  expect(url).toBe("https://builder.test/a/todos/");
  const [first, second] = [await connect(url), await connect(url)];
  await first.query("mine");
  await first.mutation("add", "Milk");
  await expect.poll(() => first.latest("mine")).toMatchObject([{ text: "Milk", done: false }]);
  expect(await second.query("mine")).toEqual([]);
  expect(await (await anonymous(`${url}api/count`)).json()).toEqual({ count: 1 });
});
