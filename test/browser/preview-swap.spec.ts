import { capsuleFiles } from "../support/capsules.ts";
import { openProject, previewOf } from "./builder-page.ts";
import { expect, test } from "./fixtures.ts";

const INDEX = `import { useQuery } from "lakebed/client";
import { Title } from "./title";
export function App() { return <main><Title /><p>{useQuery<string>("motto")}</p></main>; }`;

const titleOf = (words: string, { above = "", effect = "", size = 20 } = {}) => `
import { useEffect, useState } from "preact/hooks";
${above}
export function Title() {
  const [hasRun, setHasRun] = useState(false);
  useEffect(() => { setHasRun(true); ${effect} }, []);
  return hasRun && <h1 class="text-[${size}px]">${words}</h1>;
}`;

const serverOf = (motto: string) => capsuleFiles(`queries: { motto: query(() => "${motto}") }`)["server/index.ts"];

async function start(page, product, title: string) {
  const files = { "server/index.ts": serverOf("Onward"), "client/index.tsx": INDEX, "client/title.tsx": title };
  const project = await product.owner.createProject({ files });
  await project.run("build");
  await openProject(page, product.link, project);
  const heading = previewOf(page).getByRole("heading");
  const loadedAt = () => heading.evaluate(() => performance.timeOrigin);
  await expect(heading).toHaveText("First");
  const first = await loadedAt();
  async function save(changed: Record<string, string>) {
    await project.write(changed);
    await project.run("build");
  }
  return { heading, save, hasReloaded: async () => (await loadedAt()) !== first };
}

test("a change to the client runs in the same page, and one to the server in a new one", async ({ page, product }) => {
  const tidy = {
    effect: `const timer = setInterval(() => {}, 50); const hear = () => {}; addEventListener("keydown", hear);
      return () => { clearInterval(timer); removeEventListener("keydown", hear); };`,
  };
  const { heading, save, hasReloaded } = await start(page, product, titleOf("First", tidy));
  for (const [words, size] of [
    ["Second", 31],
    ["Third", 42],
    ["Second", 31],
  ] as const) {
    await save({ "client/title.tsx": titleOf(words, { ...tidy, size }) });
    await expect(heading).toHaveText(words);
    await expect(heading).toHaveCSS("font-size", `${size}px`);
  }
  await save({
    "client/extra.ts": 'export const extra = "From a new file";',
    "client/title.tsx": titleOf("{extra}", { above: 'import { extra } from "./extra";' }),
  });
  await expect(heading).toHaveText("From a new file");
  await expect(previewOf(page).getByText("Onward")).toBeVisible();
  expect(await hasReloaded()).toBe(false);

  await save({ "server/index.ts": serverOf("Upward") });
  await expect(previewOf(page).getByText("Upward")).toBeVisible();
  await expect.poll(() => hasReloaded().catch(() => false)).toBe(true);
});

for (const [what, code] of Object.entries({
  "an interval": { effect: "setInterval(() => {}, 50);" },
  "an animation": { above: "(function frame() { requestAnimationFrame(frame); })();" },
  "a listener": { above: 'document.addEventListener("keydown", () => {});' },
  "a handler": { effect: "document.onkeydown = () => {};" },
  "a title": { effect: 'document.title = "Old";' },
  "an element": { effect: 'document.head.append(document.createElement("style"));' },
  "a class on the document": { effect: 'document.documentElement.classList.add("dark");' },
  "a global": { above: "Object.assign(window, { started: true });" },
})) {
  test(`a build that leaves ${what} behind is followed by a new page`, { tag: "@slow" }, async ({ page, product }) => {
    const { heading, save, hasReloaded } = await start(page, product, titleOf("First", code));
    await save({ "client/title.tsx": titleOf("Second") });
    await expect(heading).toHaveText("Second");
    expect(await hasReloaded()).toBe(true);
  });
}

test("a new build's error shows with its line, and goes when it is mended", { tag: "@slow" }, async ({
  page,
  product,
}) => {
  const { heading, save } = await start(page, product, titleOf("First"));
  for (const broken of [{ effect: 'throw new Error("It broke");' }, { above: 'throw new Error("It broke");' }]) {
    await save({ "client/title.tsx": titleOf("Broken", broken) });
    await expect(page.getByRole("alert")).toContainText("It broke");
    await page.getByRole("alert").getByText("App error").click();
    await expect(page.getByRole("alert")).toContainText(`client/title.tsx:${broken.effect ? 6 : 3}:`);
    await save({ "client/title.tsx": titleOf("Mended") });
    await expect(heading).toHaveText("Mended");
    await expect(page.getByRole("alert")).toBeHidden();
  }
});

test("unchanged modules start again too, with new state and the same errors", { tag: "@slow" }, async ({
  page,
  product,
}) => {
  const { heading, save } = await start(page, product, titleOf("First"));
  const pushing = (word) =>
    titleOf("{items.join()}", { above: `import { items } from "./store"; items.push("${word}");` });
  await save({
    "client/store.ts": 'export const items: string[] = []; Promise.reject(new Error("It broke"));',
    "client/title.tsx": pushing("old"),
  });
  await expect(heading).toHaveText("old");
  await save({ "client/title.tsx": pushing("new") });
  await expect(heading).toHaveText("new");
  await expect(page.getByRole("alert")).toContainText("It broke");
});

test("a build that never finishes starting does not hold up the next", { tag: "@slow" }, async ({ page, product }) => {
  const { heading, save } = await start(page, product, titleOf("First"));
  await save({ "client/title.tsx": titleOf("Stuck", { above: "await new Promise(() => {});" }) });
  await save({ "client/title.tsx": titleOf("Mended") });
  await expect(heading).toHaveText("Mended");
});
