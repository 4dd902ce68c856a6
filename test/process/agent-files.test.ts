import { describe, expect, it } from "vitest";
import { NOTES, until, warmBuilder } from "../support/agent.ts";
import { bash, edit, readFile, type ToolCall, writeFile } from "../support/scripted-model.ts";

const { model, owner, newProject } = await warmBuilder();

type Project = Awaited<ReturnType<typeof newProject>>;

const DONE = { text: "Done." };

/** Has the model make these calls in one reply, and gives their results. */
async function resultsOf(project: Project, ...calls: ToolCall[]) {
  model.play({ calls }, DONE);
  expect(await project.ask("Go")).toMatchObject({ status: "done" });
  return model.results().slice(-calls.length);
}

const bytesOf = async (project: Project, path: string) =>
  Buffer.from(await (await owner.request(`${project.path}/files/${encodeURIComponent(path)}`)).arrayBuffer());

describe("a run's version", () => {
  it("holds its diff, apart from a person's edits, and undoes a model that deletes everything", async () => {
    const project = await newProject(NOTES);
    await project.run("mkdir .git; echo ref > .git/HEAD");
    model.play(
      { calls: [edit("notes.txt", "two", "2")] },
      DONE,
      { calls: [bash("rm -rf /app/* /app/.git")] },
      DONE,
      DONE,
    );
    const first = await project.ask("Use a digit");
    expect((await project.call("GET", `/versions/${first.versions.after}/diff`)).files).toEqual([
      { path: "notes.txt", change: "changed", added: 1, removed: 1, patch: expect.stringContaining("-two\n+2\n") },
    ]);
    const wipe = await project.ask("Tidy up");
    await project.ask("Only a question");
    expect(await project.run("ls -A")).toBe("");

    await project.call("POST", `/versions/${wipe.versions.before}/restore`, {});
    expect(await project.read("notes.txt")).toBe("one\n2\nthree\n");
    expect((await project.call("GET", "/versions")).versions.slice(0, 4)).toMatchObject([
      { label: `Restored version ${first.versions.after}` },
      { label: "Tidy up", runId: wipe.id },
      { label: "Use a digit", runId: first.id },
      { label: "Manual edits", runId: null },
    ]);
  });
});

describe("edits", () => {
  it("keep CRLF, mixed endings and a byte order mark, when the model sends bare newlines", async () => {
    const windows = "\uFEFFone\r\ntwo\r\nthree\r\n";
    const project = await newProject({
      files: { "my café.txt": windows, "b.txt": windows, "c.txt": "a\r\nb\nc\nd\r\ne\n" },
    });
    await resultsOf(
      project,
      edit("my café.txt", "one\ntwo", "1\n$& 2"),
      writeFile("b.txt", "new\ntext\n"),
      edit("c.txt", "c", "C"),
    );
    const texts = await Promise.all(["my café.txt", "b.txt", "c.txt"].map((path) => bytesOf(project, path)));
    expect(texts.map(String)).toEqual(["\uFEFF1\r\n$& 2\r\nthree\r\n", "\uFEFFnew\r\ntext\r\n", "a\r\nb\nC\nd\r\ne\n"]);
  });

  it("in one reply all land, or say that they conflict", async () => {
    const project = await newProject(NOTES);
    const overlapping = [
      { oldText: "1\ntwo", newText: "x" },
      { oldText: "two\n3", newText: "y" },
    ];
    const results = await resultsOf(
      project,
      edit("notes.txt", "one", "1"),
      edit("notes.txt", "three", "3"),
      edit("notes.txt", "one", "uno"),
      edit("notes.txt", "\n", " "),
      { name: "edit", args: { path: "notes.txt", edits: overlapping } },
    );
    expect(results).toEqual([
      "Edited notes.txt.",
      "Edited notes.txt.",
      expect.stringContaining("is not in the file"),
      expect.stringContaining("has 3 matches"),
      expect.stringContaining("overlaps another edit"),
    ]);
    expect(await project.read("notes.txt")).toBe("1\ntwo\n3\n");
  });

  it("carry any Unicode, and leave a file that is not UTF-8 undamaged", async () => {
    const text = "é e\u0301 日本語 👩‍👩‍👧 שלום \u2028 \u00a0 Ã©\n";
    const latin = Buffer.from("café one\n", "latin1");
    const project = await newProject({ files: { "latin.txt": latin } });
    const results = await resultsOf(
      project,
      writeFile("名前 😀.txt", text),
      bash(`cat '名前 😀.txt' | sed s/x/y/ > copy.txt; cat >> copy.txt <<'END'\n${text}END`),
      readFile("copy.txt"),
      edit("latin.txt", "one", "1"),
      bash("sed -i s/one/two/ latin.txt"),
    );
    expect(results.slice(2, 4)).toEqual([text + text, expect.stringContaining("not UTF-8")]);
    expect(await bytesOf(project, "latin.txt")).toEqual(Buffer.from("café two\n", "latin1"));
  });
});

describe("what a person saved after the agent read it", () => {
  const MINE = "one\ntwo\nthree\nmine\n";

  /** The model reads the file, the person saves it during the model's next reply, and that reply makes these calls. */
  async function afterSave(...calls: ToolCall[]) {
    const project = await newProject(NOTES);
    const { promise: pause, resolve } = Promise.withResolvers<void>();
    model.play({ calls: [readFile("notes.txt")] }, { calls, pause }, DONE);
    const runId = await project.send("Go");
    await until(() => expect(model.requests).toHaveLength(2));
    await project.write({ "notes.txt": MINE });
    resolve();
    await project.settled(runId);
    return project;
  }

  it.each([
    writeFile("notes.txt", "stale\n"),
    bash("echo stale > notes.txt"),
    bash("cat > notes.txt <<'END'\nstale\nEND"),
    bash("echo stale > /tmp/x; mv /tmp/x notes.txt"),
    bash("rm -f notes.txt"),
    bash("sed -i s/one/1/ notes.txt"),
    bash("wc -l notes.txt; echo stale > notes.txt"),
    bash("grep -rq one . && rm notes.txt"),
  ])("is not overwritten by $name $args", async (call) => {
    const project = await afterSave(call);
    expect(await project.read("notes.txt")).toBe(MINE);
    expect(model.results().at(-1)).toContain("the person saved notes.txt");
  });

  it("is not overwritten in the same reply as its read", async () => {
    const project = await afterSave(readFile("notes.txt"), writeFile("notes.txt", "stale\n"));
    expect(await project.read("notes.txt")).toBe(MINE);
  });

  it.each([{ offset: 99 }, { limit: 1 }, { offset: 2 }])("is not overwritten after a read of %o", async (range) => {
    const project = await afterSave(readFile("notes.txt", range));
    expect(await resultsOf(project, writeFile("notes.txt", "stale\n"))).toEqual([expect.stringContaining("Conflict")]);
  });

  it("is built on by an edit", async () => {
    expect(await (await afterSave(edit("notes.txt", "one", "1"))).read("notes.txt")).toBe(MINE.replace("one", "1"));
  });

  it("stays in the history once the agent has read and replaced it", async () => {
    const project = await afterSave(readFile("notes.txt", { limit: 2 }), readFile("notes.txt", { offset: 3 }));
    await resultsOf(project, writeFile("notes.txt", "replaced\n"));
    expect(await project.read("notes.txt")).toBe("replaced\n");
    const { versions } = await project.call("GET", "/versions");
    await project.call("POST", `/versions/${versions[1].id}/restore`, {});
    expect(await project.read("notes.txt")).toBe(MINE);
  });

  it("is named in the next turn, and protected there too", async () => {
    const project = await newProject(NOTES);
    await resultsOf(project, readFile("notes.txt"));
    await project.run("echo mine >> notes.txt");
    expect(await resultsOf(project, writeFile("notes.txt", "stale\n"))).toEqual([expect.stringContaining("Conflict")]);
    expect(model.requests[0].messages.at(-1).text).toMatch(/<saved_files>\n.*\nnotes\.txt\n/);
  });
});

describe("a write that would lose code", () => {
  const CODE = "export const a = 1;\nexport const b = 2;\nexport const c = 3;\n";

  it.each([
    "// ... rest unchanged",
    "/* existing code here */",
    "{/* … other handlers … */}",
    "// The rest of the file stays the same",
    "export const d = 4; // ... rest unchanged",
    "// ...",
    "/* ... */",
    "// (unchanged)",
    "// same as before",
    "// Other methods remain unchanged",
    "// 其余代码保持不变",
  ])("to the placeholder %s is refused", async (placeholder) => {
    const project = await newProject({ files: { "a.ts": CODE } });
    const lazy = `export const a = 9;\n${placeholder}\n`;
    const calls = [
      writeFile("a.ts", lazy),
      edit("a.ts", "export const b = 2;", placeholder),
      bash(`cat > a.ts <<'END'\n${lazy}END`),
    ];
    expect(await resultsOf(project, ...calls)).toEqual(
      calls.map(() => expect.stringContaining("would replace real code")),
    );
    expect(await project.read("a.ts")).toBe(CODE);
  });

  const method = (n: number) => `  step${n}(x: number) {\n    const y = x + ${n};\n    return round(y);\n  }\n`;
  const methods = (from: number, to: number) =>
    Array.from({ length: to - from }, (_, n) => method(from + n)).join("\n");
  const IMPORT = 'import { round } from "./round";\n\n';
  const classOf = (body: string) => `${IMPORT}export class Steps {\n${body}}\n`;
  const CLASS = classOf(methods(0, 60));
  const ADDED = "  reset() {\n    return 0;\n  }\n";
  const PAGE =
    "export const A = () => (\n  <ul>\n    <li>One</li>\n    <li>Two</li>\n    <li>Three</li>\n  </ul>\n);\n";

  type Change = [path: string, before: string, after: string];

  /** Makes each change by `write_file` and by a heredoc. Gives the paths of the files that took it. */
  async function changed(changes: Change[]) {
    const copies = changes.flatMap(([path, ...texts]): Change[] => [
      [`tool/${path}`, ...texts],
      [`shell/${path}`, ...texts],
    ]);
    const project = await newProject({ files: Object.fromEntries(copies.map(([path, before]) => [path, before])) });
    const calls = copies.map(([path, , after]) =>
      path.startsWith("tool/") ? writeFile(path, after) : bash(`cat > ${path} <<'END'\n${after}END`),
    );
    const results = await resultsOf(project, ...calls);
    const taken: string[] = [];
    for (const [index, [path, before, after]] of copies.entries()) {
      const isRefused = results[index]?.includes("would replace real code");
      expect(await project.read(path)).toBe(isRefused ? before : after);
      if (!isRefused) taken.push(path);
    }
    return taken;
  }

  it("is known by what it does to the file, in any words and any language", async () => {
    const lazy: Change[] = [
      ["end.ts", CLASS, classOf(`${method(0).replace("+", "-")}\n  // Other methods remain unchanged\n`)],
      ["start.ts", CLASS, classOf(`  // Остальное без изменений\n\n${ADDED}`)],
      ["touching.ts", CLASS, classOf(`  // snip\n${ADDED}`)],
      ["middle.ts", CLASS, classOf(`${methods(0, 20)}  /*\n   * wie gehabt\n   */\n${methods(23, 60)}`)],
      ["body.ts", CLASS, CLASS.replace(method(7), "  step7(x: number) { /* idem */ }\n")],
      ["imports.ts", CLASS, CLASS.replace(IMPORT, "// mêmes imports\n")],
      ["trailing.ts", CLASS, classOf(method(0)).replace("0;", "0; // y los demás")],
      ["windows.ts", CLASS.replaceAll("\n", "\r\n"), classOf(`${method(0)}  // etc\n`)],
      ["page.tsx", PAGE, "export const A = () => (\n  <ul>\n    <li>1</li>\n    {/* 以下同じ */}\n  </ul>\n);\n"],
      ["a.py", "a = 1\nb = 2\nc = 3\nd = 4\n", "a = 9\n# resten som før\n"],
      ["a.html", "<h1>A</h1>\n<p>B</p>\n<p>C</p>\n", "<h1>Z</h1>\n<!-- o resto igual -->\n"],
      ["a.md", "# A\n\nOne.\n\n## B\n\nTwo.\n", "# A\n\nUno.\n\n[Later sections as they were]\n"],
    ];
    expect(await changed(lazy)).toEqual([]);
  });

  it("is told apart from an honest rewrite or deletion", async () => {
    const honest: Change[] = [
      ["deleted.ts", CLASS, classOf(method(0))],
      ["fresh.ts", CLASS, "// Steps, by formula.\n\n// One serves all.\nexport const step = (n: number) => n + 1;\n"],
      ["shorter.ts", CLASS, CLASS.replace(methods(3, 5), `  /** Starts again. */\n${ADDED}`)],
      ["off.ts", CLASS, CLASS.replace(method(3), method(3).replace(/^ {2}/gm, "  // "))],
      ["moved.ts", CLASS, classOf(`${methods(30, 60)}\n  // The first half\n\n${methods(0, 30)}`)],
      ["tidied.ts", `import "./old";\n\n${CODE}`, `// The first letters.\n${CODE}`],
      ["caught.ts", CLASS, "try {\n  start();\n} catch {\n  // It has started already.\n}\n"],
      ["link.ts", CLASS, 'export const help = "see //example.com /* here */";\n'],
      ["a.md", "# A\n\nOne.\n\nTwo.\n\nThree.\n", "# A\n\n## To come\n"],
    ];
    expect(await changed(honest)).toEqual(honest.flatMap(([path]) => [`tool/${path}`, `shell/${path}`]));
  });

  it("is told apart from honest comments and spreads", async () => {
    const project = await newProject({ files: { "a.ts": CODE } });
    const honest = "// Sort the rest by date.\nexport const { a, ...rest } = {\n  a: 1,\n  ...existing,\n};\n";
    expect(await resultsOf(project, writeFile("a.ts", honest))).toEqual(["Wrote a.ts."]);
  });

  it.each([
    ["the Responses API", {}],
    ["Chat Completions", { model: model.choice }],
  ])("by hitting the output limit of %s writes nothing, and the model is told", async (_api, fields) => {
    const project = await newProject({ files: { "a.ts": CODE } });
    model.play({ calls: [writeFile("a.ts", "export const a = 100000;\n")], cutOff: true }, DONE);
    expect(await project.ask("Go", fields)).toMatchObject({ status: "done", changes: [] });
    expect(model.requests[1].messages.at(-1).text).toContain("hit the output limit");
    expect((await project.page()).items[1]).toMatchObject({ name: "write_file", state: "interrupted" });

    model.always(() => ({ calls: [writeFile("a.ts", "export const a = 100000;\n")], cutOff: true }));
    expect(await project.ask("Again", fields)).toMatchObject({ status: "failed", changes: [], usage: { steps: 3 } });
  });
});
