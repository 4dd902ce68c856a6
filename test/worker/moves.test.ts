import { expect, it } from "vitest";
import { owner } from "../support/worker.ts";

async function projectWithFolder() {
  const project = await owner.createProject({ files: { "a/b/run.sh": "echo hello", "a.txt": "beside" } });
  await project.run("chmod 755 a/b/run.sh && ln -s b/run.sh a/link && mkdir a/empty");
  async function move(from: string, to: string) {
    const response = await owner.requestJson("POST", `${project.path}/moves`, { from, to });
    await response.text();
    return response.status;
  }
  return { ...project, move, listing: () => project.run("find . -mindepth 1 | sort") };
}

it("moves a folder with its links, modes and empty folders, and leaves a name that only starts the same", async () => {
  const project = await projectWithFolder();
  expect(await project.move("a", "new/c")).toBe(204);
  expect((await project.listing()).trim().split("\n")).toEqual(
    ["a.txt", "new", "new/c", "new/c/b", "new/c/b/run.sh", "new/c/empty", "new/c/link"].map((path) => `./${path}`),
  );
  expect(await project.run("readlink new/c/link && test -x new/c/b/run.sh")).toBe("b/run.sh\n");
});

it.each([
  ["what is missing", "missing", "c", 404],
  ["over a file", "a/b/run.sh", "a.txt", 409],
  ["a folder into itself", "a", "a/b/a", 409],
  ["below a file", "a", "a.txt/a", 409],
])("does not move %s", async (_, from, to, status) => {
  const project = await projectWithFolder();
  const before = await project.listing();
  expect([await project.move(from, to), await project.listing()]).toEqual([status, before]);
});
