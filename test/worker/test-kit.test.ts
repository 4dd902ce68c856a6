import { expect, it } from "vitest";
import { todoFiles } from "../support/capsules.ts";
import { owner } from "../support/worker.ts";

const HEAD = `import { createTestApp, vi } from "lakebed/testing";
import type server from "../server/index";
const app = createTestApp<typeof server>();
`;

async function runTests(body: string, others = {}) {
  const project = await owner.createProject({ files: todoFiles({ "tests/app.test.tsx": HEAD + body, ...others }) });
  const { stdout, stderr, exitCode } = await project.exec("tests --json");
  expect(stderr).toBe("");
  return { project, exitCode, ...JSON.parse(stdout) };
}

const failures = (report) =>
  report.tests.filter(({ status }) => status === "failed").map(({ name, message }) => `${name}: ${message}`);

it("calls handlers as any user, on a fresh database for each test, with types that pass lint", async () => {
  const report = await runTests(`
const order: string[] = [];
describe("todos", () => {
  beforeAll(() => order.push("all"));
  beforeEach(async () => { order.push("each"); await __testCtx.db.todos.insert({ text: "Seeded", ownerId: app.user("Alice").userId }); });
  afterEach(() => order.push("after"));
  afterAll(() => order.push("end"));
  it("keeps users apart", async () => {
    await app.user("Bob").mutation("add", "Tea");
    expect((await app.user("Alice").query("mine")).map((todo) => todo.text.toUpperCase())).toEqual(["SEEDED"]);
    await expect(app.nobody.query("mine")).rejects.toThrow("needs a session");
    expect(await (await app.nobody.fetch("/api/count")).json()).toEqual({ count: 2 });
  });
  it("starts afresh", async () => {
    const [row, ...rest] = await __testCtx.db.todos.withIndex("by_creation").collect();
    expect([row?.text.length, rest]).toEqual([6, []]);
  });
});
it("ran the hooks in order", () => expect(order.join()).toBe("all,each,after,each,after,end"));
it("moves a guest's rows", async () => {
  const guest = app.guest();
  await guest.mutation("add", "Mine");
  expect(await (await app.upgrade(guest, "Cara")).query("mine")).toHaveLength(1);
  expect(await app.db.todos.withIndex("by_owner", (q) => q.eq("ownerId", guest.userId)).count()).toBe(0);
});
it.skip("later", () => expect(1).toBe(2));
it.each([[1, 2], [2, 4]])("doubles %i", (given, doubled) => expect(vi.fn((n: number) => n * 2)(given)).toBe(doubled));`);
  expect(failures(report)).toEqual([]);
  expect(report).toMatchObject({ exitCode: 0, passed: 6, skipped: 1 });
  expect(await report.project.run("lint")).toBe("No problems found.\n");
  expect(await report.project.run("tests doubles")).toBe(
    "ok   tests/app.test.tsx > doubles 1\nok   tests/app.test.tsx > doubles 2\n2 passed, 0 failed, 0 skipped\n",
  );
  expect((await report.project.exec("tests nothing-like-it")).exitCode).toBe(1);
});

const MATCHERS = [
  ["1", "toBe(1)", "toBe(2)"],
  ["{ a: [1], b: undefined }", "toEqual({ a: [1] })", "toEqual({ a: [1, 2] })"],
  ["{ b: undefined }", "toStrictEqual({ b: undefined })", "toStrictEqual({})"],
  ["[{ a: 1, b: 2 }]", "toMatchObject([{ a: 1 }])", "toMatchObject([{ a: 2 }])"],
  ["new Map([[1, new Set([2])]])", "toEqual(new Map([[1, new Set([2])]]))", "toEqual(new Map([[1, new Set([3])]]))"],
  ["new Date(5)", "toEqual(new Date(5))", "toEqual(new Date(6))"],
  [
    '{ id: "x", n: [1, 2] }',
    "toEqual({ id: expect.any(String), n: expect.arrayContaining([2]) })",
    "toEqual(expect.objectContaining({ id: expect.any(Number) }))",
  ],
  ["0", "toBeFalsy()", "toBeTruthy()"],
  ["null", "toBeNull()", "toBeUndefined()"],
  ["2", "toBeGreaterThan(1)", "toBeLessThanOrEqual(1)"],
  ["0.1 + 0.2", "toBeCloseTo(0.3)", "toBeCloseTo(0.31)"],
  ["[1, { a: 1 }]", "toContainEqual({ a: 1 })", "toContain(2)"],
  ['"hello"', "toMatch(/^h/)", "toHaveLength(4)"],
  ["{ a: { b: [7] } }", 'toHaveProperty("a.b[0]", 7)', 'toHaveProperty("a.c")'],
  ['() => { throw new TypeError("bad"); }', "toThrow(TypeError)", 'toThrow("good")'],
  ["() => {}", "not.toThrow()", "toThrow()"],
  ["Promise.resolve(1)", "resolves.toBe(1)", "rejects.toThrow()"],
  ['Promise.reject(new Error("no"))', 'rejects.toMatchObject({ message: "no" })', "resolves.toBeDefined()"],
  ["1", "toBeOneOf([1, 2])", "toSatisfy((n: number) => n > 1)"],

  // Released verdicts, where Vitest's own differ on one side or both.
  ["{ a: {} }", "toMatchObject({ a: { note: undefined } })", "not.toMatchObject({ note: undefined })"],
  ["{ a: 1 }", "toEqual(expect.objectContaining({ note: undefined }))", "toMatchObject({ a: {} })"],
  ["null", 'not.toHaveProperty("a")', "toEqual(expect.any(Object))"],
  ["null", "not.toMatch(/a/)", "toEqual(expect.arrayContaining([]))"],
  ["undefined", "not.toHaveLength(0)", "toBeOneOf([])"],
  ["null", "not.toEqual(expect.objectContaining({}))", "toBeCloseTo(0)"],
  ["{ a: 1 }", "not.toHaveLength(1)", 'not.toContain("a")'],
  ["[NaN]", "toContain(NaN)", "not.toContain(NaN)"],
  ['["a", "a"]', "toEqual(Array(2).fill(expect.stringMatching(/a/g)))", 'toEqual([expect.stringContaining("b"), "a"])'],
  ["new (class { get cents() { return 5; } })()", "toEqual({ cents: 5 })", "toStrictEqual({ cents: 5 })"],
  ["new Set([{ a: 1 }, { a: 1 }])", "toMatchObject(new Set([{}, {}]))", "toEqual(new Set([{ a: 1 }, { a: 2 }]))"],
  ["new Uint8Array([1]).buffer", "toEqual(new Uint8Array([1]).buffer)", "toEqual(new Uint8Array([2]).buffer)"],
  ['Object.assign(new Error("no"), { code: 1 })', 'toEqual(new Error("no"))', 'toEqual(new TypeError("no"))'],
  ['() => { throw new TypeError("bad"); }', 'toThrow(new Error("bad"))', 'toThrow(new TypeError("ba"))'],
  ["Promise.reject(404)", 'rejects.toThrow("404")', "rejects.toThrow(Error)"],
  ["1", "resolves.toBe(1)", "resolves.toThrow()"],
  ["async () => 1", "resolves.toBe(1)", "rejects.toBe(1)"],
];

it("passes and fails each matcher as it should", async () => {
  const body = MATCHERS.flatMap(([value, ...matchers]) =>
    matchers.map((matcher) => `it("case", () => expect(${value}).${matcher});`),
  );
  const { tests, project } = await runTests(body.join("\n"));
  expect(await project.run("lint")).toBe("No problems found.\n");
  expect(tests.map(({ status }, index) => `${status} ${body[index]}`)).toEqual(
    body.map((line, index) => `${index % 2 ? "failed" : "passed"} ${line}`),
  );
  for (const [index, { message }] of tests.entries())
    if (index % 2)
      expect(message).toMatch(new RegExp(`^tests/app.test.tsx:${index + 4}:\\d+: (TypeError: )?Expected `));
});

it("has mocks, and says what was expected and what was found", async () => {
  const report = await runTests(`it("mocks", async () => {
  const load = vi.fn<[number], Promise<string>>().mockResolvedValue("later").mockResolvedValueOnce("first");
  expect([await load(1), await load(2)]).toEqual(["first", "later"]);
  expect(load).toHaveBeenNthCalledWith(2, expect.closeTo(2.001));
  expect(load).toHaveLastResolvedWith("later");
  vi.spyOn(Math, "random").mockReturnValue(2);
  expect(Math.random()).toBe(2);
  vi.restoreAllMocks();
  expect(Math.random()).toBeLessThan(1);
});
it("calls", () => { const save = vi.fn(); save({ n: 1 }); expect(save).toHaveBeenCalledWith({ n: 2 }); });
it("rows", () => expect([{ id: 1, text: "Tea" }], "Alice's").toEqual([{ id: expect.any(String), text: "Tea" }]));
it("kinds", () => expect("2").toBeGreaterThan(1));`);
  expect(failures(report).map((line) => line.replace(/:\d+: /, " "))).toEqual([
    "calls: tests/app.test.tsx:14 Expected a mock with the calls [[{ n: 1 }]] to have been called with { n: 2 }",
    `rows: tests/app.test.tsx:15 Alice's: Expected [{ id: 1, text: "Tea" }] to equal [{ id: expect.any([Function String]), text: "Tea" }]`,
    'kinds: tests/app.test.tsx:16 TypeError: actual value must be number or bigint, received "string"',
  ]);
  expect(await report.project.run("lint")).toBe("No problems found.\n");
});

it("declares exactly the matchers that it has", async () => {
  const report = await runTests('it("misspells", () => Object(expect(1)).toBee(1));');
  const offered = report.tests[0].message.split("It has ")[1].split(", ");
  const docs = await report.project.run("cat /docs/testing.d.ts");
  expect(docs.match(/\bto[A-Z]\w*(?=\(.*\): Result;)/g).sort()).toEqual(offered.sort());
  expect(docs).not.toMatch(/@vitest|chai/i);
});

it("fails a test that forgets to await, or that never ends, and goes on", async () => {
  const report = await runTests(`it("forgets", () => { expect(Promise.resolve(1)).resolves.toBe(2); });
it("loops", () => { for (;;); });
it("hangs", () => new Promise(() => {}));
it("goes on", async () => expect(await app.guest().query("mine")).toEqual([]));`);
  expect(failures(report)).toEqual([
    expect.stringContaining("Expected 1 to be 2"),
    expect.stringContaining("computed for more than"),
    expect.stringContaining("can never settle"),
  ]);
  expect(report).toMatchObject({ exitCode: 1, passed: 1 });
});

it("renders the client for two users at once", async () => {
  const report = await runTests(`it("shows a second tab the change, and not another user", async () => {
  const [first, second, other] = [await app.user("Alice").open(), await app.user("Alice").open(), await app.user("Bob").open()];
  await first.getByLabel("New todo").type("Milk");
  await first.getByRole("button", { name: "Add" }).click();
  await expect(first.getByLabel("New todo")).toHaveValue("");
  await expect(second.getByRole("listitem")).toHaveText(["Milk"]);
  await second.getByRole("listitem").filter({ hasText: "Milk" }).getByRole("checkbox").check();
  await expect(first.getByLabel("Milk")).toBeChecked();
  await expect(other.getByText("Milk")).not.toBeVisible();
  await other.getByRole("link", { name: /about/i }).click();
  await expect(other).toHaveURL("/about");
});
it("misses", async () => {
  const page = await app.guest().open();
  await expect(page.getByText("Eggs")).toBeVisible();
});
it("throws in the page", async () => {
  await (await app.guest().open()).getByLabel("New todo").submit();
});`);
  expect(failures(report)).toEqual([
    expect.stringMatching(
      /^misses: tests\/app.test.tsx:18:\d+: Expected text\("Eggs"\) to be visible[\s\S]*button "Add"/,
    ),
    expect.stringContaining("The page had an uncaught error: Write something first"),
  ]);
  expect(await report.project.run("lint")).toBe("No problems found.\n");
});

it("shows the current rows on a page that took no step while much was written", async () => {
  const report = await runTests(`
it("catches up", async () => {
  const user = app.guest();
  const page = await user.open();
  for (let n = 0; n < 12; n++) await user.mutation("add", "x".repeat(20_000));
  await user.mutation("add", "The last");
  await expect(page.getByText("The last")).toBeVisible();
});`);
  expect(report.tests).toMatchObject([{ status: "passed" }]);
});

it("skips a file that needs Node, and fails one that does not load", async () => {
  const report = await runTests('it("runs", () => expect(1).toBe(1));', {
    "tests/node.test.ts": 'import { test } from "node:test";\ntest("x", () => {});',
    "tests/process.test.ts": "const home = process.env.HOME;",
    "tests/vitest.test.ts": 'import { expect, test } from "vitest";\ntest("alias", () => expect(1).toBe(1));',
    "tests/broken.test.ts": "\nconst = 1;",
  });
  expect(report.tests.map(({ file, status, message = "" }) => `${file} ${status} ${message}`)).toEqual([
    "tests/app.test.tsx passed ",
    expect.stringMatching(/^tests\/broken.test.ts failed tests\/broken.test.ts:2:7: /),
    "tests/node.test.ts skipped It needs Node, to import node:test",
    expect.stringMatching(/^tests\/process.test.ts skipped It needs Node: .*process/),
    "tests/vitest.test.ts passed ",
  ]);
});
