import { runInDurableObject } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { expect, it, onTestFinished, vi } from "vitest";
import { capsuleFiles, todoFiles } from "../support/capsules.ts";
import { connect, tokenFor } from "../support/socket.ts";
import { owner } from "../support/worker.ts";

const INTERNAL = "Something went wrong in the builder. Its log has the details";

const codeOf = async (project, line: string) => JSON.parse((await project.exec(`${line} --json`)).stdout).code;

/** Makes the builder's own SQL fail, as a bug in it would, and gives what it logs from then on. */
async function afterSql(object, damage: string) {
  await runInDurableObject(object, (_, { storage }) => void storage.sql.exec(damage));
  const logged = vi.spyOn(console, "error").mockImplementation(() => {});
  onTestFinished(() => logged.mockRestore());
  return () => logged.mock.calls.splice(0).join("\n");
}

const withoutRows = (object) => afterSql(object, "ALTER TABLE app_rows RENAME TO gone");

it("gives each kind of failure a code, in the shell and on the routes", async () => {
  const project = await owner.createProject({
    files: todoFiles({
      "tests/a.test.ts": 'it("adds", () => expect(1 + 1).toBe(3));',
      "shared/wrong.ts": 'export const count: number = "one";',
    }),
  });
  const codes = {
    build: undefined,
    lint: "lint_failed",
    tests: "tests_failed",
    "tests subtracts": "no_test_matches",
    "browse click Nothing": "page_failed",
    deploy: "gates_failed",
    "logs --live": "not_found",
    "logs --limit 0": "bad_request",
    "db --wrong": "bad_request",
  };
  for (const [line, code] of Object.entries(codes)) expect(await codeOf(project, line), line).toBe(code);
  const route = (name: string) => owner.json("POST", `${project.path}/commands/${name}`);
  expect(await route("deploy")).toMatchObject({ ok: false, code: "gates_failed", forceable: true });

  await project.write({ "server/index.ts": "export default (" });
  for (const line of ["build", "tests", "browse", "deploy"]) expect(await codeOf(project, line)).toBe("build_failed");
  expect(await route("build")).toMatchObject({ ok: false, code: "build_failed", diagnostics: { length: 1 } });
});

it("logs a bug in an operation and answers 500, even when a script hides the exit code", async () => {
  const project = await owner.createProject({ files: todoFiles() });
  const logged = await withoutRows(env.SESSIONS.getByName(project.id));
  await project.write({ "server/index.ts": `${await project.read("server/index.ts")}\nconsole.log("changed");` });
  for (const [route, body] of [["commands/build"], ["commands/deploy"], ["exec", { command: "browse || true" }]]) {
    const response = await owner.requestJson("POST", `${project.path}/${route}`, body);
    expect([response.status, await response.json()]).toEqual([500, { error: { code: "internal", message: INTERNAL } }]);
    expect(logged()).toContain("no such table: app_rows");
  }
  expect((await project.detail()).build).toMatchObject({ ok: false, error: INTERNAL });
  expect(await project.run("echo still here")).toBe("still here\n");
});

it("does not blame a test for a bug that it met, though the test caught it", async () => {
  const test = 'it("catches", () => __testCtx.db.todos.get("x").catch(() => {}));';
  const project = await owner.createProject({ files: todoFiles({ "tests/a.test.ts": test }) });
  await project.run("build");
  const logged = await withoutRows(env.SESSIONS.getByName(project.id));
  const response = await owner.requestJson("POST", `${project.path}/exec`, { command: "tests" });
  expect(response.status).toBe(500);
  expect(logged()).toContain("no such table: app_rows");
});

it.each(["echo new > a.txt", "cp notes.txt a.txt || true", "git init"])(
  "answers 500 when the files cannot be stored: %s",
  async (command) => {
    const project = await owner.createProject({ files: { "notes.txt": "kept" } });
    const logged = await afterSql(
      env.SESSIONS.getByName(project.id),
      "CREATE TRIGGER broken BEFORE INSERT ON nodes BEGIN SELECT RAISE(ABORT, 'no room'); END",
    );
    expect((await owner.requestJson("POST", `${project.path}/exec`, { command })).status).toBe(500);
    expect(logged()).toContain("no room");
    expect(await project.run("ls -A")).toBe("notes.txt\n");
  },
);

it("takes a test file's own mistakes for no bug", async () => {
  const many = 'for (let n = 0; n <= 2000; n++) it("passes " + n, () => {});';
  const project = await owner.createProject({ files: todoFiles({ "tests/a.test.ts": many }) });
  expect(await project.exec("tests")).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining("at most 2000 tests"),
  });
});

it("tells a visitor a bug apart from the app's own error, and keeps its cause for the builder's log", async () => {
  const project = await owner.createProject({ files: todoFiles() });
  const { url } = JSON.parse(await project.run("deploy --json"));
  const visitor = await connect(url, await tokenFor(url));
  const add = (text: string) => visitor.send({ op: "mutation.run", name: "add", args: [text] });
  expect(await add("")).toMatchObject({ code: "handler_failed", error: "Write something first" });
  expect(await visitor.send({ op: "mutation.run", name: "gone" })).toMatchObject({ code: "not_found" });

  const logged = await withoutRows(env.APP_HOSTS.getByName(`live:${project.id}`));
  const bug = { ok: false, code: "internal", error: INTERNAL };
  expect(await add("Milk")).toMatchObject(bug);
  expect(logged()).toContain("no such table: app_rows");
  expect(await visitor.send({ op: "query.subscribe", name: "mine" })).toMatchObject(bug);
  expect(logged()).toContain("no such table: app_rows");
  expect(await project.run("logs --live")).not.toContain("app_rows");
  visitor.close();
});

it("skips a query whose fetch was blocked, in whatever words it then fails, and no other", async () => {
  const build = async (handler: string) => {
    const project = await owner.createProject({ files: capsuleFiles(`queries: { q: query(${handler}) }`) });
    return JSON.parse((await project.exec("build --json")).stdout).smoke[0].status;
  };
  expect(await build(`() => fetch("https://rates.test").catch(() => { throw new Error("No rates"); })`)).toBe(
    "skipped",
  );
  expect(await build(`() => { throw new Error("fetch to rates.test is blocked"); }`)).toBe("failed");
});
