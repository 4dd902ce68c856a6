import { capsuleFiles } from "../support/capsules.ts";
import { serveLoopback } from "../support/loopback.ts";
import { PAGE_TEST, reminderFiles } from "../support/reminders.ts";
import { ask, expect, test, writes } from "./real-builder.ts";

async function passesTime({ owner, model }) {
  const project = await owner.createProject({ files: reminderFiles() });
  await owner.json("PUT", `${project.path}/secrets/MAIL_KEY`, { value: "real-key-0123456789" });
  const seen = await project.run("browse --real fake mail.example Sent click Book click walkIn advance 400d reload");
  expect(seen).toContain("Ann is reminded\nWalk-in waits");
  expect(seen).toMatch(/Server (\S{16}).*\nPage \1/);
  expect(await project.run("browse --real click Book advance 1h")).toContain("POST mail.example/send was not faked");

  const keyTest = `it("has a made-up key", async () => { await ann.open(); expect(await ann.action("key")).toBe("made-up-MAIL_KEY"); });`;
  const fileTest = `it("uploads", async () => { await ann.open(); const key = await app.upload(ann); expect([await app.canRead(ann, key), await app.canRead(app.guest(), key)]).toEqual([true, false]); });`;
  model.play(writes(reminderFiles(PAGE_TEST + keyTest + fileTest)), { text: "Done" });
  const run = await ask(owner, project);
  expect(run.checks.find(({ name }) => name === "real browser").output).toContain("ran 4 page tests");
  expect(run).toMatchObject({ verified: true });
}

test("the real browser's app has a test's clock, jobs and fakes, and made-up secrets", ({ checking }) =>
  passesTime(checking));

test("so has one in a frame", { tag: "@slow" }, ({ operators }) => passesTime(operators));

test("a lakebed/* app there calls its allowed hosts, and the check says so", async ({ checking: { owner } }) => {
  const prices = await serveLoopback(async () => new Response("Nine euros"));
  try {
    const { host } = new URL(prices.origin);
    const server = `queries: { price: query(async () => (await fetch("${prices.origin}/price?of=tea")).text()) }`;
    const client = `import { useQuery } from "lakebed/client"; export const App = () => <p>{useQuery("price")}</p>;`;
    const project = await owner.createProject({ files: capsuleFiles(server, { "client/index.tsx": client }) });
    await owner.json("PUT", `${project.path}/allowed-hosts`, { hosts: [host] });
    expect(await project.run("browse --real")).toContain(`Nine euros\nreal calls to other hosts:\n  GET ${host}/price`);
  } finally {
    await prices.stop();
  }
});
