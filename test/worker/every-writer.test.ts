import { describe, expect, it, vi } from "vitest";
import { capsuleFiles } from "../support/capsules.ts";
import { owner } from "../support/worker.ts";

const WRITERS = {
  "a save": (project, path, text) => project.write({ [path]: text }),
  "a command": (project, path, text) => project.run(`echo -n '${text}' > ${path}`),
};

async function linesInHistory(project) {
  const { versions } = await owner.json("GET", `${project.path}/versions`);
  const diffs = await Promise.all(versions.map(({ id }) => owner.json("GET", `${project.path}/versions/${id}/diff`)));
  return diffs.flatMap(({ files }) => files.flatMap(({ patch }) => patch?.split("\n") ?? []));
}

describe("History", () => {
  it.each(Object.entries(WRITERS))("has at once what %s replaces", async (_, write) => {
    const project = await owner.createProject({ files: { "notes.txt": "first" } });
    await write(project, "notes.txt", "second");
    await project.write({ "notes.txt": "third" });
    expect(await linesInHistory(project)).toEqual(expect.arrayContaining(["+first", "+second"]));
  });

  it("has a save that lands while a command runs, which then replaces it", async () => {
    const project = await owner.createProject({ files: {} });
    const line = project.run("echo own > notes.txt; until grep -q saved notes.txt; do sleep 0.05; done; rm notes.txt");
    await vi.waitFor(() => project.read("notes.txt"), 60_000);
    await project.write({ "notes.txt": "saved" });
    await line;
    expect(await linesInHistory(project)).toEqual(expect.arrayContaining(["+own", "+saved"]));
  });
});

describe("Preview", () => {
  it.each(Object.entries(WRITERS))("is built after %s, and shows a build that fails", async (_, write) => {
    const project = await owner.createProject({ files: capsuleFiles("schema: {}") });
    await project.run("build");
    const build = async () => (await project.detail()).build;
    const { serving } = await build();

    await write(project, "client/index.tsx", "export const App = () => <p>Changed</p>;");
    await vi.waitFor(async () => expect((await build()).serving).not.toBe(serving), 60_000);
    await write(project, "client/index.tsx", "export const App = (");
    await vi.waitFor(async () => expect((await build()).error).toContain("client/index.tsx:1"), 60_000);
  });

  it("serves what a deploy has just published", async () => {
    const project = await owner.createProject({ files: capsuleFiles("schema: {}") });
    await project.run("build");
    await project.write({ "client/index.tsx": "export const App = () => <p>Changed</p>;" });
    expect((await owner.json("POST", `${project.path}/commands/deploy`, {})).ok).toBe(true);
    const { build, live } = await project.detail();
    expect(build.serving).toBe(live.serving);
  });
});
