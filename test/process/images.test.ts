import { afterAll, describe, expect, it } from "vitest";
import { Commons } from "../../src/images/commons.ts";
import { NOTES, startBuilder } from "../support/agent.ts";
import { capsuleFiles } from "../support/capsules.ts";
import { startCommons } from "../support/commons.ts";
import { GIF, SVG, swatch } from "../support/pictures.ts";
import { bash, writeFile } from "../support/scripted-model.ts";

const unlisted = await startCommons([{ title: "Unlisted.png", licence: "CC0", bytes: swatch(9) }]);
const elsewhere = `${unlisted.origin}/thumbnails/0`;
const commons = await startCommons([
  { title: "Fox at dawn.png", licence: "CC BY-SA 4.0", bytes: swatch(1) },
  { title: "Fox cub.png", licence: "Public domain", bytes: GIF },
  { title: "Fox not for sale.png", licence: "CC BY-NC 4.0", bytes: swatch(2) },
  { title: "Fox drawing.svg", licence: "CC0", mime: "image/svg+xml", bytes: SVG },
  { title: "Disguised.png", licence: "CC0", bytes: SVG },
  { title: "Huge.png", licence: "CC0", bytes: Buffer.concat([swatch(3)], 3_000_001) },
  { title: "Large.png", licence: "CC0", bytes: Buffer.concat([swatch(3)], 3_000_000) },
  { title: "Elsewhere.png", licence: "CC0", url: elsewhere },
  { title: "Redirected.png", licence: "CC0", redirect: elsewhere },
  { title: "Gone.png", licence: "CC0" },
]);
afterAll(() => Promise.all([commons.stop(), unlisted.stop()]).then(() => {}));
const { model, newProject } = await startBuilder({ COMMONS_ORIGIN: commons.origin });

describe("images", () => {
  it("lets the agent find an open picture, download it and credit it in the app", { tags: ["slow"] }, async () => {
    const project = await newProject({ files: capsuleFiles("schema: {}") });
    const client = `import credits from "../assets/credits.json";
import url from "../assets/fox.png";
export const App = () => <p><img src={url} alt="A fox" /> By {credits["fox.png"].author}, {credits["fox.png"].licence}</p>;`;
    model.play(
      { calls: [bash("images search Fox")] },
      ({ messages }) => ({
        calls: [
          bash(`images get ${Number.parseInt(messages.at(-1).text, 10)} fox`),
          writeFile("client/index.tsx", client),
        ],
      }),
      { text: "Done." },
    );
    const run = await project.ask("Add a fox");
    expect(model.results()[0]).toBe(
      "1  Fox at dawn.png  4000x3000  Zoë & Jo, CC BY-SA 4.0\n2  Fox cub.png  4000x3000  Zoë & Jo, Public domain\n",
    );
    expect([run.verified, run.checks.at(-1).output], run.error).toEqual([
      true,
      expect.stringContaining("By Zoë & Jo, CC BY-SA 4.0"),
    ]);
    expect(await project.run("images search Wolf")).toBe("No openly licensed picture matches.\n");
  });

  it("names a file after its content, takes one of 3 MB, and keeps every credit", async () => {
    const project = await newProject(NOTES);
    await project.run("images get 'File:Fox cub.png' bébé.png && images get 7 assets/large");
    const credits = JSON.parse(await project.read("assets/credits.json"));
    expect(Object.keys(credits)).toEqual(["bébé.gif", "large.png"]);
    expect(credits["bébé.gif"]).toEqual({
      title: "Fox cub.png",
      author: "Zoë & Jo",
      licence: "Public domain",
      licenceUrl: "https://licences.test/deed",
      source: `${commons.origin}/wiki/File:Fox%20cub.png`,
    });
  });

  it("gives the builder's public address as its contact, and says how long a rate limit lasts", async () => {
    const busy = await startCommons([{ title: "Fox.png", licence: "CC0", bytes: GIF }], { anonymousLimit: 0 });
    const download = (site: string) => new Commons(busy.origin, undefined, site).download("1");
    expect((await download("https://builder.example")).credit.title).toBe("Fox.png");
    await expect(download("http://127.0.0.1:8787")).rejects.toThrow("rate limit is reached. Try again in 40 s");
    await busy.stop();
  });

  it("does not replace a person's own picture", async () => {
    const project = await newProject({ files: { "assets/fox.png": swatch(7) } });
    expect(await project.exec("images get 1 fox")).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining("already exists"),
    });
    expect(await project.run("base64 -w0 assets/*")).toContain(swatch(7).toString("base64"));
  });

  it.each([
    ["get 3", "under an open licence"],
    ["get 4", "is not a PNG, JPEG, WebP or GIF"],
    ["get 5", "is not a PNG, JPEG, WebP or GIF"],
    ["get 6", "3 MB"],
    ["get 8", "not one of Wikimedia's HTTPS hosts"],
    ["get 9", "not one of Wikimedia's HTTPS hosts"],
    ["get 10", "answered 404"],
    ["get 99", "on Commons"],
    [`get ${elsewhere}`, "by the id"],
    ["get 1 ../server/index", "goes into assets/"],
    ["get 1 /app/notes", "goes into assets/"],
    ["get 1", "is a link", "ln -s . assets;"],
  ])("refuses %s, and writes nothing", async (words, reason, setUp = "") => {
    const project = await newProject(NOTES);
    expect(await project.exec(`${setUp} images ${words}`)).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining(reason),
    });
    expect([await project.run("find . -type f"), unlisted.paths]).toEqual(["./notes.txt\n", []]);
  });
});
