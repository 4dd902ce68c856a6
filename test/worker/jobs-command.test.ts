import { expect, it, vi } from "vitest";
import { reminderFiles } from "../support/reminders.ts";
import { liveOf } from "../support/socket.ts";
import { owner } from "../support/worker.ts";

it("prints an app's crons, and its queued and failed jobs", async () => {
  const { project, socket } = await liveOf(reminderFiles());
  await socket.mutation("book", "Ann");
  await socket.mutation("start", "crash");
  await vi.waitFor(async () => expect(await project.run("jobs --live")).toContain("\nfailed:"), { timeout: 10_000 });
  const printed = await project.run("jobs --live");
  expect(
    printed
      .replace(/\d{4}-\S+Z/g, "TIME")
      .replace(/"[\w-]{36}"/, "ID")
      .replace(/:\d+:\d+/, ""),
  ).toBe(`crons:
  evening "0 18 * * *" Europe/Lisbon: next at TIME, has not run
jobs:
  remind: 1 queued, next at TIME, has not run
  walkIn: has not run
  crash: 1 failed, last failed at TIME
failed:
  TIME crash [], try 1 failed: server/index.ts: No such teacher
queued:
  TIME remind [ID]
`);
  await owner.json("POST", `${project.path}/apps/live/jobs/pause`);
  expect(await project.run("jobs --live --json | jq -r .pausedBy")).toBe("person\n");
  await project.run("build");
  expect(await project.run("jobs")).toContain("remind: has not run");
});
