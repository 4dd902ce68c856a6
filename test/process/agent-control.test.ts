import { describe, expect, it } from "vitest";
import { NOTES, until, warmBuilder } from "../support/agent.ts";
import { capsuleFiles } from "../support/capsules.ts";
import { bash, FOREVER, writeFile } from "../support/scripted-model.ts";

const { model, newProject } = await warmBuilder();

const untilAsked = (times: number) => until(() => expect(model.requests).toHaveLength(times));
const heard = (index = -1) =>
  model.requests.at(index).messages.flatMap(({ role, text }) => (role === "user" ? text : []));

describe("Stop", () => {
  it("ends a stream that would never end, keeps its text and its files, and the chat goes on", async () => {
    const project = await newProject(NOTES);
    model.play({ calls: [writeFile("a.txt", "a")] }, { text: "Half a", pause: FOREVER }, { text: "Here." });
    const runId = await project.send("One");
    await until(async () => expect((await project.page()).items.at(-1)).toMatchObject({ text: "Half a" }));
    expect(await project.call("POST", `/runs/${runId}/stop`)).toMatchObject({
      status: "stopped",
      verified: false,
      changes: [{ path: "a.txt" }],
    });
    expect((await project.page()).items.at(-1)).toMatchObject({ text: "Half a", state: "interrupted" });
    expect(await project.ask("Two")).toMatchObject({ status: "done" });
  });

  it.each([
    ["a sleep", "sleep 500", {}],
    ["a busy loop", "while true; do seq 20000 | sort -r > /dev/null; done", {}],
    [
      "a test that never ends",
      "tests",
      { "a.test.ts": 'for (let n = 0; n < 500; n++) it("spins " + n, () => { for (;;); });' },
    ],
  ])("ends %s, runs no later call, and the run can be resumed", async (_what, command, others) => {
    const project = await newProject({ files: capsuleFiles("schema: {}", others) });
    model.play({ calls: [bash(`touch begun; ${command}; touch late`), writeFile("later", "")] }, { text: "Resumed." });
    const runId = await project.send("One");
    await until(() => project.read("begun"));
    expect(await project.call("POST", `/runs/${runId}/stop`)).toMatchObject({ status: "stopped" });
    expect((await project.page()).items.slice(1)).toMatchObject([{ state: "interrupted" }, { state: "interrupted" }]);

    await project.run("rm -f a.test.ts; build");
    await project.call("POST", `/runs/${runId}/resume`);
    expect(await project.settled(runId)).toMatchObject({ status: "done", verified: true });
    expect(await project.run("ls")).toBe("begun\nclient\nserver\n");
  });

  it("ends the builder's own checks", async () => {
    const project = await newProject({ files: capsuleFiles("schema: {}") });
    const slow = 'for (let n = 0; n < 500; n++) it("spins " + n, () => { for (;;); });';
    model.play({ calls: [writeFile("a.test.ts", slow)] }, { text: "Done." });
    const runId = await project.send("One");
    await until(async () => expect((await project.runOf(runId)).checking).toBe(true));
    const stopped = await project.call("POST", `/runs/${runId}/stop`);
    expect([stopped.status, stopped.verified, stopped.checking]).toEqual(["stopped", false, undefined]);
  });
});

describe("messages sent meanwhile", () => {
  it("wait in order, and a cancelled one never reaches the model", async () => {
    const project = await newProject(NOTES);
    const { promise: pause, resolve } = Promise.withResolvers<void>();
    model.play({ text: "1", pause }, { text: "2" }, { text: "4" });
    const ids = [];
    for (const text of ["One", "Two", "Three", "Four"]) ids.push(await project.send(text));
    expect(await project.call("POST", `/runs/${ids[2]}/stop`)).toMatchObject({ status: "stopped" });
    expect((await project.runOf(ids[1])).status).toBe("queued");
    resolve();
    await project.settled(ids[3]);
    expect(heard()).toEqual(["One", "Two", "Four"]);
  });

  it("steer after the current step, ahead of the queue, and answer for what the first run broke", async () => {
    const project = await newProject({ files: capsuleFiles("schema: {}") });
    const { promise: pause, resolve } = Promise.withResolvers<void>();
    model.play(
      { calls: [writeFile("shared/n.ts", "export const n: number = true;")], pause },
      { text: "Blue it is." },
      { calls: [writeFile("shared/n.ts", "export const n = 1;")] },
      { text: "Repaired." },
      { text: "Later, then." },
    );
    const first = await project.send("Make it red");
    await untilAsked(1);
    const later = await project.send("Later");
    const steering = await project.send("No, blue", { steer: true });
    resolve();

    expect(await project.settled(later)).toMatchObject({ status: "done" });
    expect(await project.runOf(first)).toMatchObject({ status: "stopped", failure: "steered", usage: { steps: 1 } });
    expect(await project.runOf(steering)).toMatchObject({ status: "done", verified: true });
    expect(model.requests[1].messages.slice(-2)).toMatchObject([{ text: "Wrote shared/n.ts." }, { text: "No, blue" }]);
    expect((await project.page()).runs.map(({ id }) => id)).toEqual([first, steering, later]);
  });

  it("can be made to steer once queued, and two that steer arrive together", async () => {
    const project = await newProject(NOTES);
    const { promise: pause, resolve } = Promise.withResolvers<void>();
    model.play({ calls: [bash("true")], pause }, { text: "Both." });
    await project.send("One");
    await untilAsked(1);
    const ids = [await project.send("Two"), await project.send("Three")];
    for (const id of ids) expect(await project.call("POST", `/runs/${id}/steer`)).toMatchObject({ steer: true });
    resolve();
    expect(await project.settled(ids[1])).toMatchObject({ status: "done" });
    expect([model.requests.length, heard()]).toEqual([2, ["One", "Two", "Three"]]);
  });
});

describe("a project's chats", () => {
  it("are made, named, resumed and deleted, each with its own history", async () => {
    const project = await newProject(NOTES);
    model.always(() => ({ text: "Yes." }));
    const { id: chatId } = await project.call("POST", "/chats", {});
    await project.ask("In the main chat");
    await project.ask("In the other", { chatId });
    await project.ask("Main again");
    expect(heard()).toEqual(["In the main chat", "Main again"]);
    await project.ask("Other again", { chatId });
    expect(heard()).toEqual(["In the other", "Other again"]);

    await project.call("PATCH", "/chats/main", { title: "Café ☕" });
    expect((await project.call("GET", "/chats")).chats).toEqual([
      { id: "main", title: "Café ☕" },
      { id: chatId, title: "In the other" },
    ]);
    for (const id of [chatId, "main"]) await project.call("DELETE", `/chats/${id}`);
    expect((await project.request("GET", `/chats/${chatId}`)).status).toBe(404);
    await project.ask("Afresh");
    expect([heard(), (await project.call("GET", "/usage")).steps]).toEqual([["Afresh"], 5]);
  });

  it("take turns with the files, and deleting one stops its run", async () => {
    const project = await newProject(NOTES);
    const { id: chatId } = await project.call("POST", "/chats", { title: "First" });
    model.play(
      { calls: [writeFile("a.txt", "a")] },
      { pause: FOREVER },
      { calls: [writeFile("b.txt", "b")] },
      { text: "Done." },
    );
    await project.send("One", { chatId });
    const second = await project.send("Two", { steer: true });
    await untilAsked(2);
    expect((await project.runOf(second)).status).toBe("queued");
    expect((await project.request("POST", "/versions/1/restore", {})).status).toBe(409);

    await project.call("DELETE", `/chats/${chatId}`);
    expect(await project.settled(second)).toMatchObject({ status: "done", changes: [{ path: "b.txt" }] });
    expect(await project.read("a.txt")).toBe("a");
  });
});
