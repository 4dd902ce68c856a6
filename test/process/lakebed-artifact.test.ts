import { randomBytes } from "node:crypto";
import { describe, expect, it } from "vitest";
import { capsuleFiles, TODO_SERVER, todoFiles } from "../support/capsules.ts";
import { startLakebedBuilder } from "../support/lakebed/builder.ts";
import { pinsOf } from "../support/lakebed/cdn.ts";
import { startProduct } from "../support/product.ts";

const { lakebed, owner, newApp } = await startLakebedBuilder();

const ICON = '<svg xmlns="http://www.w3.org/2000/svg"/>';
const showing = (bytes: number) => ({
  "assets/big café.png": randomBytes(bytes),
  "client/index.tsx": 'import src from "../assets/big café.png"; export const App = () => <img src={src} alt="" />;',
});

describe("the artifact", () => {
  it.each([
    [
      "a838034577f4202aea92a9195595273b80162fb20031913dc47df98aa22b678c",
      'notes: table({ body: string(), done: boolean().default(false), ownerId: userId() }).index("by_owner", ["ownerId"])',
    ],
    [
      "12d6ae4c98c332aaf31f1d25f466344936d61aa18ad6e741f1f7c98a8dd42107",
      `memberships: table({ ownerId: userId(), dashboardId: string(), active: boolean() })
        .index("by_owner_dashboard", ["ownerId", "dashboardId"]),
      heads: table({ ...scope, revision: number(), clearedThrough: number(), pendingCount: number(), canonicalEventId: id("events").optional() })
        .index("by_scope", ["ownerId", "dashboardId", "questionId", "field"]),
      events: table({ ...scope, deviceId: string(), opId: string(), normalizedRequest: string(), receipt: string(), outcome: string(), payload: string(), parents: string(), seq: number() })
        .index("by_field_seq", ["ownerId", "dashboardId", "questionId", "field", "seq"])
        .index("by_op", ["ownerId", "deviceId", "opId"]),
      quota: table({ key: string(), enrolledAccounts: number(), headsTotal: number(), eventsTotal: number() })
        .index("by_key", ["key"])`,
    ],
  ])("has Lakebed's schema hash %s", async (hash, tables) => {
    const scope = "const scope = { ownerId: userId(), dashboardId: string(), questionId: string(), field: string() };";
    const { app } = await (await newApp(capsuleFiles(`schema: { ${tables} }`, {}, scope))).deployed();
    expect(app.upload.artifact.database.schemaHash).toBe(`sha256:${hash}`);
  });

  it("holds Lakebed's SDK and not the builder's, a favicon, and the files of a nested capsule as people save them", async () => {
    const files = capsuleFiles(
      TODO_SERVER.replace('"Todos"', "name"),
      {
        "shared/naïve name.ts": '\uFEFFexport const name = "Café ☕";\r\n',
        "favicon.svg": ICON,
        ".env.lakebed.server": "SECRET=not-for-the-artifact",
        "lakebed.json": "{}",
        "client/.DS_Store": "x",
      },
      'import { name } from "../shared/naïve name";',
    );
    const nested = Object.fromEntries(Object.entries(files).map(([path, text]) => [`my app/${path}`, text]));
    const { app, url } = await (await newApp({ ...nested, "outside.txt": "x" })).deployed();
    const { artifact, serverCode, clientCode } = app.upload;
    expect(artifact).toMatchObject({ name: "Café ☕", createdWith: { lakebed: "0.0.41" } });
    expect(artifact.source.files.map(({ path }) => path)).toEqual([
      "client/index.tsx",
      "favicon.svg",
      "server/index.ts",
      "shared/naïve name.ts",
    ]);
    expect(serverCode).toContain("__lakebedCreateDb");
    expect(serverCode + clientCode).not.toMatch(/__LAKEBED_PLATFORM__|not-for-the-artifact/);
    expect([...clientCode.matchAll(/from '(.+)'/g)].map(([, from]) => from).sort()).toEqual([
      `${lakebed.cdn.origin}/esm/lakebed@0.0.41/dist/client.js?deps=preact@10.28.0`,
      `${lakebed.cdn.origin}/esm/preact@10.28.0/es2022/jsx-runtime.mjs`,
      `${lakebed.cdn.origin}/esm/preact@10.28.0/es2022/preact.mjs`,
    ]);
    expect(await (await fetch(`${url}favicon.svg`)).text()).toBe(ICON);
    expect(await (await fetch(`${url}api/count`)).json()).toEqual({ count: 0 });
  });

  it.each(["minimal", "todos", "chat", "tracker", "signup-sheet", "webhook-inbox"])(
    "of the starter %s is accepted, and its server runs",
    async (starter) => {
      const project = await owner.createProject({ starter });
      const { url } = JSON.parse(await project.run("deploy --json"));
      expect(lakebed.at(url).app.upload.artifact.deployTarget).toBe("anonymous-source");
    },
  );
});

describe("Lakebed's SDK", () => {
  const downloads = () => lakebed.cdn.requests.splice(0).filter((path) => path.startsWith("/npm/"));

  it("is downloaded once for a project", async () => {
    const project = await newApp();
    downloads();
    await project.deployed();
    expect(downloads()).toHaveLength(3);
    await project.deployed();
    expect(downloads()).toEqual([]);
  });

  it("refuses the deploy when a file has drifted or is missing, and keeps no bad copy", async () => {
    const project = await newApp();
    lakebed.cdn.overrides.set("database/query.js", "export const openTable = 1;");
    expect((await project.deploy()).text).toMatch(/^Not deployed: .*database\/query\.js is not the pinned file/);
    lakebed.cdn.overrides.clear();
    lakebed.cdn.overrides.set("hooks.mjs", null);
    expect((await project.deploy()).text).toMatch(/^Not deployed: .*hooks\.mjs.* answered 404/);
    expect(lakebed.uploads).toEqual([]);
    lakebed.cdn.overrides.clear();
    await project.deployed();
  });

  async function deployWithPins(pins: string) {
    const product = await startProduct({ ...lakebed.settings, LAKEBED_PINS: pins });
    try {
      return await (await product.owner.createProject({ files: todoFiles() })).exec("deploy --target lakebed");
    } finally {
      await product.stop();
    }
  }

  it("is pinned by default to the real files of 0.0.39", async () => {
    const { stderr, exitCode } = await deployWithPins("");
    expect(exitCode).toBe(1);
    expect(stderr).toContain("lakebed@0.0.39/dist/server.js is not the pinned file");
    expect(stderr).toContain("09faf5649aec73ae706a0e6d7b65a61c3c494f20fd11f2104e74b3e586eabcd8");
  });

  it("is declared at the pins' version, with a word on what an older one may lack", async () => {
    expect((await deployWithPins(pinsOf("0.0.39"))).stdout).toContain(
      ".count(), which the pinned Lakebed 0.0.39 may lack",
    );
    expect(lakebed.deploys.at(-1).app.upload.clientVersion).toBe("0.0.39");
  });
});

describe("sizes", () => {
  it("let a picture through that just fits, inlined", async () => {
    const files = capsuleFiles("", showing(1_150_000));
    const { app } = await (await newApp(files)).deployed();
    expect(
      app.upload.clientCode.includes(`data:image/png;base64,${files["assets/big café.png"].toString("base64")}`),
    ).toBe(true);
  });

  const data = `import data from "./data.json";`;
  it.each([
    [
      "a picture",
      capsuleFiles("", showing(1_190_000)),
      /upload holds .* at most 2,097,152 bytes.* assets\/big café\.png \(1,190,000/,
    ],
    ["a huge picture", capsuleFiles("", showing(9_000_000)), /pictures holds 9,000,000 bytes/],
    [
      "a server",
      capsuleFiles(
        "queries: { size: query(() => data.length) }",
        { "server/data.json": `"${"x".repeat(800_000)}"` },
        data,
      ),
      /artifact .* at most 1,048,576 bytes/,
    ],
    ["a favicon", capsuleFiles("", { "favicon.svg": ICON.padEnd(65_537) }), /favicon\.svg holds 65,537 bytes/],
  ])("refuse %s that is too large, before sending", async (_, files, cause) => {
    expect(await (await newApp(files)).deploy()).toMatchObject({ ok: false, text: expect.stringMatching(cause) });
    expect(lakebed.uploads).toEqual([]);
  });
});
