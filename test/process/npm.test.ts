import { execFile } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll, afterEach, describe, expect, it, onTestFinished } from "vitest";
import { startBuilder, until } from "../support/agent.ts";
import { capsuleFiles } from "../support/capsules.ts";
import { importFiles } from "../support/imports.ts";
import { serveLoopback } from "../support/loopback.ts";
import { startRegistry } from "../support/registry.ts";
import { bash, writeFile } from "../support/scripted-model.ts";

const typed = (name: string, version: string, fields = {}, code = `export const says = "${name} ${version}";`) => ({
  name,
  version,
  type: "module",
  files: { "index.js": code, "index.d.ts": "export const says: string;" },
  ...fields,
});
const common = (name: string, code: string, fields = {}, files = {}) => ({
  name,
  files: { "index.js": code, "index.d.ts": "", ...files },
  ...fields,
});
const reactOf = (version: string) => [
  typed("react", version),
  typed("react-dom", version, { peerDependencies: { react: `^${version}` } }),
];

const registry = await startRegistry(
  ...["1.0.0", "1.2.0", "2.0.0"].map((version) => typed("leaf", version)),
  typed("branch", "1.0.0", { dependencies: { leaf: "^1.0.0" } }, 'export { says } from "leaf";'),
  typed("plugin", "1.0.0", {
    peerDependencies: { leaf: "^1.0.0", absent: "*" },
    peerDependenciesMeta: { absent: { optional: true } },
  }),
  typed("bundle", "1.0.0", { dependencies: { plugin: "1", leaf: "1" }, optionalDependencies: { native: "1" } }),
  typed("picky", "1.0.0", { peerDependencies: { leaf: "2" }, peerDependenciesMeta: { leaf: { optional: true } } }),
  { name: "native", os: ["aix"] },
  ...reactOf("18.3.0"),
  ...reactOf("19.0.0"),
  typed("@ui/new", "1.0.0", { peerDependencies: { react: ">=18", "react-dom": ">=18" } }),
  typed("@ui/old", "1.0.0", { peerDependencies: { react: "^18" } }),
  { name: "untyped", version: "1.4.0" },
  typed("wrapper", "1.0.0", { peerDependencies: { untyped: "1", react: ">=18" } }),
  ...["1.1.0", "2.0.0"].map((version) => ({ name: "@types/untyped", version, files: { "index.d.ts": "" } })),
  { name: "tool", bin: { tool: "index.js" }, dependencies: { server: "1" } },
  { name: "lakebed" },
  common("server", 'module.exports = require("./listen");', {}, { "listen.js": 'require("http");' }),
  common("addon", 'module.exports = require("./build/addon.node");'),
  common("both", 'require("fs");', { browser: "web.js" }, { "web.js": "exports.a = 1;" }),
  typed("spawner", "1.0.0", {}, 'import { exec } from "node:child_process"; export const a = 1, spawner = exec;'),
  typed("mixed", "1.0.0", {}, 'import fs from "fs"; export function read() { fs.read(); }\nexport const a = 1;'),
  { name: "deep", files: { "a.js": "", "a.d.ts": "" } },
  typed("tampered", "1.0.0", { dist: { integrity: `sha512-${"A".repeat(86)}==` } }),
  typed("trusting", "1.0.0", { dependencies: { tampered: "1" } }),
  typed("orphan", "1.0.0", { dependencies: { unpublished: "1" } }),
  typed("forked", "1.0.0", { dependencies: { leaf: "github:someone/leaf" } }),
  typed("slow", "1.0.0"),
  typed("unseen", "1.0.0"),
  typed("dated", "1.0.0", { dependencies: { leaf: ">=1.0.0beta <2" } }),
  typed("huge", "1.0.0", { dist: { unpackedSize: 900_000_000 } }),
);

/** While it is set, the registry's answers wait for it. */
let gate: PromiseWithResolvers<void> | undefined;
let waiting = 0;
const front = await serveLoopback(async ({ url, headers }) => {
  waiting++;
  await gate?.promise;
  waiting--;
  return fetch(new URL(new URL(url).pathname, registry.url), { headers: { accept: headers.get("accept") ?? "*/*" } });
}, registry.faults);
const { model, owner, newProject } = await startBuilder({
  NPM_REGISTRY: front.origin + new URL(registry.url).pathname,
});
afterAll(() => [front, registry].forEach((server) => void server.stop()));
afterEach(() => {
  registry.isDown = false;
  gate?.resolve();
  gate = undefined;
  registry.requests.length = 0;
  expect(registry.faults).toEqual([]);
});

type Project = Awaited<ReturnType<typeof newProject>>;

const importing = (name: string) => `import { says } from "${name}";\nexport const App = () => <p>{says}</p>;`;
const app = (files = {}) => newProject({ files: capsuleFiles("schema: {}", files) });
const jsonOf = async (project: Project, path = "package.json") => JSON.parse(await project.read(path));
const downloads = () => registry.requests.filter((path) => path.endsWith(".tgz")).join();

async function versionsIn(project: Project) {
  const { "": _root, ...packages } = (await jsonOf(project, "package-lock.json")).packages;
  return Object.entries<{ version: string }>(packages).map(
    ([location, { version }]) => `${location.replaceAll("node_modules/", "")} ${version}`,
  );
}

/** Installs the project's two files with real npm, and gives a way to read what that has made. */
async function realCi(project: Project) {
  const cwd = mkdtempSync(join(tmpdir(), "npm-ci-"));
  onTestFinished(() => rmSync(cwd, { recursive: true, force: true }));
  for (const name of ["package.json", "package-lock.json"]) writeFileSync(join(cwd, name), await project.read(name));
  const flags = [`--registry=${registry.url}`, `--cache=${join(cwd, "cache")}`, "--noproxy=127.0.0.1"];
  await promisify(execFile)("npm", ["ci", ...flags, "--no-audit", "--no-fund", "--no-update-notifier"], { cwd });
  return (path: string) => JSON.parse(readFileSync(join(cwd, "node_modules", path, "package.json"), "utf8")).version;
}

describe("npm install", () => {
  it("adds the types of a peer that has none", async () => {
    const project = await app();
    await project.run("npm install wrapper");
    expect(await jsonOf(project)).toEqual({
      private: true,
      dependencies: { wrapper: "^1.0.0" },
      devDependencies: { "@types/untyped": "^1.1.0" },
    });
  });

  it("locks versions, aliases, peers and types in a file that real npm ci accepts", async () => {
    const project = await app();
    expect(await project.run("npm i leaf branch bundle old@npm:leaf@1.0.0 @ui/new untyped react --no-audit")).toBe(
      [
        "added @types/untyped@1.1.0",
        "added @ui/new@1.0.0",
        "added branch@1.0.0",
        "added bundle@1.0.0",
        "added leaf@2.0.0",
        "added old@1.0.0",
        "added untyped@1.4.0",
        "react is provided, so there is nothing to install: the builder has Preact, which runs React's packages.",
        "untyped has no types of its own, so @types/untyped was added as a devDependency.\n",
      ].join("\n"),
    );
    await project.run("npm add @ui/old@latest -E && npm install -D tool");
    expect(downloads()).not.toMatch(/react|native|tool|server/);
    expect(await jsonOf(project)).toEqual({
      private: true,
      dependencies: {
        "@ui/new": "^1.0.0",
        "@ui/old": "1.0.0",
        branch: "^1.0.0",
        bundle: "^1.0.0",
        leaf: "^2.0.0",
        old: "npm:leaf@^1.0.0",
        untyped: "^1.4.0",
      },
      devDependencies: { "@types/untyped": "^1.1.0", tool: "^1.0.0" },
    });
    expect(await versionsIn(project)).toEqual(
      expect.arrayContaining(["branch/leaf 1.2.0", "bundle/plugin 1.0.0", "react 18.3.0", "react-dom 18.3.0"]),
    );
    expect(await project.read("package-lock.json")).not.toMatch(/resolved|http/);
    const { packages } = await jsonOf(project, "package-lock.json");
    expect(["server", "native", "react"].map((name) => packages[`node_modules/${name}`])).toMatchObject([
      { dev: true },
      { optional: true, os: ["aix"] },
      { peer: true },
    ]);
    expect(["leaf", "old", "branch/node_modules/leaf"].map(await realCi(project))).toEqual(["2.0.0", "1.0.0", "1.2.0"]);

    await project.write({ "client/index.tsx": importing("branch") });
    expect(await project.run("browse")).toContain("leaf 1.2.0");
  });

  it("keeps what the lock has, moves it when it must, and removes what nothing needs", async () => {
    const project = await app();
    await project.run("npm install leaf@1.0.0 && npm install branch untyped");
    expect(await versionsIn(project)).toContain("leaf 1.0.0");
    expect(await project.run("npm install leaf && npm install && npm ci")).toBe("Already up to date.\n".repeat(3));
    expect(await project.run("npm install leaf@latest")).toBe("changed leaf@2.0.0 (was 1.0.0)\n");
    expect(await versionsIn(project)).toContain("branch/leaf 1.0.0");
    expect(JSON.parse(await project.run("npm rm branch untyped --json")).changes).toEqual([
      { name: "@types/untyped", change: "removed", version: "1.1.0" },
      { name: "branch", change: "removed", version: "1.0.0" },
      { name: "untyped", change: "removed", version: "1.4.0" },
    ]);
    expect(await versionsIn(project)).toEqual(["leaf 2.0.0"]);
    expect(await project.run("npm ls && npm view leaf@1 version")).toBe("leaf@2.0.0\n1.2.0\n");
    expect(await project.run("npm view branch")).toContain("dependencies: leaf@^1.0.0");
  });

  it("moves a shared package aside for another's peer", async () => {
    const project = await app();
    await project.run("npm install branch && npm install picky && npm install");
    expect(await versionsIn(project)).toEqual(["branch 1.0.0", "branch/leaf 1.2.0", "picky 1.0.0"]);
    expect((await realCi(project))("branch/node_modules/leaf")).toBe("1.2.0");
  });

  it("changes only its own lines of package.json, and follows overrides", async () => {
    const head = '\uFEFF{\r\n\t"name": "café",\r\n\t"files": ["a", "}"],\r\n\t"overrides": { "leaf": "1.0.0" }';
    const project = await app({ "package.json": `${head}\r\n}` });
    const bytes = () => project.run("base64 package.json").then((text) => Buffer.from(text, "base64").toString());
    await project.run("npm install branch");
    expect(await bytes()).toBe(`${head},\r\n\t"dependencies": {\r\n\t\t"branch": "^1.0.0"\r\n\t}\r\n}`);
    expect(await project.read("package-lock.json")).toMatch(/^\{\r\n\t"name": "café",\r\n/);
    expect(await versionsIn(project)).toEqual(["branch 1.0.0", "leaf 1.0.0"]);
    await project.run("npm uninstall branch");
    expect(await bytes()).toBe(`${head}\r\n}`);
  });

  it("names the cause of each failure, and changes nothing", async () => {
    const project = await app();
    await project.run("npm install leaf both deep mixed");
    const files = () => project.run("cat package.json package-lock.json");
    const before = await files();
    const failures = {
      "npm install branch laef": /no "laef"\. Check its spelling/,
      "npm install leaf@9": /No version of leaf fits 9/,
      "npm install orphan": /orphan needs unpublished/,
      "npm install server": /server needs "http".* part of Node/,
      "npm install spawner": /spawner needs "node:child_process"/,
      "npm install addon": /addon needs native code/,
      "npm install trusting": /tampered@1\.0\.0 does not match its digest/,
      "npm install huge": /huge@1\.0\.0 is too large/,
      "npm install plugin": /plugin needs leaf@\^1\.0\.0, and the project has 2\.0\.0.*--legacy-peer-deps/,
      "npm install github:someone/leaf": /none from git/,
      "npm install ./folder": /none from git/,
      "npm install @ui/new/part": /install all of it: @ui\/new/,
      "npm uninstall": /Give a name/,
      "npm install -g leaf": /no global/,
      "npm run dev": /Use `build`/,
      "npm test": /Use `tests`/,
      "npx leaf": /npm install NAME/,
      "yarn add leaf": /npm install NAME/,
    };
    for (const [command, cause] of Object.entries(failures)) {
      const { exitCode, stderr } = await project.exec(command);
      expect([exitCode > 0, stderr], command).toEqual([true, expect.stringMatching(cause)]);
    }
    await project.run("npm install branch --dry-run && npm install capsule lakebed");
    registry.isDown = true;
    expect(JSON.parse((await project.exec("npm install branch --json")).stdout)).toMatchObject({ code: "busy" });
    expect(await files()).toBe(before);
    expect(registry.requests.join()).not.toMatch(/capsule|lakebed/);

    registry.isDown = false;
    expect(await project.run("npm install plugin --legacy-peer-deps")).toMatch(/added plugin.*npm will need/s);
    expect((await (await app()).exec("npm install forked")).stderr).toContain('forked wants leaf from "github:');
    await project.write({ "package.json": "{ oops" });
    expect((await project.exec("npm install leaf")).stderr).toContain("package.json cannot be read");
  });

  it("reads an old package's loose range, and has npm ci choose and change nothing", async () => {
    const project = await app();
    await project.run("npm install dated deep");
    expect(await versionsIn(project)).toContain("leaf 1.2.0");
    await project.write({ "package.json": '{ "dependencies": { "dated": "1" } }' });
    expect(await project.run("npm ci")).toBe("Already up to date.\n");
    const lock = await jsonOf(project, "package-lock.json");
    delete lock.packages["node_modules/leaf"];
    await project.write({ "package-lock.json": JSON.stringify(lock) });
    expect((await project.exec("npm ci")).stderr).toContain("package-lock.json has no leaf@");
  });

  it("bounds the two files, and builds an app that imports no package whatever they hold", async () => {
    const names = Object.fromEntries(Array.from({ length: 20_000 }, (_, n) => [`p${n}`, "1"]));
    const project = await app({ "package.json": JSON.stringify({ dependencies: names }) });
    expect((await project.exec("build && npm install")).stderr).toContain("at most 2000 packages");
    await project.write({ "package.json": "{}", "package-lock.json": `{}${" ".repeat(4_000_000)}` });
    expect((await project.exec("build && npm install")).stderr).toContain("package-lock.json is too large");
    const packages = { ["a/node_modules/".repeat(100_000)]: { dependencies: { leaf: "1" } } };
    await project.write({ "package-lock.json": JSON.stringify({ packages }) });
    expect(await project.run("build && npm install")).toContain("could not be read, so it was made anew");
    expect(registry.requests).toEqual([]);
  });

  it("keeps what a person saves meanwhile", async () => {
    const project = await app({ "package.json": "{}" });
    gate = Promise.withResolvers();
    const installing = project.run("npm install leaf");
    await until(() => expect(waiting).toBeGreaterThan(0));
    await project.write({ "package.json": '{ "name": "mine", "dependencies": { "branch": "1" } }' });
    gate.resolve();
    await installing;
    expect(await jsonOf(project)).toEqual({ name: "mine", dependencies: { branch: "1", leaf: "^2.0.0" } });
    expect(await versionsIn(project)).toEqual(["branch 1.0.0", "branch/leaf 1.2.0", "leaf 2.0.0"]);
  });
});

describe("a build", () => {
  const declared = {
    dependencies: { leaf: "^1.0.0", server: "1", mine: "file:../mine", theirs: "git+https://example.com/a.git" },
    devDependencies: { tool: "1", lakebed: "1", private: "1" },
  };

  it("needs no registry and adds no file while the app imports no package", async () => {
    const project = await app({ "package.json": JSON.stringify(declared), "script.ts": 'import "leaf";' });
    await project.run("build && test ! -e package-lock.json");
    await project.write({ "package.json": "not JSON" });
    await project.run("build");
    expect(registry.requests).toEqual([]);
  });

  it("first installs what the app imports, once, and again after an edit by hand", async () => {
    const project = await app();
    registry.isDown = true;
    const text = JSON.stringify(declared);
    await project.write({ "package.json": text, "client/index.tsx": importing("leaf"), "package-lock.json": "<<<<" });
    const down = await project.exec("build");
    expect(down.stdout).toMatch(/^package\.json:1:1: Its packages could not be installed\. The package registry/);
    expect((await project.detail()).build.error).toContain("could not be installed");

    registry.isDown = false;
    expect(await project.run("build")).toMatch(/installed first.*added leaf@1\.2\.0.*mine was left out/s);
    expect(await project.read("package.json")).toBe(text);
    expect(await versionsIn(project)).toEqual(["lakebed 1.0.0", "leaf 1.2.0", "server 1.0.0", "tool 1.0.0"]);
    expect(downloads()).not.toMatch(/lakebed|server|tool/);
    registry.requests.length = 0;
    expect(await project.run("build && browse")).not.toContain("installed");
    expect(registry.requests).toEqual([]);

    const edit = "sed -i 's/\\^1.0.0/^2.0.0/' package.json";
    expect(await project.run(`${edit} && browse`)).toContain("leaf 2.0.0");
  });

  it("excuses a test that a zip with no lock file came with", async () => {
    const test = 'import { expect, test } from "lakebed/testing";\ntest("old", () => expect(1).toBe(2));';
    const files = { "package.json": '{"dependencies":{"leaf":"1"}}', "client/index.tsx": importing("leaf") };
    const project = await importFiles(owner, capsuleFiles("schema: {}", { ...files, "old.test.ts": test }));
    expect(await project.run("deploy")).toContain("The project came with 1 problem in its tests");
  });
});

describe("the agent", () => {
  const leaf = { name: "leaf", change: "added", version: "2.0.0" };
  const rowsOf = async (project: Project) =>
    (await project.page()).items.flatMap((item) => (item.kind === "tool" ? [item.packages] : []));

  it("shows what it adds and removes in the row and in the turn, and Undo takes that back", async () => {
    const project = await app();
    await project.run("npm install deep");
    const client = writeFile("client/index.tsx", importing("leaf"));
    model.play(
      { calls: [bash("npm i leaf both > /dev/null && npm rm both deep; echo ok"), client] },
      { text: "Done." },
    );
    const run = await project.ask("Add it");
    const [both, deep] = ["both", "deep"].map((name) => ({ name, change: "removed", version: "1.0.0" }));
    expect(await rowsOf(project)).toEqual([[{ ...both, change: "added" }, leaf, both, deep], undefined]);
    expect(run.packages).toEqual([deep, leaf]);

    await project.call("POST", `/versions/${run.versions.before}/restore`, { keepEdits: true });
    expect(await project.run("npm ls")).toBe("deep@1.0.0\n");
  });

  it("shows what the checks install, and builds on a person's install without reading the lock", async () => {
    const project = await app();
    const declare = writeFile("package.json", '{ "dependencies": { "leaf": "2" } }');
    model.play({ calls: [declare, writeFile("client/index.tsx", importing("leaf"))] }, { text: "Done." });
    const run = await project.ask("Add it");
    expect([run.packages, run.checks[0].output]).toEqual([[leaf], expect.stringContaining("added leaf@2.0.0")]);

    await project.run("npm install deep");
    model.play({ calls: [bash("npm install both")] }, { text: "Done." });
    expect((await project.ask("And another")).packages).toMatchObject([{ name: "both" }]);
    expect(JSON.stringify(model.requests.at(-1))).toMatch(/change it\.\\npackage\.json\\n<\/saved_files>/);
  });

  it("is not verified while a test's package cannot be had", async () => {
    const test = `import { says } from "unseen"; import { expect, test } from "lakebed/testing";
      test("says", () => expect(says).toBe("something else"));`;
    const project = await app({ "package.json": '{ "optionalDependencies": { "unseen": "1" } }' });
    await project.run("npm install && sed -i s/optionalD/d/ package.json");
    registry.isDown = true;
    model.play({ calls: [writeFile("a.test.ts", test)] }, { text: "Done." });
    const run = await project.ask("Test it");
    expect(run).toMatchObject({ verified: false, warnings: [expect.stringContaining("registry answered 503")] });
  });

  it("stops a build that waits for a download", async () => {
    const project = await app({ "package.json": '{ "devDependencies": { "slow": "1" } }' });
    await project.run("npm install");
    gate = Promise.withResolvers();
    model.play({ calls: [writeFile("client/index.tsx", importing("slow"))] }, { calls: [bash("build")] });
    const runId = await project.send("Use it");
    await until(() => expect(waiting).toBeGreaterThan(0));
    await project.call("POST", `/runs/${runId}/stop`);
    expect((await project.settled(runId)).status).toBe("stopped");
    await project.run("npm ls");
    gate.resolve();
    expect(await project.run("browse")).toContain("slow 1.0.0");
    // The download went on, so the stop did not wait for it to time out.
    expect(downloads()).toBe("/npm/slow/-/slow-1.0.0.tgz");
  });

  it("installs nothing once it is stopped", async () => {
    const project = await app();
    gate = Promise.withResolvers();
    model.play({ calls: [bash("npm install leaf")] });
    const runId = await project.send("Add it");
    await until(() => expect(waiting).toBeGreaterThan(0));
    await project.call("POST", `/runs/${runId}/stop`);
    expect((await project.settled(runId)).status).toBe("stopped");
    // The turn is free while the registry is still silent.
    await project.run("npm ls");
    gate.resolve();
    await project.run("build && test ! -e package.json");
  });
});
