import { expect, it } from "vitest";
import { capsuleFiles } from "../support/capsules.ts";
import { previewOf } from "../support/socket.ts";
import { anonymous } from "../support/worker.ts";

const valueWith = async (imports: string, expression: string, files) =>
  (await previewOf(capsuleFiles(`queries: { value: query(() => ${expression}) }`, files, imports))).socket.query(
    "value",
  );

it("follows ES semantics for cycles, live bindings, re-exports, defaults and top-level await", async () => {
  const value = await valueWith(
    'import main, { all, bump, count, renamed, Shape } from "../shared"; import { early } from "./a"; let shape: Shape;',
    "(bump(), [main(), all.name, renamed, count, early])",
    {
      "server/a.ts": 'export { early } from "./b"; export function hoisted() { return "hoisted"; }',
      "server/b.ts": 'import { hoisted } from "./a"; export const early = hoisted();',
      "shared/index.ts":
        'export * from "./one"; export * as all from "./two"; export { name as renamed, default, Shape } from "./one";',
      "shared/one.ts":
        'export const name = "one"; export let count = 0; export const bump = () => count++; export default () => "main"; export interface Shape {}',
      "shared/two.ts": 'export const name = await Promise.resolve("two");',
    },
  );
  expect(value).toEqual(["main", "two", "one", 1, "hoisted"]);
});

it("resolves in Lakebed's order, and imports JSON", async () => {
  const names = ["a", "b", "c", "d"];
  const imports = `${names.map((name) => `import ${name} from "./${name}";`).join("")} import e from "/shared/e.ts"; import f, { n } from "./f.json" with { type: "json" };`;
  const paths = ["a.ts", "a.tsx", "b.tsx", "b.js", "c.js", "c/index.ts", "d/index.tsx", "d/index.js", "../shared/e.ts"];
  const files = Object.fromEntries(
    paths.map((path) => [
      `server/${path}`.replace("server/../", ""),
      `export default ${JSON.stringify(path)} as string;`,
    ]),
  );
  expect(await valueWith(imports, "[a, b, c, d, e, f, n]", { ...files, "server/f.json": '{ "n": 1 }' })).toEqual([
    "a.ts",
    "b.tsx",
    "c.js",
    "d/index.tsx",
    "../shared/e.ts",
    { n: 1 },
    1,
  ]);
});

it("runs the TypeScript that is more than types", async () => {
  const above = `enum Tone { Low, High }
namespace Maths { export const twice = (n: number) => n * 2; }
const loud = (method: () => string, _: unknown) => () => method().toUpperCase();
class Box { constructor(readonly size: number) {} #secret = 1; static { } get secret() { return this.#secret; }
  @loud label() { return "box"; } }`;
  expect(
    await valueWith(
      above,
      "[Tone.High, Tone[0], Maths.twice(2), new Box(3).size, new Box(3).secret, new Box(1).label()]",
      {},
    ),
  ).toEqual([1, "Low", 4, 3, 1, "BOX"]);
});

it("imports a picture as a URL that is served, sandboxed and cacheable", async () => {
  const svg = '<svg xmlns="http://www.w3.org/2000/svg"/>';
  const { project, url, socket } = await previewOf(
    capsuleFiles(
      "queries: { logo: query(() => logo) }",
      { "assets/café logo.svg": svg },
      'import logo from "../assets/café logo.svg";',
    ),
  );
  const response = await anonymous(url + (await socket.query("logo")).slice(1));
  expect(await response.text()).toBe(svg);
  expect(Object.fromEntries(response.headers)).toMatchObject({
    "content-type": "image/svg+xml",
    "content-security-policy": expect.stringMatching(/^sandbox /),
    "cache-control": expect.stringContaining("immutable"),
  });
  await project.run("lint");
});
