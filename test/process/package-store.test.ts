import { createHash } from "node:crypto";
import { afterAll, afterEach, expect, it } from "vitest";
import { capsuleFiles } from "../support/capsules.ts";
import { startProduct } from "../support/product.ts";
import { startRegistry } from "../support/registry.ts";

const saying = (name: string, code = `export default "from ${name}";`, fields = {}) => ({
  name,
  files: { "index.js": code, "index.d.ts": "declare const text: string; export default text;" },
  ...fields,
});

/** It spans several blocks, and compresses little. */
const LONG = Array.from({ length: 90_000 }, (_, n) => ((n * 2654435761) >>> 0).toString(36)).join("");

const registry = await startRegistry(
  saying("shared"),
  saying("long", `export default ${JSON.stringify(LONG)};`),
  saying("cut", `export default ${JSON.stringify(LONG.slice(0, 9000))};`, { cutAt: 4096 }),
  {
    name: "leaflet",
    main: "dist/leaflet.js",
    files: {
      "dist/leaflet.js": "exports.Icon = { Default: class { _getIconUrl(name) { return name; } } };",
      ...Object.fromEntries(["icon", "icon-2x", "shadow"].map((name) => [`dist/images/marker-${name}.png`, name])),
    },
  },
  saying("unfinished", "export default function"),
  { name: "branded", files: { "index.css": "a { background: url(/logo.png) }" } },
  saying("odd", 'export { default } from "./link.js";', {
    entries: [
      { header: { name: "package/link.js", type: "symlink", linkname: "index.js", size: 0 } },
      { header: { name: "package/../../out.js", size: 1 }, body: "1" },
    ],
  }),
  {
    name: "theme",
    style: "index.css",
    main: "index.css",
    files: { "index.css": '@font-face { font-family: T; src: url(./t.woff2) format("woff2") }', "t.woff2": "font" },
  },
);
const product = await startProduct({ NPM_REGISTRY: registry.url });
afterAll(() => Promise.all([product.stop(), registry.stop()]));
afterEach(() => {
  registry.isDown = false;
  expect(registry.faults).toEqual([]);
});

const using = (name: string, answer = "value") =>
  product.owner.createProject({
    files: capsuleFiles(`queries: { said: query(() => ${answer}) }`, {}, `import value from "${name}";`),
  });
const downloadsOf = (name: string) => registry.requests.filter((path) => path.includes(`/-/${name}-`)).length;

it("downloads a package once for all projects, keeps it through a crash, and forgets it with the last of them", async () => {
  const [first, second] = [await using("shared"), await using("shared")];
  await Promise.all([first, second].map((project) => project.run("npm install shared")));
  const lock = {
    "package.json": await first.read("package.json"),
    "package-lock.json": await first.read("package-lock.json"),
  };
  await product.owner.json("DELETE", first.path);

  registry.isDown = true;
  await product.crashAndRestart();
  expect(await second.run("build")).toContain("from shared");
  expect(downloadsOf("shared")).toBe(1);

  await product.owner.json("DELETE", second.path);
  const third = await using("shared");
  await third.write(lock);
  expect(await third.exec("build")).toMatchObject({
    exitCode: 1,
    stdout: expect.stringContaining("registry answered 503"),
  });
  registry.isDown = false;
  expect(await third.run("build")).toContain("from shared");
});

it("reads a file that spans blocks", async () => {
  const project = await using("long", "[value.length, value.slice(262_000, 262_150), value.slice(-9)]");
  expect(await project.run("npm install long && build")).toContain(
    JSON.stringify([LONG.length, LONG.slice(262_000, 262_150), LONG.slice(-9)]),
  );
});

it("keeps no link of a tarball", async () => {
  const { stdout, stderr } = await (await using("odd")).exec("npm install odd && build");
  expect(stdout + stderr).toContain('has no file "link.js"');
});

it("gives a package's sheet each project's own picture", async () => {
  for (const logo of ["first", "second"]) {
    const files = { "client/styles.css": '@import "branded";', "public/logo.png": logo };
    const project = await product.owner.createProject({ files: capsuleFiles("", files) });
    await project.run("npm install branded && build");
    const { css } = await (
      await fetch(`${product.origin}${(await project.detail()).previewUrl}__lakebed/client/any.json`)
    ).json();
    expect(css).toContain(`logo.png?v=${createHash("sha256").update(logo).digest("hex").slice(0, 16)}`);
  }
});

it("refuses a tarball or a script that was published cut short", async () => {
  const { stdout } = await (await using("unfinished")).exec("npm install unfinished && build");
  expect(stdout).toContain("unfinished 1.0.0 cannot be used, because of its file index.js");
  const { stderr } = await (await using("cut")).exec("npm install cut");
  expect(stderr).toContain("cut@1.0.0 was published with its file index.js cut short");
});

it("links a package alike, whatever another project's lock file calls it", async () => {
  const marker = 'new value.Icon.Default()._getIconUrl("marker-icon.png")';
  const [honest, lying] = [await using("leaflet", marker), await using("other", marker)];
  await honest.write({ "package.json": '{ "devDependencies": { "leaflet": "1" } }' });
  await honest.run("npm install");
  const files = ["package.json", "package-lock.json"];
  for (const path of files) await lying.write({ [path]: (await honest.read(path)).replaceAll("leaflet", "other") });
  // Its style sheet has the builder store the tarball, and links none of it.
  await honest.write({ "client/styles.css": 'a { background: url("leaflet/dist/images/marker-icon.png") }' });
  const server = await honest.read("server/index.ts");
  await honest.write({ "server/index.ts": capsuleFiles("")["server/index.ts"] ?? "" });
  await honest.run("build");
  expect(await lying.run("build")).toContain('"marker-icon.png"');
  await honest.write({ "server/index.ts": server });
  expect(await honest.run("build")).toContain("__lakebed/assets/");
});

it("serves the font of a package's sheet, whether a script or a sheet imports that", async () => {
  const app = "export const App = () => <p>Hello</p>;";
  for (const files of [{ "client/index.tsx": `import "theme"; ${app}` }, { "client/styles.css": '@import "theme";' }]) {
    const project = await product.owner.createProject({ files: capsuleFiles("", files) });
    await project.run("npm install theme && lint && build");
    const preview = product.origin + (await project.detail()).previewUrl;
    const { css } = await (await fetch(`${preview}__lakebed/client/any.json`)).json();
    expect(await (await fetch(preview + /url\("\/(__lakebed[^"]+)"\)/.exec(css)?.[1])).text()).toBe("font");
  }
});
