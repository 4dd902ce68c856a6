import { describe, expect, it } from "vitest";
import { NOTES, startBuilder, until } from "../support/agent.ts";
import { bash, FOREVER, MODEL_KEY, writeFile } from "../support/scripted-model.ts";

const { model, product, newProject } = await startBuilder({ OPENCODE_ZEN_KEY: MODEL_KEY });

const untilAsked = (times: number) => until(() => expect(model.requests).toHaveLength(times));

describe("after SIGKILL", () => {
  it("keeps the chat and the files, and the stored alarm resumes the run with no request", async () => {
    const project = await newProject(NOTES);
    model.play(
      { text: "Hello." },
      { calls: [writeFile("a.txt", "kept")] },
      { text: "Half a", pause: FOREVER },
      { text: "Whole." },
    );
    await project.ask("Hi");
    const earlier = (await project.page()).items;
    const runId = await project.send("Write", {}, null);
    await untilAsked(3);
    await product.crashAndRestart();
    await untilAsked(4);

    expect(await project.settled(runId)).toMatchObject({ status: "done", changes: [{ path: "a.txt" }] });
    const { items } = await project.page();
    expect(items.slice(0, 2)).toEqual(earlier);
    expect(items.filter(({ kind }) => kind === "user")).toHaveLength(2);
    expect(items.at(-1)).toMatchObject({ text: "Whole." });
    expect(await project.read("a.txt")).toBe("kept");
  });

  it("waits as needs_key, then goes on with the queue, and never runs a cut command twice", async () => {
    const project = await newProject(NOTES);
    model.play({ calls: [bash("echo once >> log.txt; sleep 600")] }, { text: "First." }, { text: "Second." });
    const [first, second] = [await project.send("One"), await project.send("Two")];
    await until(() => project.read("log.txt"));
    await product.crashAndRestart();

    expect((await project.runOf(first)).status).toBe("needs_key");
    const tab = await project.watch();
    expect(tab.events[0]).toMatchObject({ page: { runs: [{ status: "needs_key" }, { status: "queued" }] } });
    tab.close();
    expect((await project.request("POST", `/runs/${first}/resume`, {}, null)).status).toBe(400);
    expect(model.requests).toHaveLength(1);

    await project.call("POST", `/runs/${first}/resume`);
    expect([(await project.settled(first)).status, (await project.settled(second)).status]).toEqual(["done", "done"]);
    expect(await project.read("log.txt")).toBe("once\n");
    expect((await project.page()).items).toContainEqual(
      expect.objectContaining({ name: "bash", state: "interrupted" }),
    );
  });

  it("does not let a run without its key hold up a message to another provider", async () => {
    const project = await newProject(NOTES);
    model.play({ calls: [writeFile("a.txt", "a")] }, { pause: FOREVER }, { text: "Here." });
    const stranded = await project.send("One");
    await untilAsked(2);
    await product.crashAndRestart();

    expect(await project.ask("Two", { model: model.choice })).toMatchObject({ status: "done" });
    expect(await project.runOf(stranded)).toMatchObject({ status: "stopped", changes: [{ path: "a.txt" }] });
    expect(model.requests.at(-1).path).toBe("/v1/chat/completions");
  });
});
