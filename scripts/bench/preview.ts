import { rmSync } from "node:fs";
import type { Page } from "@playwright/test";
import { capsuleOf, EDITED, SIZES, titleOf } from "./capsules.ts";
import { install, startVite, VITE_FILES } from "./laptop.ts";
import { compare } from "./measure.ts";
import { folderOf, type Rig, writeFiles, zipOf } from "./rig.ts";
import { builderPage, untilShown, watchedPage, withBrowser } from "./screen.ts";

const withPages = (rig: Rig, work: (builder: Page, laptop: Page) => Promise<void>) =>
  withBrowser(async (browser) => work(await builderPage(browser, rig), await watchedPage(browser)));

export const saveToPreview = (rig: Rig): Promise<void> =>
  withPages(rig, async (builder, laptop) => {
    for (const size of SIZES) {
      const [project, folder] = [await rig.projectOf(capsuleOf(size)), folderOf({ ...capsuleOf(size), ...VITE_FILES })];
      install(folder);
      let stopVite = () => {};
      await untilShown(builder, 0, () => builder.goto(`${rig.origin}/projects/${project.id}`));
      await untilShown(laptop, 0, async () => {
        stopVite = await startVite(folder, laptop);
      });
      const edit = (round: number) => ({ [EDITED]: titleOf(size + round) });
      await compare({
        work: `Save to styled text in Preview, ${size} files`,
        target: 1.5,
        rounds: 20,
        warmUps: 5,
        // The same two requests as the editor makes.
        ours: (round) =>
          untilShown(builder, size + round, async () => {
            await project.write(edit(round));
            await rig.owner.json("POST", `${project.path}/commands/build`);
          }),
        baseline: (round) => untilShown(laptop, size + round, () => writeFiles(folder, edit(round))),
      }).finally(stopVite);
    }
  });

export const newProject = (rig: Rig): Promise<void> =>
  withPages(rig, async (builder, laptop) => {
    for (const size of SIZES) {
      await compare({
        work: `New project to Preview, ${size} files`,
        target: 0.1,
        rounds: 7,
        warmUps: 1,
        async ours(round) {
          const zip = await zipOf(capsuleOf(size, `new ${size} ${round}`));
          await builder.getByRole("link", { name: /All projects|Capsule Builder/ }).click();
          const picker = builder.locator("input[accept='.zip']");
          await picker.waitFor({ state: "attached" });
          return untilShown(builder, 0, () =>
            picker.setInputFiles({ name: "app.zip", mimeType: "application/zip", buffer: Buffer.from(zip) }),
          );
        },
        async baseline() {
          const folder = folderOf({ ...capsuleOf(size), ...VITE_FILES });
          let stopVite = () => {};
          const ms = await untilShown(laptop, 0, async () => {
            install(folder);
            stopVite = await startVite(folder, laptop);
          });
          await laptop.goto("about:blank");
          stopVite();
          rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
          return ms;
        },
      });
    }
  });
