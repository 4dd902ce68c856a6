import { describe, expect, it } from "vitest";
import { DEFAULT_MODEL, NOTES, warmBuilder } from "../support/agent.ts";
import { capsuleFiles } from "../support/capsules.ts";
import { GIF, JPEG, SVG, swatch, WEBP } from "../support/pictures.ts";
import { bash, type ModelRequest, writeFile } from "../support/scripted-model.ts";

const { model, owner, newProject } = await warmBuilder();

const DONE = { text: "Done." };

const upload = ({ path }: { path: string }, body: Buffer) =>
  owner.request(`${path}/attachments`, { method: "POST", body, headers: { "content-type": "image/png" } });
const attach = async (project: { path: string }, body: Buffer): Promise<string> =>
  (await (await upload(project, body)).json()).id;
const picturesIn = ({ messages }: ModelRequest) =>
  messages.flatMap((message) => (message.role === "user" ? message.images : []));
const dataUrl = (type: string, bytes: Buffer) => `data:image/${type};base64,${bytes.toString("base64")}`;

describe("attachments", () => {
  it("reach the model as the type that their content shows, four to a message", async () => {
    const project = await newProject(NOTES);
    const pictures = Object.entries({ png: swatch(1), jpeg: JPEG, webp: WEBP, gif: GIF });
    const attachments = await Promise.all(pictures.map(([, bytes]) => attach(project, bytes)));
    model.play(DONE);
    await project.ask("Like these", { attachments });
    expect(picturesIn(model.requests[0])).toEqual(pictures.map(([type, bytes]) => dataUrl(type, bytes)));
    expect((await project.page()).items[0]).toMatchObject({ text: "Like these", attachments });

    const served = await owner.request(`${project.path}/attachments/${attachments[3]}`);
    expect([served.headers.get("content-type"), served.headers.get("content-security-policy")]).toEqual([
      "image/gif",
      expect.stringContaining("sandbox"),
    ]);
  });

  it("that no message took are kept up to 50, and those of a chat or a version for good", async () => {
    const project = await newProject(NOTES);
    const [sent, saved, again] = [
      await attach(project, swatch(0)),
      await attach(project, swatch(1)),
      await attach(project, swatch(2)),
    ];
    model.play(DONE);
    await project.ask("Like this", { attachments: [sent] });
    await project.write({ "logo.png": swatch(1) });
    const version = await owner.json("POST", `${project.path}/versions`, {});
    await project.run("rm logo.png");
    for (let shade = 3; shade < 52; shade++) await attach(project, swatch(shade));
    await attach(project, swatch(2));
    await attach(project, swatch(52));

    const statusOf = async (id) => (await owner.request(`${project.path}/attachments/${id}`)).status;
    expect(await Promise.all([sent, saved, again].map(statusOf))).toEqual([200, 404, 200]);
    await owner.json("POST", `${project.path}/versions/${version.id}/restore`, {});
    expect(Buffer.from(await (await owner.request(`${project.path}/files/logo.png`)).arrayBuffer())).toEqual(swatch(1));
  });

  it("are refused when they are not pictures, too large, too many or another project's", async () => {
    const [project, other] = [await newProject(NOTES), await newProject(NOTES)];
    const sized = (size: number) => Buffer.concat([swatch(1)], size);
    const reasonOf = async (pending: Promise<Response>) => (await (await pending).json()).error.message;
    const send = (attachments: string[]) =>
      project.request("POST", "/messages", { text: "Hi", model: DEFAULT_MODEL, attachments });
    for (const bytes of [SVG, Buffer.alloc(0)])
      expect(await reasonOf(upload(project, bytes))).toContain("PNG, JPEG, WebP or GIF");
    expect(await reasonOf(upload(project, sized(2_000_001)))).toContain("2 MB");
    expect(await reasonOf(send(Array(5).fill(await attach(project, sized(2_000_000)))))).toContain(
      "at most 4 pictures",
    );
    expect(await reasonOf(send([await attach(other, swatch(2))]))).toContain("no attachment");
    expect((await project.page()).runs).toEqual([]);
  });

  it("can be copied to assets/ and used by the app", async () => {
    const project = await newProject({ files: capsuleFiles("schema: {}") });
    const client =
      'import url from "../assets/logo.png";\nexport const App = () => <img src={url} alt="Our logo" />;\n';
    model.play(({ messages }) => {
      const [command] = /images save \w+/.exec(messages[0].text);
      return { calls: [bash(`${command} logo`), writeFile("client/index.tsx", client)] };
    }, DONE);
    const run = await project.ask("Use my logo", { attachments: [await attach(project, swatch(3))] });
    expect([run.verified, run.checks.at(-1).output], run.error).toEqual([true, expect.stringContaining("Our logo")]);
    expect(await project.run("base64 -w0 assets/logo.png")).toContain(swatch(3).toString("base64"));
  });

  it("are kept from a model without vision, with a warning, and shown to a later model that has it", async () => {
    const project = await newProject(NOTES);
    const [zen] = (await owner.json("GET", "/v1/models")).providers;
    const blind = {
      provider: zen.id,
      id: zen.models.find(({ id, vision }) => !vision && /^(glm|deepseek)/.test(id)).id,
    };
    model.play(DONE, DONE, DONE);
    const run = await project.ask("Like this", { model: blind, attachments: [await attach(project, swatch(4))] });
    expect(run).toMatchObject({ status: "done", warnings: [expect.stringContaining("cannot see pictures")] });
    expect(await project.ask("And now?", { model: blind })).toMatchObject({ status: "done", warnings: [] });
    await project.ask("And now?");
    expect(model.requests.map((request) => picturesIn(request).length)).toEqual([0, 0, 1]);
  });

  it("that a provider rejects are left out, then and later", async () => {
    const project = await newProject(NOTES);
    const rejection = { status: 400, body: { error: { message: "Could not process image" } } };
    model.always((request) => (picturesIn(request).includes(dataUrl("jpeg", JPEG)) ? rejection : DONE));
    const run = await project.ask("Like this", { attachments: [await attach(project, JPEG)] });
    expect(run).toMatchObject({ status: "done", warnings: [expect.stringContaining("refused")] });
    expect(await project.ask("Or this", { attachments: [await attach(project, swatch(5))] })).toMatchObject({
      status: "done",
      warnings: [],
    });
    expect(model.requests.map(picturesIn)).toEqual([[dataUrl("jpeg", JPEG)], [], [dataUrl("png", swatch(5))]]);
  });
});
