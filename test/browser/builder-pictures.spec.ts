import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { png, SVG, swatch } from "../support/pictures.ts";
import { addKey, composer, expect, say, test } from "./builder-agent.ts";
import { button, openProject } from "./builder-page.ts";

const file = (name: string, buffer: Buffer) => ({ name, buffer, mimeType: "image/png" });
const thumbnails = (page) => page.getByLabel("Attached pictures").getByRole("img");

async function pick(page, ...files) {
  const chooser = page.waitForEvent("filechooser");
  await button(page, "Attach pictures").click();
  await (await chooser).setFiles(files);
}

const hand = (page, how: "paste" | "drop", name: string, bytes: Buffer) =>
  composer(page).evaluate(
    (box, [how, name, bytes]) => {
      const data = new DataTransfer();
      data.items.add(new File([new Uint8Array(bytes)], name, { type: "image/png" }));
      const init = { bubbles: true, cancelable: true, clipboardData: data, dataTransfer: data };
      box.dispatchEvent(how === "paste" ? new ClipboardEvent(how, init) : new DragEvent(how, init));
    },
    [how, name, [...bytes]],
  );

test("pictures are picked, pasted and dropped, and a large one reaches the model shrunk", { tag: "@slow" }, async ({
  page,
  agent,
}) => {
  await openProject(page, agent.product.link, await agent.product.owner.createProject());
  await addKey(page);
  const photo = png(3136, 2000, (x, y) => [(x * y) % 251, (x * x + y) % 241, y % 239, 255]);
  expect(photo.length).toBeGreaterThan(2_000_000);
  await pick(page, file("fête d'été.png", photo), file("unwanted.png", swatch(1)));
  await hand(page, "paste", "pasted.png", swatch(2));
  await hand(page, "drop", "dropped.png", swatch(3));
  await button(page, "Remove unwanted.png").click();
  await expect(thumbnails(page)).toHaveCount(3);

  agent.model.play({ text: "I see three." });
  await say(page, "Like these");
  await expect(page.getByText("I see three.")).toBeVisible();
  expect(agent.model.requests[0].messages[0].images).toEqual([
    expect.stringMatching(/^data:image\/webp;/),
    ...[2, 3].map((shade) => `data:image/png;base64,${swatch(shade).toString("base64")}`),
  ]);
  await expect(thumbnails(page)).toHaveCount(0);

  await page.reload();
  const sent = page.getByRole("log").getByRole("img", { name: "Attachment" });
  await expect(sent).toHaveCount(3);
  await expect(sent.first()).toHaveJSProperty("naturalWidth", 1568);
  await expect(sent.first()).toHaveJSProperty("naturalHeight", 1000);
});

test(
  "a picture is shrunk past 1,568 pixels or 500 kB, and refused past 50 MB",
  { tag: "@slow" },
  async ({ page, agent }, { outputDir }) => {
    await openProject(page, agent.product.link, await agent.product.owner.createProject());
    await addKey(page);
    const wide = (pixels: number) =>
      file(
        `${pixels}.png`,
        png(pixels, 8, () => [0, 120, 200, 255]),
      );
    const padded = (bytes: number) => Buffer.concat([swatch(1)], bytes);
    await pick(page, wide(1568), wide(1569), file("a.png", padded(500_000)), file("b.png", padded(500_001)));
    await expect(thumbnails(page)).toHaveCount(4);
    agent.model.play({ text: "I see four." });
    await say(page, "Like these");
    await expect(page.getByText("I see four.")).toBeVisible();
    const types = agent.model.requests[0].messages[0].images.map((url) => /^data:image\/(\w+)/.exec(url)[1]);
    expect(types).toEqual(["png", "webp", "png", "webp"]);

    mkdirSync(outputDir, { recursive: true });
    const [fits, over] = [join(outputDir, "fits.png"), join(outputDir, "over.png")];
    writeFileSync(fits, padded(50_000_000));
    writeFileSync(over, padded(50_000_001));
    await pick(page, fits, over);
    await expect(page.getByRole("alert")).toHaveText(/^over\.png is larger than 50 MB/);
    await expect(thumbnails(page)).toHaveCount(1);
  },
);

test("a first prompt takes pictures, and what cannot be attached is named", async ({ page, agent }) => {
  await page.goto(agent.product.link);
  await addKey(page);
  await pick(page, file("logo.png", SVG), file("half.png", swatch(1).subarray(0, 20)), file("good.png", swatch(1)));
  await expect(page.getByRole("alert")).toHaveText(/logo\.png is not a PNG.*half\.png is damaged/);
  await pick(page, ...[2, 3, 4, 5].map((shade) => file(`${shade}.png`, swatch(shade))));
  await expect(page.getByRole("alert")).toHaveText("A message holds at most 4 pictures.");

  agent.model.play({ text: "I see four." });
  await page.getByLabel("Describe your app").fill("A gallery");
  await button(page, "Send").click();
  await expect(page.getByText("I see four.")).toBeVisible();
  expect(agent.model.requests[0].messages[0].images).toHaveLength(4);
});
