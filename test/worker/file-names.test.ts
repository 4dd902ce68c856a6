import { describe, expect, it } from "vitest";
import { capsuleFiles } from "../support/capsules.ts";
import { owner } from "../support/worker.ts";

const COMPOSED = "café logo.png";
const DECOMPOSED = COMPOSED.normalize("NFD");

async function newProject(files = {}) {
  const project = await owner.createProject({ files });
  const list = () => owner.json("GET", `${project.path}/files?full=true`);
  return {
    ...project,
    list,
    paths: async () => (await list()).files.map(({ path }) => path),
    move: (from, to) => owner.requestJson("POST", `${project.path}/moves`, { from, to }),
    create: (name) =>
      owner.request(`${project.path}/files/${name}`, { method: "PUT", body: "new", headers: { "if-none-match": "*" } }),
  };
}

const refusalIn = async (pending) => {
  const response = await pending;
  return [response.status, (await response.json()).error.message];
};

describe("a name with an accent", () => {
  it("is one name, whichever way it is spelt and whichever door it comes through", async () => {
    const project = await newProject({ [`put/${DECOMPOSED}`]: "one", plain: "moved" });
    await project.write({ [`put/${COMPOSED}`]: "two" });
    await project.move("plain", `moved/${DECOMPOSED}`);
    await project.run(`mkdir shell; echo three > 'shell/${DECOMPOSED}'`);

    expect(await project.paths()).toEqual(["moved", "put", "shell"].map((folder) => `${folder}/${COMPOSED}`));
    expect(await project.read(`put/${DECOMPOSED}`)).toBe("two");
    expect(await project.run(`cat 'shell/${COMPOSED}' 'shell/${DECOMPOSED}'`)).toBe("three\nthree\n");
    expect((await project.create(encodeURI(`put/${DECOMPOSED}`))).status).toBe(412);
  });

  it.each(["NFC", "NFD"])("is found by an import in %s, also in a duplicate", async (form) => {
    const client = `import logo from "../assets/${COMPOSED}";
import { name } from "../shared/café";
export const App = () => <img src={logo} alt={name} />;`.normalize(form);
    const others = { [`assets/${DECOMPOSED}`]: "png", "shared/café.ts": 'export const name = "a";' };
    const project = await newProject(capsuleFiles("schema: {}", { ...others, "client/index.tsx": client }));
    const copy = owner.project((await owner.json("POST", `${project.path}/duplicate`, {})).id);
    for (const each of [project, copy]) expect(await each.run("build && lint")).toContain("Preview is up to date");
  });
});

describe("a duplicate", () => {
  it("has every file, folder, link and mode of its original", async () => {
    const names = [".DS_Store", "._notes", "node_modules/a/index.js", "vendor/.git/HEAD", "back\\slash", "Thumbs.db"];
    const project = await newProject(Object.fromEntries([...names, COMPOSED].map((name) => [name, name])));
    await project.run("mkdir -p empty/inside; ln -s Thumbs.db link; ln -s nowhere broken; chmod 600 ._notes");
    const copy = owner.project((await owner.json("POST", `${project.path}/duplicate`, {})).id);

    expect(await owner.json("GET", `${copy.path}/files?full=true`)).toEqual(await project.list());
    const details = "readlink link broken; stat -c %a ._notes";
    expect(await copy.run(details)).toBe("Thumbs.db\nnowhere\n600\n");
  });
});

describe("an empty folder", () => {
  it("is listed, and gives up its name to a file", async () => {
    const project = await newProject({ "a/file": "", other: "" });
    await project.run("mkdir -p a/empty b/c d");
    expect((await project.list()).emptyFolders).toEqual(["a/empty", "b/c", "d"]);

    expect([(await project.create("b")).status, (await project.move("other", "d")).status]).toEqual([200, 204]);
    expect([await project.paths(), (await project.list()).emptyFolders]).toEqual([["a/file", "b", "d"], ["a/empty"]]);
  });
});

describe("a name that cannot be used", () => {
  it("is refused in plain words, and nothing moves", async () => {
    const project = await newProject({ "a/b": "kept" });
    const keptForGit = [400, "The name .git is kept for git's own folder. Choose another"];
    expect(await refusalIn(project.move("a/b", ".git/b"))).toEqual(keptForGit);
    expect(await refusalIn(project.move("a", ".git"))).toEqual(keptForGit);
    expect(await refusalIn(project.create(".git/notes"))).toEqual(keptForGit);
    expect(await refusalIn(project.create("a/b/c"))).toEqual([409, "a/b is a file, so nothing can go inside it"]);
    expect(await refusalIn(owner.request(`${project.path}/files/a`))).toEqual([409, "a is a folder, not a file"]);
    expect(await project.paths()).toEqual(["a/b"]);
  });
});
