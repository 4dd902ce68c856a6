import { execFileSync } from "node:child_process";
import { globSync, mkdtempSync, readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { until } from "../support/agent.ts";
import { swatch } from "../support/pictures.ts";
import { startProduct } from "../support/product.ts";
import { MODEL_KEY, startScriptedModel } from "../support/scripted-model.ts";

it.each(globSync("test/stores/*/store.tgz").map(dirname))(
  "opens %s whole, and goes on working in it",
  async (folder) => {
    const made = JSON.parse(readFileSync(join(folder, "made.json"), "utf8"));
    const dataDir = mkdtempSync(join(tmpdir(), "capsule-builder-"));
    execFileSync("tar", ["xzf", join(folder, "store.tgz"), "-C", dataDir]);
    const model = await startScriptedModel();
    const { origin, owner, stop } = await startProduct(model.settings, undefined, dataDir);
    onTestFinished(() => Promise.all([stop(), model.stop()]).then(() => {}));
    const project = owner.project(made.projectId);
    const call = (method, route, body) => owner.json(method, project.path + route, body, { "x-model-key": MODEL_KEY });
    const notesAt = async (app) => (await fetch(`${app}api/notes`)).json();
    const live = origin + made.livePath;

    expect(await notesAt(live)).toEqual(made.live);
    expect(await notesAt(origin + (await project.detail()).previewUrl)).toEqual(made.preview);
    for (const [path, reply] of Object.entries(made.replies))
      expect(await owner.json("GET", path), path).toMatchObject(reply);
    const bytesOf = async (route) => Buffer.from(await (await owner.request(project.path + route)).arrayBuffer());
    expect(await bytesOf("/files/docs/à lire.txt")).toEqual(Buffer.from("\ufeffone\r\ntwo\r\n"));
    expect(await bytesOf(`/attachments/${made.attachments[0]}`)).toEqual(swatch(9));

    model.play({ text: "Still here." });
    const { runId } = await call("POST", "/messages", { text: "Remember?", model: model.choice });
    await until(async () => expect((await call("GET", `/runs/${runId}`)).status).toBe("done"));
    expect(model.requests[0].messages.map(({ text }) => text)).toContain("The readme is written.");

    const { versions } = await call("GET", "/versions");
    await call("POST", `/versions/${versions.find(({ name }) => name === "Before the chat").id}/restore`, {});
    expect((await project.exec("test -e README.md")).exitCode).toBe(1);
    const { releases } = await call("GET", "/live/releases");
    await call("POST", `/live/releases/${releases.at(-1).id}/rollback`, {});
    await project.run("lint && deploy");
    expect(await notesAt(live)).toEqual(made.live);
  },
);
