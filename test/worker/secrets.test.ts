import { expect, it } from "vitest";
import { capsuleFiles } from "../support/capsules.ts";
import { connect, liveOf } from "../support/socket.ts";
import { owner } from "../support/worker.ts";

const VALUE = 'a "long" välue/91c7';
const FILES = capsuleFiles(`schema: { t: table({ a: string() }) },
  queries: { env: query((ctx) => { console.log("using", ctx.env.API_KEY); const { OWNER_USER_ID: _, ...env } = ctx.env; return env; }) },
  mutations: { keep: mutation((ctx) => ctx.db.t.insert({ a: ctx.env.API_KEY! })) }`);

const secretsOf = (project) => ({
  set: (name: string, value: string) => owner.json("PUT", `${project.path}/secrets/${name}`, { value }),
  remove: (name: string) => owner.json("DELETE", `${project.path}/secrets/${name}`),
  list: () => owner.json("GET", `${project.path}/secrets`),
});

it("reaches Preview and the live app at once, and lists names alone", async () => {
  const { project, socket } = await liveOf(FILES);
  await project.run("build");
  const preview = await connect((await project.detail()).previewUrl);
  const secrets = secretsOf(project);
  await Promise.all([socket.query("env"), preview.query("env")]);
  await secrets.set("API_KEY", VALUE);
  await expect
    .poll(() => [socket.latest("env"), preview.latest("env")])
    .toEqual([{ API_KEY: VALUE }, { API_KEY: VALUE }]);
  expect(await secrets.list()).toEqual({ names: ["API_KEY"] });
  expect(await (await liveOf(FILES)).socket.query("env")).toEqual({});
  await secrets.remove("API_KEY");
  await expect.poll(() => socket.latest("env")).toEqual({});
});

it("is not taken from a request in another encoding", async () => {
  const project = await owner.createProject();
  const body = Buffer.from(JSON.stringify({ value: VALUE }), "latin1");
  const response = await owner.request(`${project.path}/secrets/A`, { method: "PUT", body });
  expect([response.status, (await response.json()).error.message]).toEqual([400, expect.stringContaining("not UTF-8")]);
  expect(await secretsOf(project).list()).toEqual({ names: [] });
});

it("is removed from logs and from whatever a command prints", async () => {
  const { project, socket } = await liveOf(FILES);
  await secretsOf(project).set("API_KEY", VALUE);
  await Promise.all([socket.query("env"), socket.mutation("keep")]);
  await project.write({ "a.test.ts": 'it("shows", () => expect(__testCtx.env.API_KEY).toBe(""));' });
  for (const command of ["build", "build --json", "logs --live", "db t --live", "db t --live --json", "tests"]) {
    const { stdout } = await project.exec(command);
    expect(stdout, command).toContain("[redacted]");
    expect(stdout, command).not.toContain("91c7");
  }
});

it("takes an env file's values, and never stores the file", async () => {
  const { project, socket } = await liveOf(FILES);
  const file = `\ufeff# Keys\r\n\r\nexport API_KEY='${VALUE}'\r\n EMPTY =\r\nURL=https://a.test/#x=1\r\nTAG = "a # 1"\r\nINK= #fff\r\nSEAT=row # 2`;
  await project.write({ "my app/.env.lakebed.server": file });
  await project.run("echo ONE=1 > .env.lakebed.server; echo TWO=2 >> .env.lakebed.server");
  expect(await socket.query("env")).toEqual({
    API_KEY: VALUE,
    EMPTY: "",
    URL: "https://a.test/#x=1",
    TAG: "a # 1",
    INK: "#fff",
    SEAT: "row # 2",
    ONE: "1",
    TWO: "2",
  });
  expect(await project.run("find . -name '.env*'")).toBe("");
});

it.each([
  ["GOOD=1\nhunter2hunter2", ".env.lakebed.server:2:1: A line is NAME=value"],
  [Buffer.from("A=hunter2é", "latin1"), ".env.lakebed.server is not UTF-8 text"],
  [Buffer.from("\ufeffA=hunter2", "utf16le"), ".env.lakebed.server is not UTF-8 text"],
  ["LAKEBED_X=1", "cannot start with LAKEBED_"],
  ["1A=1", "starts with no digit"],
  [`A=${"x".repeat(16_385)}`, "at most 16,384 bytes"],
  [Array.from({ length: 65 }, (_, n) => `K${n}=1`).join("\n"), "at most 64 secrets"],
])("refuses a wrong env file whole, without quoting it (%#)", async (file, cause) => {
  const project = await owner.createProject();
  const refusal = await project.write({ ".env.lakebed.server": file }).catch(({ message }) => message);
  expect(refusal).toContain(cause);
  expect(refusal).not.toContain("hunter2");
  expect(await secretsOf(project).list()).toEqual({ names: [] });
});

it("is removed whole when another secret is a part of it, or when it is not well-formed text", async () => {
  const files = capsuleFiles('queries: { all: query((ctx) => [ctx.env.SHORT, ctx.env.LONG, ctx.env.ODD].join(" ")) }');
  const project = await owner.createProject({ files });
  for (const [name, value] of Object.entries({ SHORT: "abcdefgh", LONG: "abcdefgh-tail", ODD: "half-a-pair\ud800" }))
    await secretsOf(project).set(name, value);
  expect(await project.run("build")).toContain('all: ok, "[redacted] [redacted] [redacted]"');
});
