import { expect, it } from "vitest";
import { owner } from "../support/worker.ts";

const { starters } = await owner.json("GET", "/v1/starters");

it("offers six starters", () => {
  expect(starters.map(({ id }) => id)).toEqual(
    expect.arrayContaining(["booking", "chat", "signup-sheet", "todos", "tracker", "webhook-inbox"]),
  );
});

it.each(starters.map(({ id }) => id))("%s builds, lints with no warning, passes its tests and renders", async (id) => {
  const project = await owner.createProject({ starter: id });
  await project.run("build");
  expect(await project.run("lint")).toBe("No problems found.\n");
  expect(await project.run("tests")).toMatch(id === "minimal" ? /no tests/ : /[1-9] passed, 0 failed, 0 skipped/);
  expect(await project.run("browse")).toContain("heading");
});
