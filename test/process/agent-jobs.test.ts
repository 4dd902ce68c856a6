import { expect, it, vi } from "vitest";
import { warmBuilder } from "../support/agent.ts";
import { reminderFiles } from "../support/reminders.ts";
import { bash, writeFile } from "../support/scripted-model.ts";

const { model, newProject } = await warmBuilder();
const DONE = { text: "Done" };

it("tells the model once of a test that lacks a fake, and leaves the run unverified", async () => {
  const project = await newProject({ files: reminderFiles() });
  const test = `it("reminds", async () => { await ann.mutation("book", "Bo"); await app.clock.advance("1h"); });`;
  model.play({ calls: [writeFile("tests/a.test.ts", reminderFiles(test)["tests/a.test.ts"])] }, DONE, DONE);
  const run = await project.ask("Test it");
  expect(model.requests.at(-1).messages.at(-1).text).toContain('Call app.fakeFetch("mail.example/send", answer)');
  expect(run.verified).toBe(false);
  expect(run.checks.find(({ name }) => name === "tests")).toMatchObject({ ok: true, caveat: "unchecked" });
});

it("masks the arguments and errors of a live app's jobs for the model", async () => {
  const files = reminderFiles();
  files["server/index.ts"] = files["server/index.ts"]
    .replace('"No such teacher"', '"No mailbox zoe@mail.test"')
    .replace(
      "mutations: {",
      `mutations: { async seed(ctx) {
        await ctx.db.bookings.insert({ name: "", startsAt: 1 });
        await ctx.jobs.add("crash", ["Zoë", { to: "Zoë" }, 7, "Zoë ".repeat(100)]);
      },`,
    );
  const project = await newProject({ files });
  await project.run("deploy --force");
  await vi.waitFor(async () => expect(await project.run("jobs --live")).toMatch(/Zoë.*zoe@mail/), { timeout: 10_000 });
  model.play({ calls: [bash("jobs --live"), bash("jobs --live --json")] }, DONE);
  await project.ask("Look");
  expect(model.results().join()).not.toMatch(/Zoë|zoe@/);
  expect(model.results()[0]).toMatch(/crash \["\[hidden\]",\{"to":"\[hidden\]"\},7,.*No mailbox \[email\]/);
});
