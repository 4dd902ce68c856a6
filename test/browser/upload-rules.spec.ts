import { shipped } from "./places.ts";
import { expect, test } from "./real-builder.ts";

const FILES = {
  "server/index.ts": `import { capsule } from "capsule/server";
export default capsule({
  uploads: {
    canUpload(_ctx, { type, size }) {
      if (size > 1000) throw new Error("That picture is too large");
      return type === "image/svg+xml";
    },
  },
});`,
  "client/index.tsx": `import { storage } from "capsule/client";
import { useState } from "preact/hooks";
export function App() {
  const [key, setKey] = useState("");
  const [said, say] = useState("");
  const send = (file: File) => storage.upload(file).then((stored) => setKey(stored.key), (error) => say(error.message));
  return (
    <main>
      <input aria-label="Picture" type="file" onChange={(event) => send(event.currentTarget.files![0]!)} />
      {key && <img alt="Mine" src={storage.url(key)} onLoad={() => say("Shown")} />}
      <p>{said}</p>
    </main>
  );
}`,
  "dot.svg": '<svg xmlns="http://www.w3.org/2000/svg" width="8" height="8"/>',
};

const picture = (buffer: Buffer) => ({ name: "dot.svg", mimeType: "image/svg+xml", buffer });

for (const mode of ["origin", "frame"] as const) {
  test(`a guest attaches a picture, and hears why not (${mode})`, { tag: "@slow" }, async ({ builders, page }) => {
    const app = await (await shipped(builders[mode], FILES)).open(page, "a live app");
    await app.getByLabel("Picture").setInputFiles(picture(Buffer.alloc(5_000_000)));
    await expect(app.getByText("That picture is too large")).toBeVisible();
    await app.getByLabel("Picture").setInputFiles(picture(Buffer.from(FILES["dot.svg"])));
    await expect(app.getByText("Shown")).toBeVisible();
  });
}

test("a guest of the checks' browser can upload what the rule allows", { tag: "@slow" }, async ({ checking }) => {
  const project = await checking.owner.createProject({ files: FILES });
  expect(await project.run("browse --real upload Picture dot.svg")).toContain("Shown");
});
