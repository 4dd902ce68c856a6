import { capsuleFiles } from "../support/capsules.ts";
import { HUNGRY_CLIENT, importFiles, MISTYPED } from "../support/imports.ts";
import { writeFile } from "../support/scripted-model.ts";
import { say } from "./builder-agent.ts";
import { button, openProject, openTab } from "./builder-page.ts";
import { expect, test } from "./team.ts";

test("a turn's card and a deploy show what is old, skipped or unchecked, and call none of it passed", async ({
  page,
  team: { product, model },
}) => {
  const files = capsuleFiles("queries: { one: query((ctx, id: string) => id) }", {
    "client/index.tsx": HUNGRY_CLIENT,
    "shared/old.ts": MISTYPED,
    "a.test.ts": 'import "node:test";',
  });
  await openProject(page, product.link, await importFiles(product.owner, files));
  model.play({ calls: [writeFile("NOTES.md", "Notes")] }, { text: "Done" });
  await say(page, "Write notes");
  await expect(page.getByRole("region", { name: "Checks" })).toContainText(
    /Not verified.*lint.*Old problems.*tests.*Not all run.*browse.*Unchecked.*came with 1 problem/s,
  );

  await openTab(page, "Publish");
  await button(page, "Deploy now").click();
  const dialog = page.getByRole("dialog", { name: "Your app is live" });
  await expect(dialog.getByRole("list", { name: "Steps" }).getByRole("listitem")).toHaveText([
    /passed$/,
    /old problems$/,
    /not all run$/,
    /unchecked$/,
    /passed$/,
    /Check that it answers: unchecked$/,
  ]);
  await expect(dialog).toContainText(/shared\/old.ts:1:14.*out of memory.*one \(needs arguments\)/s);
});
