import { describe, expect, it } from "vitest";
import { DEFAULT_MODEL, NOTES, until, warmBuilder } from "../support/agent.ts";
import { BLANK_CLIENT } from "../support/capsules.ts";
import { startProduct } from "../support/product.ts";
import { bash, MODEL_KEY, readFile, todoScript, writeFile } from "../support/scripted-model.ts";

const { model, owner, newProject, hasKept } = await warmBuilder();

describe("a run", () => {
  it("writes a todo app, fixes what lint reports, deploys it, and ends verified", async () => {
    const project = await newProject();
    const tab = await project.watch();
    model.always(todoScript);
    const run = await project.ask("Make a todo app");

    expect(run).toMatchObject({ status: "done", verified: true, text: "Make a todo app", warnings: [] });
    expect(run.checks.map(({ name, ok }) => [name, ok])).toEqual([
      ["build", true],
      ["lint", true],
      ["tests", true],
      ["browse", true],
    ]);
    expect(model.requests[0]).toMatchObject({
      path: "/inference/openai/v1/responses",
      tools: ["bash", "read_file", "write_file", "edit"],
    });

    const { items, runs } = await project.page();
    expect(runs).toEqual([run]);
    expect(items).toContainEqual(
      expect.objectContaining({ subject: "lint", state: "failed", detail: expect.stringContaining("TS2339") }),
    );
    expect(items).toContainEqual(
      expect.objectContaining({ name: "edit", detail: expect.stringMatching(/^\+.*todo\.title/m) }),
    );
    const { url, siteUrl } = (await project.detail()).live;
    expect(items.at(-1)).toMatchObject({ kind: "assistant", text: expect.stringContaining(siteUrl) });
    expect(await (await fetch(`${url}api/stats`)).json()).toEqual({ todos: 0 });

    await until(() => expect(tab.events).toContainEqual({ type: "run", run }));
    expect(tab.items()).toEqual(items);
    tab.close();
  });

  it("streams text to every tab, and to one that joins midway", async () => {
    const project = await newProject(NOTES);
    const { promise: pause, resolve } = Promise.withResolvers<void>();
    model.play({ text: "Looking", calls: [bash("wc -l < notes.txt")], pause }, { text: "Three lines." });
    const first = await project.watch();
    const runId = await project.send("Count the lines");
    await until(() => expect(first.items().at(-1)).toMatchObject({ text: "Looking", state: "streaming" }));
    const streaming = first.items();
    first.close();

    const second = await project.watch();
    expect(second.events[0]).toMatchObject({ type: "chat", page: { items: streaming, runs: [{ status: "running" }] } });
    resolve();
    await project.settled(runId);
    const { items } = await project.page();
    expect(items).toMatchObject([
      { kind: "user", runId },
      { id: streaming[1].id, state: "done" },
      { kind: "tool", detail: "3\n" },
      { text: "Three lines." },
    ]);
    await until(() => expect(second.items()).toEqual(items));
    second.close();
  });

  it("keeps the working directory between calls, and reports failures to the model", async () => {
    const project = await newProject(NOTES);
    const calls = [
      writeFile("deep/a.txt", "a\n"),
      bash("cd deep"),
      bash("pwd; cat a.txt missing"),
      readFile("/app/notes.txt", { offset: 2, limit: 1 }),
      readFile("missing"),
      writeFile("../etc/x", ""),
      { name: "teleport", args: {} },
      { name: "bash", args: { script: 1 } },
    ];
    model.play({ calls }, { text: "Done." });
    expect(await project.ask("Go")).toMatchObject({ status: "done" });
    expect(model.results()).toEqual([
      "Wrote deep/a.txt.",
      "(no output)",
      expect.stringMatching(/^\/app\/deep\na\ncat: missing: No such file.*\n\[exit code 1\]/),
      "two\n[Lines 2 to 2 of 3. Use offset 3 to go on.]",
      expect.stringContaining("no such file"),
      expect.stringContaining("outside the project"),
      expect.stringContaining("not available"),
      expect.stringContaining("command"),
    ]);
  });

  it("never stores or logs the key, even when the provider or the person repeats it", async () => {
    const project = await newProject(NOTES);
    model.play({ text: "Noted." });
    await project.ask(`My key is ${MODEL_KEY}, and my marker is zebra-crossing`);
    const wrongKey = "a-wrong-key-0123456789";
    const refused = await project.ask("Again", {}, wrongKey);
    expect(refused).toMatchObject({ status: "failed", error: expect.stringContaining("Invalid API key [redacted]") });
    expect([hasKept("zebra-crossing"), hasKept(MODEL_KEY), hasKept(wrongKey)]).toEqual([true, false, false]);
  });

  it.each([
    [{ text: " " }, 400, "cannot be empty"],
    [{ text: "x".repeat(100_001) }, 400, "100000 characters"],
    [{ model: { provider: "opencode", id: "big-pickle" } }, 400, "has no model"],
    [{ model: { provider: "nowhere", id: "x" } }, 400, "model"],
    [
      { model: { provider: "custom", id: "x", baseUrl: "http://me:secret@127.0.0.1/v1" } },
      400,
      "cannot hold a password",
    ],
    [{ chatId: "missing" }, 404, "no such chat"],
  ])("refuses a bad message, and starts nothing (%#)", async (fields, status, reason) => {
    const project = await newProject();
    const response = await project.request("POST", "/messages", { text: "Hi", model: DEFAULT_MODEL, ...fields });
    expect([response.status, (await response.json()).error.message]).toEqual([status, expect.stringContaining(reason)]);
    expect(await project.page()).toEqual({ items: [], runs: [], before: null });
  });

  it("needs a key, and belongs to its own project", async () => {
    const [project, other] = [await newProject(), await newProject()];
    const keyless = await project.request("POST", "/messages", { text: "Hi", model: DEFAULT_MODEL }, null);
    expect(await keyless.json()).toMatchObject({ error: { code: "model_key_required" } });
    model.play({ text: "Hello." });
    const { id } = await project.ask("Hi");
    expect((await other.request("GET", `/runs/${id}`)).status).toBe(404);
  });
});

describe("the system prompt", () => {
  it.each([
    ["builtin", "capsule", "with"],
    ["builtin", "capsule", "without"],
    ["lakebed", "lakebed", "with"],
  ])(
    "for the target %s, has %s/* samples that pass every check %s the kit, and names what exists",
    async (target, dialect, kit) => {
      const project = await newProject(kit === "with" ? {} : { files: {} });
      await owner.json("PUT", `${project.path}/target`, { target });
      model.play({ text: "Hello." });
      await project.ask("Hi");
      const { system } = model.requests[0];
      expect(system).toContain(`from "${dialect}/server"`);
      expect(system.includes("Lakebed refuses `while`")).toBe(target === "lakebed");
      expect(system.includes("/docs/kit.md")).toBe(kit === "with");
      const samples = [...system.matchAll(/^```tsx? (\S+)\n([\s\S]*?)^```/gm)];
      expect(samples.length).toBe(system.match(/^```/gm).length / 2);
      await project.write(Object.fromEntries(samples.map(([, path, code]) => [path, code])));
      expect(await project.run("lint")).toBe("No problems found.\n");
      await project.run("build");
      expect(await project.run("tests")).toContain("2 passed, 0 failed");
      expect(await project.run("privacy")).toContain("No query showed");
      expect(await project.run(/For example: `(browse .*)`/.exec(system)[1])).toContain("No notes yet.");
      const commands = [...system.matchAll(/(?:^- |`, )`([a-z]+)[^`]*`(?=[:,])/gm)].map(([, name]) => name);
      for (const name of ["lint", "build", "tests", "browse", "privacy", "npm", "images", "logs", "deploy"]) {
        expect(commands).toContain(name);
        expect(await project.run(`${name} --help`)).toContain(`Usage: ${name}`);
      }
      const docs = await project.run(`cat ${system.match(/\/docs\/[\w.]+/g).join(" ")}`);
      for (const part of [
        "function capsule",
        "function useQuery",
        "function createTestApp",
        "toBeVisible",
        "getByRole",
      ])
        expect(docs).toContain(part);
      expect(system.length).toBeLessThan(12_500);
    },
  );

  it("is the same for every request and every project without the kit, and then takes in AGENTS.md", async () => {
    const [project, other] = [await newProject(NOTES), await newProject()];
    model.play({ calls: [writeFile("a.txt", "a")] }, { text: "One." }, { text: "Two." }, { text: "Three." });
    await project.ask("First");
    await other.write({ "client/index.tsx": BLANK_CLIENT });
    await other.run(
      "rm -r client/ui client/styles.css && sed -i s,lakebed/,capsule/, server/index.ts client/index.tsx",
    );
    await other.ask("Second");
    await project.write({ "AGENTS.md": "Always answer in Welsh." });
    await project.ask("Third");
    const [first, second, third, fourth] = model.requests.map(({ system }) => system);
    expect([second, third]).toEqual([first, first]);
    expect(fourth).toContain("Always answer in Welsh.");
  });
});

describe("the catalog", () => {
  it("lists six providers, with Zen's default and none of OpenCode's free models", async () => {
    const catalog = await owner.json("GET", "/v1/models");
    expect(catalog.default).toEqual(DEFAULT_MODEL);
    expect(catalog.providers.map(({ id }) => id)).toEqual([
      "opencode",
      "opencode-go",
      "anthropic",
      "openai",
      "google",
      "openrouter",
    ]);
    const [zen, go] = catalog.providers;
    expect(zen.hasFallbackKey).toBe(false);
    expect(zen.models).toContainEqual(
      expect.objectContaining({ id: DEFAULT_MODEL.id, vision: true, price: { input: 1.25, output: 4.25 } }),
    );
    expect([...zen.models, ...go.models].filter(({ price }) => price.input === 0)).toEqual([]);
  });
});

describe("npm run demo", () => {
  it("says that its model is a script, and deploys an app with no key, twice over", { tags: ["slow"] }, async ({
    onTestFinished,
  }) => {
    const demo = await startProduct({}, "scripts/demo/main.ts");
    onTestFinished(() => demo.stop());
    const catalog = await demo.owner.json("GET", "/v1/models");
    expect(catalog.notice).toContain("a script");
    const project = await demo.owner.createProject();
    for (const text of ["A todo app", "Again, over my edit"]) {
      const { runId } = await demo.owner.json("POST", `${project.path}/messages`, { text, model: catalog.default });
      const run = () => demo.owner.json("GET", `${project.path}/runs/${runId}`);
      await until(async () => expect((await run()).status).not.toBe("running"));
      expect((await demo.owner.json("GET", `${project.path}/chats/main`)).items.at(-1).text).toContain("is live at");
      await project.write({ "client/index.tsx": "export const App = () => null;" });
    }
  });
});
