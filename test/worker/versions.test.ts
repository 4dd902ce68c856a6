import { runInDurableObject } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { describe, expect, it, vi } from "vitest";
import { capsuleFiles, TODO_SERVER } from "../support/capsules.ts";
import { connect, tokenFor } from "../support/socket.ts";
import { owner } from "../support/worker.ts";

async function newProject(files?: Record<string, string>) {
  const project = await owner.createProject();
  if (files) await project.write(files);
  const call = (method: string, route = "", body?: unknown) =>
    owner.json(method, `${project.path}/versions${route}`, body);
  const list = async () => (await call("GET")).versions;
  const listFiles = async () => (await owner.json("GET", `${project.path}/files`)).files;
  return {
    ...project,
    call,
    list,
    files: listFiles,
    save: async (name?: string) => (await call("POST", "", { name })).id,
  };
}

async function openPreview(project: Awaited<ReturnType<typeof newProject>>) {
  await project.run("build");
  const { previewUrl } = await project.detail();
  return connect(previewUrl, await tokenFor(previewUrl, "Ann"));
}

const inStorage = (id: string, query: string) =>
  runInDurableObject(env.SESSIONS.getByName(id), (_session, { storage }) => storage.sql.exec(query).one());

describe("versions", () => {
  it("makes one of a person's edits once they pause, with a diff and a name", async () => {
    const project = await newProject();
    await project.write({ "notes.txt": "one\n", "logo.bin": new Uint8Array([0, 255]) });
    await project.write({ "notes.txt": "one\ntwo\n" });
    await vi.waitFor(
      async () => expect((await project.list()).map(({ label }) => label)).toEqual(["Manual edits", "Created"]),
      60_000,
    );

    const [{ id }] = await project.list();
    expect((await project.call("GET", `/${id}/diff`)).files).toEqual([
      { path: "logo.bin", change: "added", added: 0, removed: 0, patch: null },
      { path: "notes.txt", change: "added", added: 2, removed: 0, patch: expect.stringContaining("+one\n+two\n") },
    ]);
    await project.call("PATCH", `/${id}`, { name: "First notes" });
    expect((await project.list())[0]).toMatchObject({ id, name: "First notes" });
  });

  it("restores files exactly, after everything was deleted, and deletes no version", async () => {
    const project = await newProject({ "a/b.txt": "é\r\n", "run.sh": "echo hi" });
    await project.run("chmod +x run.sh; ln -s a/b.txt link; mkdir empty .git; echo ref > .git/HEAD");
    const before = await project.files();
    await project.run("rm -rf /app/* /app/.git");
    const [{ id }] = await project.list();
    await project.write({ a: "a file where the folder was", "later.txt": "later" });

    const added = await project.call("POST", `/${id}/restore`);
    expect(await project.files()).toEqual(before);
    expect(await project.run("./run.sh; cat link; ls -d empty")).toBe("hi\né\r\nempty\n");
    const [newest, edits, ...older] = await project.list();
    expect([newest, older.map((version) => version.id)]).toEqual([added, expect.arrayContaining([id, "1"])]);
    expect((await project.detail()).build.ok).toBe(true);

    await project.call("POST", `/${edits.id}/restore`);
    expect(await project.read("later.txt")).toBe("later");
  });

  it("stores a content once, in values that production takes", async () => {
    const project = await newProject();
    await project.write({ "big.bin": new Uint8Array(3_000_000).map((_, index) => index >> 8) });
    for (const name of ["b", "c", "d"]) {
      await project.run(`cp big.bin ${name}`);
      await project.save();
    }
    const { total, largest } = await inStorage(
      project.id,
      "SELECT sum(length(bytes)) AS total, max(length(bytes)) AS largest FROM blob_chunks",
    );
    expect(total).toBeLessThan(3_100_000);
    expect(largest).toBeLessThan(1_500_000);
  });

  it("stores about what changed of a long list of files, and restores all of it", async () => {
    const project = await newProject();
    await project.run("mkdir a; touch a/{1..30}; for n in {1..40}; do cp -r a copy-$n; done");
    const stored = async () => (await inStorage(project.id, "SELECT sum(length(bytes)) AS n FROM blob_chunks")).n;
    const [id, files, before] = [await project.save(), await project.files(), await stored()];
    await project.run("rm copy-20/7");
    await project.save();
    expect((await stored()) - before).toBeLessThan(before / 3);
    await project.call("POST", `/${id}/restore`);
    expect(await project.files()).toEqual(files);
  });

  it("compares files with many edits, and gives only counts past 3,000 of them", async () => {
    const rows = Array.from({ length: 4000 }, (_, n) => `row ${n}\n`);
    const project = await newProject({ "crlf.csv": rows.join(""), "edited.csv": rows.join("") });
    const from = await project.save();
    const edited = rows.map((row, n) => (n % 20 ? row : `new ${row}`));
    await project.write({ "crlf.csv": rows.join("").replaceAll("\n", "\r\n"), "edited.csv": edited.join("") });
    expect((await project.call("GET", `/${await project.save()}/diff?from=${from}`)).files).toMatchObject([
      { path: "crlf.csv", added: 4000, removed: 4000, patch: null },
      { path: "edited.csv", added: 200, removed: 200, patch: expect.stringContaining("-row 3980\n+new row 3980\n") },
    ]);
  });

  it.each(["99", "x", "-1"])("has no version %s", async (id) => {
    const project = await newProject();
    expect((await owner.requestJson("POST", `${project.path}/versions/${id}/restore`, {})).status).toBe(404);
  });
});

describe("Preview's data", () => {
  it("stays as it is in a restore, comes back when asked for, and can be restored again", async () => {
    const project = await newProject(capsuleFiles(TODO_SERVER));
    const app = await openPreview(project);
    const texts = async () => (await app.query("mine")).map(({ text }) => text);
    await app.mutation("add", "then");
    const id = await project.save("One todo");
    await app.mutation("add", "since");
    await project.write(capsuleFiles("schema: {}"));
    await project.run("build");

    await project.call("POST", `/${id}/restore`);
    expect(await texts()).toEqual(["then", "since"]);
    await project.call("POST", `/${id}/restore`, { data: true });
    expect(await texts()).toEqual(["then"]);
    await project.call("POST", `/${(await project.list())[1].id}/restore`, { data: true });
    expect(await texts()).toEqual(["then", "since"]);
    app.close();
  });

  it("costs a version about what changed, and comes back as each version had it", async () => {
    const project = await newProject(
      capsuleFiles(`schema: { t: table({ s: string() }) },
        queries: { sizes: query(async (ctx) => (await ctx.db.t.withIndex("by_creation").collect()).map(({ s }) => s.length)) },
        mutations: {
          fill: mutation(async (ctx, rows: number, size: number) => {
            for (let n = 0; n < rows; n++) await ctx.db.t.insert({ s: "x".repeat(size) });
          }),
        }`),
    );
    const app = await openPreview(project);
    const stored = async () => (await inStorage(project.id, "SELECT sum(length(bytes)) AS n FROM blob_chunks")).n;
    await app.mutation("fill", 200, 4000);
    const [first, sizes, before] = [await project.save(), await app.query("sizes"), await stored()];
    await project.save();
    expect(await stored()).toBe(before);

    await app.mutation("fill", 1, 7);
    const second = await project.save();
    await project.call("POST", `/${first}/restore`, { data: true });
    expect(await app.query("sizes")).toEqual(sizes);
    expect((await stored()) - before).toBeLessThan(before / 4);

    await owner.json("POST", `${project.path}/preview/reset`);
    const empty = await project.save();
    await project.call("POST", `/${second}/restore`, { data: true });
    expect(await app.query("sizes")).toEqual([...sizes, 7]);
    await project.call("POST", `/${empty}/restore`, { data: true });
    expect(await app.query("sizes")).toEqual([]);
    app.close();
  });

  it("is kept up to 5 MB, and beyond that a restore says so and changes nothing", async () => {
    const fill = `mutation(async (ctx, rows: number) => { for (let n = 0; n < rows; n++) await ctx.db.t.insert({ s: "x".repeat(50_000) }); })`;
    const project = await newProject(
      capsuleFiles(`schema: { t: table({ s: string() }) }, mutations: { fill: ${fill} }`),
    );
    const app = await openPreview(project);
    for (const rows of [33, 33, 33]) await app.mutation("fill", rows);
    const fitting = await project.save();
    await app.mutation("fill", 1);
    const id = await project.save();
    app.close();
    expect((await project.list()).slice(0, 2).map(({ data }) => data)).toEqual(["too_large", "kept"]);

    await project.write({ "later.txt": "later" });
    const response = await owner.requestJson("POST", `${project.path}/versions/${id}/restore`, { data: true });
    expect([response.status, (await response.json()).error.message]).toEqual([
      422,
      expect.stringContaining("more than 5 MB"),
    ]);

    const overOnlyCopy = (more = {}) =>
      owner.requestJson("POST", `${project.path}/versions/${fitting}/restore`, { data: true, ...more });
    const refused = await overOnlyCopy({ keepRows: true });
    expect([refused.status, await refused.text()]).toEqual([422, expect.stringContaining("would be lost")]);
    expect(await project.read("later.txt")).toBe("later");
    expect((await overOnlyCopy()).status).toBe(201);
  });
});
