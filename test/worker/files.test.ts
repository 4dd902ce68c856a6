import { createHash } from "node:crypto";
import { describe, expect, it } from "vitest";
import { owner } from "../support/worker.ts";

const MB = 1_000_000;
const digest = (bytes: ArrayBuffer | Uint8Array) => createHash("sha256").update(new Uint8Array(bytes)).digest("hex");
const patterned = (length: number) => new Uint8Array(length).map((_, index) => index + (index >> 12));

async function emptyProject() {
  const project = await owner.createProject({ files: {} });
  const call = (method: string, name: string, body?: BodyInit, headers = {}) =>
    owner.request(`${project.path}/files/${name}`, { method, body, headers });
  const list = async () => (await owner.json("GET", `${project.path}/files`)).files;
  return { ...project, call, list };
}

describe("a file", () => {
  it.each([0, 256, 1024 * 1024, 10 * MB])("keeps each of its %i bytes", async (size) => {
    const project = await emptyProject();
    const bytes = patterned(size);
    expect((await project.call("PUT", "deep/data.bin", bytes)).status).toBe(200);
    expect(digest(await (await project.call("GET", "deep/data.bin")).arrayBuffer())).toBe(digest(bytes));
    expect(await project.list()).toEqual([{ path: "deep/data.bin", size }]);
  });

  it.each([
    "my notes/café menü.txt",
    "日本語/😀.md",
    "100% a+b#c?.txt",
    "%41%2F.txt",
    "-rf",
    "__proto__",
    "a\nb",
    "back\\slash",
  ])("can be named %j", async (name) => {
    const project = await emptyProject();
    await project.write({ [name]: "here" });
    expect(await project.list()).toEqual([{ path: name, size: 4 }]);
    expect(await project.read(name)).toBe("here");
    expect(await project.run(`cat './${name}'`)).toBe("here");
  });

  it("cannot act as a page of the builder", async () => {
    const project = await emptyProject();
    await project.write({ "page.html": "<script>1</script>" });
    const { headers } = await project.call("GET", "page.html");
    expect(headers.get("content-security-policy")).toMatch(/^sandbox;/);
    expect(headers.get("x-content-type-options")).toBe("nosniff");
  });

  it("is deleted alone, or with its folder", async () => {
    const project = await emptyProject();
    await project.write({ "a/1": "", "a/b/2": "", "a-b": "", c: "" });
    for (const name of ["a", "c"]) expect((await project.call("DELETE", name)).status).toBe(204);
    expect(await project.list()).toEqual([{ path: "a-b", size: 0 }]);
    for (const method of ["GET", "DELETE"]) expect((await project.call(method, "c")).status).toBe(404);
  });

  it("never takes the place of a folder, or the reverse", async () => {
    const project = await emptyProject();
    await project.write({ "a/b": "kept" });
    for (const name of ["a", "a/b/c"]) expect((await project.call("PUT", name, "x")).status).toBe(409);
    expect(await project.read("a/b")).toBe("kept");
  });

  it.each(["..%2Fout", "a%2F%2Fb", "a/", "a%00b", "x".repeat(1025)])("cannot be named %.20s", async (name) => {
    const project = await emptyProject();
    expect((await project.call("PUT", name, "x")).status).toBe(400);
    expect(await project.list()).toEqual([]);
  });
});

describe("If-Match", () => {
  it("refuses a write or a delete that is based on an old copy", async () => {
    const project = await emptyProject();
    const old = (await project.call("PUT", "a", "one")).headers.get("etag");
    expect((await project.call("GET", "a")).headers.get("etag")).toBe(old);
    const current = (await project.call("PUT", "a", "two", { "if-match": old })).headers.get("etag");
    expect((await project.call("PUT", "a", "three", { "if-match": old })).status).toBe(412);
    expect((await project.call("DELETE", "a", undefined, { "if-match": old })).status).toBe(412);
    expect(await project.read("a")).toBe("two");
    expect((await project.call("DELETE", "a", undefined, { "if-match": `${old}, W/${current}` })).status).toBe(204);
    expect((await project.call("PUT", "a", "four", { "if-match": "*" })).status).toBe(412);
  });

  it("lets exactly one of several racing writes land", async () => {
    const project = await emptyProject();
    const headers = { "if-match": (await project.call("PUT", "a", "start")).headers.get("etag") };
    const statuses = await Promise.all(
      ["0", "1", "2", "3"].map(async (body) => (await project.call("PUT", "a", body, headers)).status),
    );
    expect(statuses.toSorted()).toEqual([200, 412, 412, 412]);
    expect(await project.read("a")).toBe(String(statuses.indexOf(200)));
  });
});

describe("limits", () => {
  it("refuses a file of more than 10 MB", async () => {
    const project = await emptyProject();
    const response = await project.call("PUT", "big", new Uint8Array(10 * MB + 1));
    expect([response.status, (await response.json()).error.message]).toEqual([413, "One file holds at most 10 MB"]);
    expect(await project.list()).toEqual([]);
  });

  it("holds 100 MB and no more", async () => {
    const project = await emptyProject();
    await project.write({ "0": new Uint8Array(10 * MB) });
    await project.run("for n in 1 2 3 4 5 6 7 8 9; do cp 0 $n; done");
    const response = await project.call("PUT", "last", "x");
    expect([response.status, (await response.json()).error.message]).toEqual([422, "A project holds at most 100 MB"]);
    expect((await project.call("PUT", "9", "smaller")).status).toBe(200);
  });

  it("holds 5,000 files and no more", async () => {
    const project = await emptyProject();
    await project.run("mkdir d1; touch d1/{1..100}; for n in {2..50}; do cp -r d1 d$n; done");
    expect(await project.list()).toHaveLength(5000);
    const response = await project.call("PUT", "last", "x");
    expect([response.status, (await response.json()).error.message]).toEqual([
      422,
      "A project holds at most 5000 files",
    ]);
  });

  it("refuses a JSON body of more than 2 MB", async () => {
    const project = await emptyProject();
    expect((await owner.requestJson("POST", `${project.path}/exec`, { command: "#".repeat(2 * MB) })).status).toBe(413);
  });
});
