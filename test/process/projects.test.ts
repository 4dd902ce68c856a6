import { readdirSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { Uint8ArrayReader, Uint8ArrayWriter, ZipWriter } from "@zip.js/zip.js";
import { describe, expect, it } from "vitest";
import { NOTES, startBuilder, until } from "../support/agent.ts";
import { FOREVER } from "../support/scripted-model.ts";
import { outcome } from "../support/team.ts";

const { owner, product, model, newProject } = await startBuilder();

async function zipOf(files: Record<string, string | Uint8Array | null>, options = {}) {
  const zip = new ZipWriter(new Uint8ArrayWriter(), { useWebWorkers: false, ...options });
  for (const [name, content] of Object.entries(files))
    await zip.add(name, content === null ? undefined : new Uint8ArrayReader(new Uint8Array(Buffer.from(content))));
  return zip.close();
}
const upload = (body) => owner.request("/v1/imports?name=Zipped", { method: "POST", body, duplex: "half" });
const imported = async (zip) => owner.project((await (await upload(zip)).json()).id);
const pathsOf = async (project) => (await owner.json("GET", `${project.path}/files`)).files.map(({ path }) => path);
const listed = async () => (await owner.json("GET", "/v1/projects")).projects;

/** How many objects have a table on disk, besides the owner's Account and the one that keeps the builder's host. */
function storedObjects(): number {
  const files = readdirSync(product.dataDir, { recursive: true }).filter((name) => /[0-9a-f]{64}\.sqlite$/.test(name));
  const withTables = files.filter((name) => {
    if (name.includes("Account")) return false;
    using database = new DatabaseSync(join(product.dataDir, name), { readOnly: true });
    return database.prepare("SELECT 1 FROM sqlite_master WHERE name NOT GLOB '_*' AND name NOT GLOB 'sqlite_*'").get();
  });
  return withTables.length - 1;
}

describe("deleting", () => {
  it("takes a project's run, live app, names and all storage with it", async () => {
    const project = await newProject({ starter: "todos", name: "Doomed" });
    const { url } = JSON.parse(await project.run("deploy --json"));
    await project.call("PUT", "/live/slug", { slug: "renamed" });
    const { previewUrl } = await project.detail();
    model.play({ text: "Working", pause: FOREVER });
    await project.send("Go");
    await until(() => expect(model.requests).toHaveLength(1));
    expect(storedObjects()).toBe(5);

    await owner.json("DELETE", project.path);
    for (const path of [project.path, url, "/a/renamed/", previewUrl])
      expect((await owner.request(path)).status).toBe(404);
    expect([await listed(), storedObjects()]).toEqual([[], 0]);
  });

  it("leaves nothing of a zip that is refused", async () => {
    const good = await zipOf({ "a.txt": "a".repeat(1000) }, { level: 0 });
    const damaged = Buffer.from(good);
    damaged[200] ^= 1;
    const tooMany = Object.fromEntries(Array.from({ length: 5001 }, (_, n) => [`f${n}`, ""]));
    for (const [zip, cause] of [
      ["not a zip", "cannot be imported as a zip"],
      [good.subarray(0, 300), "cannot be imported as a zip"],
      [damaged, "cannot be imported as a zip"],
      [await zipOf({}), "holds no files"],
      [await zipOf({ a: "a" }, { password: "secret" }), "has a password"],
      [await zipOf({ "a/../../b": "b" }), "points outside"],
      [await zipOf({ a: "file", "a/b": "below a file" }), "not a directory"],
      [await zipOf({ big: Buffer.alloc(10_000_001) }), "at most 10 MB"],
      [await zipOf(tooMany, { level: 0 }), "at most 5000 files"],
    ]) {
      const { status, message } = await outcome(upload(zip));
      expect([status < 500, message]).toEqual([true, expect.stringContaining(cause)]);
    }
    expect([await listed(), storedObjects()]).toEqual([[], 0]);
  });

  it("erases an import that a crash cut short", async () => {
    const endless = new ReadableStream({ start: (controller) => controller.enqueue(new Uint8Array(100_000)) });
    const cut = upload(endless).catch(() => {});
    await until(() => expect(storedObjects()).toBeGreaterThan(0));
    await product.crashAndRestart();
    await cut;
    await until(() => expect(storedObjects()).toBe(0));
  });
});

describe("zips", () => {
  it("carry every kind of file out and in again, as a duplicate does, without git or secrets", async () => {
    const project = await owner.createProject({
      name: "Café app",
      files: { "server/é x.bin": Buffer.of(0, 255, 13, 10) },
    });
    await project.run(
      "cd server; echo x > run; chmod +x run; ln -s ../gone link; mkdir empty; cd ..; git init; touch .dot",
    );
    await owner.json("PUT", `${project.path}/secrets/KEY`, { value: "a-secret-value" });
    const exported = await owner.request(`${project.path}/export`);
    expect(exported.headers.get("content-disposition")).toContain("cafe-app.zip");
    const describe =
      "find . -not -path './.git*' | sort; md5sum server/*.bin; test -x server/run && readlink server/link";
    const duplicate = owner.project((await owner.json("POST", `${project.path}/duplicate`)).id);
    for (const copy of [await imported(await exported.bytes()), duplicate]) {
      expect(await copy.run(describe)).toBe(await project.run(describe));
      expect([await owner.json("GET", `${copy.path}/git`), await owner.json("GET", `${copy.path}/secrets`)]).toEqual([
        { git: null },
        { names: [] },
      ]);
    }
    expect((await duplicate.detail()).name).toBe("Café app (copy)");
  });

  it.each([
    ["macOS", { "My App/": null, "My App/.DS_Store": "", "__MACOSX/My App/._x": "" }, "My App/", "cafe\u0301"],
    [
      "Windows",
      { "My App\\client\\": "", "My App\\Thumbs.db": "", "My App\\node_modules\\x\\y.js": "" },
      "My App\\",
      "café",
    ],
    ["no folder", {}, "", "café"],
  ])("open as made on %s", async (_, litter, folder, name) => {
    const slash = folder.endsWith("\\") ? "\\" : "/";
    const files = { [`${folder}client${slash}${name}.ts`]: "a\r\n", [`${folder}.env.lakebed.server`]: "A=1\r\n" };
    // Neither system marks its names as UTF-8.
    const project = await imported(await zipOf({ ...litter, ...files }, { useUnicodeFileNames: false }));
    expect([await pathsOf(project), await project.read("client/café.ts")]).toEqual([["client/café.ts"], "a\r\n"]);
    expect((await owner.json("GET", `${project.path}/secrets`)).names).toEqual(["A"]);
  });

  it("do not mistake a project's name for one of its folders", async () => {
    const project = await owner.createProject({ name: "Shared" });
    expect(await pathsOf(owner.project((await owner.json("POST", `${project.path}/duplicate`)).id))).toEqual(
      await pathsOf(project),
    );
  });

  it("rename a project, and refuse an empty name", async () => {
    const project = await owner.createProject(NOTES);
    await owner.json("PATCH", project.path, { name: " <b>Neu</b> " });
    expect((await listed())[0]).toEqual({ id: project.id, name: "<b>Neu</b>", role: "owner" });
    expect((await owner.requestJson("PATCH", project.path, { name: " " })).status).toBe(400);
  });
});
