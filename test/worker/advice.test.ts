// Each error here must name what to write instead.
import { beforeAll, describe, expect, it } from "vitest";
import { BLANK_CLIENT, capsuleFiles, movedUp } from "../support/capsules.ts";
import { previewOf, type Socket } from "../support/socket.ts";
import { owner } from "../support/worker.ts";

const SCHEMA = 'schema: { t: table({ a: string() }).index("by_a", ["a"]) }';
const SCAN = 'ctx.db.t.withIndex("by_a")';

describe("a habit from another database", () => {
  const HABITS: [code: string, advice: RegExp][] = [
    ['ctx.db.t.findMany({ where: { a: "" } })', /no findMany.*withIndex\("by_creation"\)/],
    ['ctx.db.t.findUnique({ where: { id: "" } })', /no findUnique.*\.get\(id\)/],
    ['ctx.db.t.create({ data: { a: "" } })', /no create.*\.insert\(/],
    ["ctx.db.t.count()", /withIndex\("by_creation"\)\.count\(\)/],
    ["ctx.db.t.upsert({})", /first\(\), then update/],
    ["ctx.db.$transaction([])", /one transaction already/],
    ['ctx.db.query("t").collect()', /no query.*ctx\.db\.<table>\.withIndex/],
    ['ctx.db.insert("t", { a: "" })', /ctx\.db\.<table>\.insert/],
    ['ctx.db.patch("", { a: "" })', /ctx\.db\.<table>\.update\(id/],
    [`${SCAN}.unique()`, /no unique.*\.first\(\)/],
    [`${SCAN}.order("desc").filter(Boolean)`, /no filter.*q\.eq/],
    ["ctx.db.select().from(1)", /no select.*withIndex/],
    ['ctx.db.t.find({ a: "" }).toArray()', /no find.*withIndex/],
    ["ctx.db.t.deleteMany({})", /\.delete\(id\)/],
    [`${SCAN}.skip(1)`, /paginate/],
    [`${SCAN}.map(String)`, /await scan\.collect\(\)/],
  ];
  const TYPED: typeof HABITS = [
    ["ctx.db.query.t.findMany()", /no query.*withIndex/],
    ["ctx.db.t.anything()", /It has get, withIndex/],
    ['ctx.db.t.withIndex("by_a", (q) => q.neq("a", "")).first()', /no neq.*Chain eq/],
    ['ctx.db.t.insert({ data: { a: "" } })', /insert\(\{ field: value \}\)/],
    ['ctx.db.t.insert([{ a: "" }])', /insert\(\{ field: value \}\)/],
    ['ctx.db.t.update({ where: { id: "" }, data: {} })', /update\((?:row\.)?id, /],
    ['ctx.db.t.update("", { $set: { a: "" } })', /update\(id, \{ field: value \}\)/],
    ['ctx.db.t.delete({ id: "" })', /delete\((?:row\.)?id\)/],
  ];
  const ALL = [...HABITS, ...TYPED];
  const FIRST_LINE = 4;
  const filesOf = (habits: typeof HABITS, ctx = "ctx") =>
    capsuleFiles(`${SCHEMA}, mutations: {
${habits.map(([code], index) => `m${index}: mutation(async (${ctx}) => { await ${code}; }),`).join("\n")}
}`);

  async function linted(files) {
    const { diagnostics } = JSON.parse((await (await owner.createProject({ files })).exec("lint --json")).stdout);
    return diagnostics.map(({ line, severity, message }) => [line - FIRST_LINE, severity, message]);
  }
  const expected = (habits: typeof HABITS, severity: string) =>
    habits.map(([, advice], index) => [index, severity, expect.stringMatching(advice)]);

  it("is named by lint, once", async () => {
    const found = await linted(filesOf(ALL));
    expect(found).toEqual(expected(ALL, "error"));
  });

  it("is a warning where the ctx has no type", async () => {
    expect(await linted(filesOf(HABITS, "ctx: any"))).toEqual(expected(HABITS, "warning"));
  });

  it("is named in a helper that does not know the schema, and on a row", async () => {
    const above = `import type { ServerContext } from "lakebed/server"; export const all = (ctx: ServerContext) => ctx.db.query("t");
      export const own = ({ db }: { db: { t: { get(): void } } }) => db.t.findMany();`;
    const body = `${SCHEMA}, queries: { q: query(async ({ db }) => (await db.t.get(""))?._id) }`;
    expect((await linted(capsuleFiles(body, {}, above))).map(([, , message]) => message)).toEqual([
      expect.stringMatching(/no query.*withIndex/),
      expect.stringMatching(/^Property 'findMany' does not exist/),
      "A row has no _id. Use id",
    ]);
  });

  it("is named when it runs", async () => {
    const cases: typeof HABITS = [
      ...ALL,
      ['ctx.db.ts.get("")', /no table "ts". It has t$/],
      [`[...${SCAN}]`, /await scan\.collect\(\)/],
      ["ctx.nothing()", /^not a function$/],
    ];
    const { socket } = await previewOf(filesOf(cases));
    for (const [index, [code, advice]] of cases.entries())
      await expect(socket.mutation(`m${index}`), code).rejects.toThrow(advice);
  });

  it("is named at its line by a build and by a test, and can still be tested for", async () => {
    const project = await owner.createProject({
      files: capsuleFiles(
        `${SCHEMA}, queries: { probe: query((ctx) => [typeof ctx.db.t.patch, "query" in ctx.db, Object.keys(ctx.db)]),
        all: query((ctx) => ctx.db.t.findMany()) }`,
        { "tests/a.test.ts": 'it("seeds", () => __testCtx.db.t.create({}));' },
      ),
    });
    const { stdout } = await project.exec("build; tests");
    expect(stdout).toContain('probe: ok, ["undefined",false,["t"]]');
    expect(stdout).toMatch(/^server\/index.ts:4:\d+: query all failed: .*no findMany.*withIndex/m);
    expect(stdout).toMatch(/no create.*\.insert\(/);
  });
});

describe("the budget of rows", () => {
  const READS: [code: string, message: RegExp][] = [
    [`${SCAN}.collect()`, /collect\(\) on t.by_a alone has more, so use take\(n\) or paginate\(\)/],
    [`${SCAN}.take(5000)`, /take\(5000\) on t.by_a alone has more, so ask for at most 1000/],
    [
      `${SCAN}.take(600).then(() => ${SCAN}.take(500))`,
      /in total, over the whole handler.*Earlier reads took 600, which left 400 for take\(500\) on t.by_a/,
    ],
  ];
  let socket: Socket;
  beforeAll(async () => {
    const fill = 'fill: mutation(async (ctx) => { for (let n = 0; n < 501; n++) await ctx.db.t.insert({ a: "" }); })';
    const reads = READS.map(([code], index) => `m${index}: mutation((ctx) => ${code})`);
    ({ socket } = await previewOf(capsuleFiles(`${SCHEMA}, mutations: { ${fill}, ${reads} }`)));
    await Promise.all([socket.mutation("fill"), socket.mutation("fill")]);
  });

  it("says what it covers, and what this call can do", async () => {
    for (const [index, [, message]] of READS.entries())
      await expect(socket.mutation(`m${index}`)).rejects.toThrow(message);
  });
});

it("gives a syntax error its true place in a build", async () => {
  const HERE = "‸";
  const broken: [path: string, text: string, words: string][] = [
    ["quote.tsx", String.raw`<p class=‸\"a\">x</p>`, "Remove the backslash"],
    ["template.tsx", "<p class={‸\\`a\\`}>x</p>", "Remove the backslash"],
    ["nested.tsx", "<p>{[1].map((x) => (\n<b ‸\\>a</b>))}</p>", "Remove the backslash"],
    ["alone.tsx", "<p>{‸\\}</p>", "Remove the backslash"],
    ["curly.tsx", "<p class={‸“a”} />", "U+201C"],
    ["unclosed.tsx", "<p>\n<‸b>\n</p>", "no corresponding closing tag"],
    ["arrow.ts", "(a: string) => {\n  String(a‸;\n}", "')' expected"],
    ["string.tsx", '<p title=‸"a></p>', "Unterminated string"],
    ["backtick.ts", "‸`abc", "Unterminated template"],
    ["comment.ts", "1; /* a */ ‸/* b", "'*/' expected"],
    ["comma.json", '{\n  "a": [1,‸]\n}', "Not valid JSON"],
    ["word.json", '{\n  "a": "é",\n  "b": ‸yes\n}', "Not valid JSON"],
  ];
  const texts = broken.map(([path, text]) =>
    path.endsWith("json") ? text : `// One\n\nexport const a = ${text};\n\n`,
  );
  const files = Object.fromEntries(broken.map(([path], index) => [`client/${path}`, texts[index].replace(HERE, "")]));
  const entry = `${broken.map(([path]) => `import "./${path}";`).join("")}${BLANK_CLIENT}`;
  const project = await owner.createProject({ files: capsuleFiles("", { ...files, "client/index.tsx": entry }) });
  expect(JSON.parse((await project.exec("build --json")).stdout).diagnostics).toEqual(
    broken.map(([path, , words], index) => {
      const lines = texts[index].split(HERE)[0].split("\n");
      const place = { path: `client/${path}`, line: lines.length, column: lines.at(-1).length + 1 };
      return { ...place, severity: "error", message: expect.stringContaining(words) };
    }),
  );
  expect((await project.exec("lint")).stdout).not.toContain(":1:1:");
});

describe("a default export of the client", () => {
  const FORMS: [code: string, fix: string][] = [
    ["export default function App() { return <h1>Hi</h1>; }", "`export function App`"],
    ["const App = () => <h1>Hi</h1>;\nexport default App;", "`export { App };`"],
    ["export default function Home() { return <h1>Hi</h1>; }", "`export { Home as App };`"],
    ["export default () => <h1>Hi</h1>; // The page", "`export const App =`"],
    ['export { default } from "./home";', "`export { default as App } from`"],
  ];
  const filesOf = (code: string) =>
    capsuleFiles("", {
      "client/index.tsx": `// The entry\n${code}`,
      "client/home.tsx": "export default () => <h1>Hi</h1>;\nexport const App = () => <h1>Named</h1>;",
    });

  it("is the app in capsule/*, unless another is named App", async () => {
    const project = await owner.createProject({ files: {} });
    for (const [code] of FORMS) {
      await project.write(movedUp(filesOf(code)));
      expect(await project.run("lint && build && browse"), code).toMatch(/No problems found.*heading.*Hi/s);
    }
    await project.write(movedUp(filesOf('export * from "./home";\nexport default 1;')));
    expect(await project.run("browse")).toContain("Named");
  });

  it("is refused in lakebed/*, with what to write", async () => {
    const project = await owner.createProject({ files: {} });
    for (const [code, fix] of FORMS) {
      await project.write(filesOf(code));
      const { stdout, exitCode } = await project.exec("build");
      expect([stdout, exitCode]).toEqual([expect.stringContaining(fix), 1]);
      expect(stdout).toContain(`client/index.tsx:${code.split("\n").length + 1}:1: `);
    }
    expect((await project.exec("lint")).stdout).toContain('has no export named "App"');
  });
});

it("names currentTarget where target may be another element", async () => {
  const client = "export const App = () => <button onClick={(event) => alert(event.target?.value)} />;";
  const project = await owner.createProject({ files: movedUp(capsuleFiles("", { "client/index.tsx": client })) });
  expect((await project.exec("lint")).stdout).toContain("For an event, use currentTarget in place of target.");
});
