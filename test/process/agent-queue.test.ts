import { describe, expect, it } from "vitest";
import { DEFAULT_MODEL, NOTES, until, warmBuilder } from "../support/agent.ts";
import { capsuleFiles } from "../support/capsules.ts";
import { FOREVER, MODEL_KEY, writeFile } from "../support/scripted-model.ts";

const { model, product, owner, newProject } = await warmBuilder();

const heard = (index = -1) =>
  model.requests.at(index).messages.flatMap(({ role, text }) => (role === "user" ? text : []));
const lastHeard = () => model.requests.map((_, index) => heard(index).at(-1));

/** A project whose run "A" is held up until `finish`, with "B" and "C" queued behind it. */
async function busyProject() {
  const project = await newProject(NOTES);
  const { promise: pause, resolve: finish } = Promise.withResolvers<void>();
  model.play({ text: "Half", pause });
  const [a, b, c] = [await project.send("A"), await project.send("B"), await project.send("C")];
  await until(() => expect(model.requests).toHaveLength(1));
  model.always(() => ({ text: "Done." }));
  const reaches = (runId: string, status: string) =>
    until(async () => expect((await project.runOf(runId)).status).toBe(status));
  const halt = (runId: string) => project.call("POST", `/runs/${runId}/stop`, { pauseQueue: true });
  return { ...project, a, b, c, finish, reaches, halt };
}

describe("after a restart", () => {
  it("queued messages stay, whatever key the next message brings, and a pause and an edit hold", async () => {
    const [keyless, wrongKey, paused, edited] = [
      await busyProject(),
      await busyProject(),
      await busyProject(),
      await busyProject(),
    ];
    await paused.halt(paused.a);
    await edited.call("PATCH", `/runs/${edited.b}`, { editing: true });
    await edited.call("POST", `/runs/${edited.a}/stop`);
    await product.crashAndRestart();

    for (const text of ["D", "E"]) {
      expect(await keyless.ask(text, { model: model.choice })).toMatchObject({ status: "done" });
      await keyless.reaches(keyless.b, "needs_key");
    }
    expect((await keyless.page()).runs.map(({ text, status }) => `${text} ${status}`)).toEqual([
      "A stopped",
      "D done",
      "E done",
      "B needs_key",
      "C queued",
    ]);
    await keyless.call("POST", `/runs/${keyless.b}/resume`);
    await keyless.reaches(keyless.c, "done");
    expect(lastHeard()).toEqual(["D", "E", "B", "C"]);

    await wrongKey.ask("D", {}, "a-wrong-key");
    expect((await wrongKey.page()).runs.map(({ text, failure }) => `${text} ${failure}`)).toEqual(
      ["A", "B", "C", "D"].map((text) => `${text} bad_key`),
    );

    expect((await edited.page()).runs.slice(1)).toMatchObject([{ editing: true }, { status: "queued" }]);
    expect((await paused.page()).runs.slice(1)).toMatchObject([{ paused: true }, { paused: true }]);
    model.always(() => ({ text: "Done." }));
    await paused.call("POST", `/runs/${paused.a}/resume`);
    await paused.reaches(paused.c, "done");
    expect(lastHeard()).toEqual(["A", "B", "C"]);
  });
});

describe("Stop with pauseQueue", () => {
  it("lets a new message run, and the queue go on later without the stopped run", async () => {
    const project = await busyProject();
    expect(await project.halt(project.a)).toMatchObject({ status: "stopped" });
    await project.ask("Instead");
    expect(await project.runOf(project.b)).toMatchObject({ status: "queued", paused: true });
    expect((await project.request("POST", `/runs/${project.a}/resume`)).status).toBe(409);

    await project.call("POST", "/chats/main/resume");
    await project.reaches(project.c, "done");
    expect(lastHeard()).toEqual(["Instead", "B", "C"]);
    expect((await project.page()).runs.map(({ text }) => text)).toEqual(["A", "Instead", "B", "C"]);
  });

  it("stops the run that has started meanwhile, and holds other chats until Continue", async () => {
    const project = await busyProject();
    const { id: chatId } = await project.call("POST", "/chats", {});
    const elsewhere = await project.send("Elsewhere", { chatId });
    model.play({ pause: FOREVER });
    project.finish();
    await until(() => expect(lastHeard()).toEqual(["B"]));
    await project.halt(project.a);
    expect((await project.runOf(project.b)).status).toBe("stopped");
    expect(await project.runOf(elsewhere)).toMatchObject({ status: "queued", paused: true });

    model.always(() => ({ text: "Done." }));
    await project.call("POST", `/runs/${project.b}/resume`);
    await project.reaches(elsewhere, "done");
    expect(lastHeard()).toEqual(["B", "C", "Elsewhere"]);
  });

  it("never sends a withdrawn message", async () => {
    const project = await busyProject();
    expect(await project.call("POST", `/runs/${project.b}/stop`)).toMatchObject({ withdrawn: true });
    await project.halt(project.a);
    await project.call("POST", `/runs/${project.a}/resume`);
    await project.reaches(project.c, "done");
    expect(heard()).toEqual(["A", "C"]);
  });
});

describe("an edit", () => {
  it("holds a message in its place, but not other chats, and only the new text runs", async () => {
    const project = await busyProject();
    const edit = (body: object) => project.request("PATCH", `/runs/${project.b}`, body);
    await edit({ editing: true });
    const { id: chatId } = await project.call("POST", "/chats", {});
    project.finish();
    await project.ask("Elsewhere", { chatId });
    expect((await edit({ text: " " })).status).toBe(400);
    expect(lastHeard()).toEqual(["Elsewhere"]);

    await edit({ text: "B, mended" });
    await project.reaches(project.c, "done");
    expect(heard()).toEqual(["A", "B, mended", "C"]);
    const late = [{ text: "B, mended" }, { text: "Too late" }, { editing: true }];
    expect(await Promise.all(late.map(async (body) => (await edit(body)).status))).toEqual([200, 409, 409]);
  });
});

describe("Idempotency-Key", () => {
  it("gives one run for repeats, even racing ones, and refuses another body", async () => {
    const project = await newProject(NOTES);
    model.always(() => ({ text: "Done." }));
    const post = (text: string, key: string) =>
      owner.requestJson(
        "POST",
        `${project.path}/messages`,
        { text, model: DEFAULT_MODEL },
        { "idempotency-key": key, "x-model-key": MODEL_KEY },
      );
    const send = async (key: string): Promise<string> => (await (await post("Once", key)).json()).runId;
    const [first, racing] = await Promise.all([send("one"), send("one")]);
    await project.settled(first);
    expect([racing, await send("one"), model.requests.length]).toEqual([first, first, 1]);
    expect([(await post("Other", "one")).status, (await post("Once", "k".repeat(256))).status]).toEqual([409, 400]);
    await project.settled(await send("two"));
    expect(heard()).toEqual(["Once", "Once"]);
  });
});

describe("a message that replaces another", () => {
  it("reaches the model once, for each of those that one bad key failed", async () => {
    const project = await newProject(NOTES);
    model.always(() => ({ text: "Done." }));
    const failed = [];
    for (const text of ["A", "B", "C"]) failed.push(await project.ask(text, {}, "a-wrong-key"));
    for (const { id, text } of failed) await project.ask(text, { replaces: id });
    expect([heard(0), heard(1), heard(2)]).toEqual([["A"], ["A", "B"], ["A", "B", "C"]]);

    const again = { text: "A", model: DEFAULT_MODEL, replaces: failed[0].id };
    expect((await project.request("POST", "/messages", again)).status).toBe(409);
  });

  it("brings the errors of Preview that came with the first", async () => {
    const server = `schema: {}, endpoints: { boom: endpoint({ method: "GET", path: "/boom" }, () => { throw new Error("No tea"); }) }`;
    const project = await newProject({ files: capsuleFiles(server) });
    await project.run("build");
    await (await fetch(`${product.origin}${(await project.detail()).previewUrl}boom`)).text();
    model.always(() => ({ text: "Done." }));
    const failed = await project.ask("Fix it", {}, "a-wrong-key");
    await project.ask("Fix it", { replaces: failed.id });
    expect(heard(0)).toEqual([expect.stringContaining("No tea")]);
  });

  it("keeps the work of the first attempt in view", async () => {
    const project = await newProject(NOTES);
    model.play({ calls: [writeFile("a.txt", "a")] }, { pause: FOREVER }, { text: "Done." });
    const first = await project.send("Paint it");
    await until(() => expect(model.requests).toHaveLength(2));
    await project.call("POST", `/runs/${first}/stop`);
    const { id } = await project.ask("Paint it", { model: model.choice, replaces: first });
    expect([heard(), model.results()]).toEqual([
      [expect.stringContaining("earlier attempt"), "Paint it"],
      ["Wrote a.txt."],
    ]);
    expect((await project.runOf(first)).replacedBy).toBe(id);
  });
});
