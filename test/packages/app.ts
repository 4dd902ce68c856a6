import { test as base, expect, type Page } from "@playwright/test";
import { npmRegistry } from "../../src/cli/npm-registry.ts";
import { startProduct } from "../support/product.ts";

/** One use of a package: a page of an app, and what a visitor can do there. */
export interface Use {
  /** As `npm install` takes them, with exact versions. */
  install: string;
  /** A module that exports the component `Use`. */
  code: string;
  check(page: Page): Promise<void>;
}

export const shows = (text: string | RegExp) => (page: Page) => expect(page.locator("main")).toContainText(text);

export const draws = (selector: string, count: number) => (page: Page) =>
  expect(page.locator(`main ${selector}`)).toHaveCount(count);

/** Clicks until it has an effect, since a page is shown before its code has loaded. */
export const clickShows = (button: string, text: string) => (page: Page) =>
  expect(async () => {
    await page.getByRole("button", { name: button }).click();
    await expect(page.locator("body")).toContainText(text, { timeout: 1000 });
  }).toPass();

/** The colour in the middle of the page's canvas. */
export const paints = (colour: number[]) => (page: Page) =>
  expect
    .poll(() =>
      page.locator("canvas").evaluate((canvas: HTMLCanvasElement) => {
        const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
        copy?.drawImage(canvas, 0, 0);
        return [...(copy?.getImageData(canvas.width / 2, canvas.height / 2, 1, 1).data ?? [])];
      }),
    )
    .toEqual(colour);

export const test = base.extend<object, { product: Awaited<ReturnType<typeof startProduct>> }>({
  product: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's dependencies from this pattern.
    async ({}, use) => {
      const product = await startProduct({ NPM_REGISTRY: await npmRegistry() });
      await use(product);
      await product.stop();
    },
    { scope: "worker" },
  ],
});

export const BLANK_SERVER = 'import { capsule } from "capsule/server";\nexport default capsule({});\n';

function filesOf(uses: Use[], server: string): Record<string, string> {
  const client = `import { Route, Routes } from "capsule/client";
import { useEffect } from "react";
${uses.map((_, index) => `import { Use as Use${index} } from "./use-${index}";`).join("\n")}

export function App() {
  useEffect(() => document.body.setAttribute("data-started", ""), []);
  return <main><Routes>${uses.map((_, index) => `<Route path="/${index || ""}" element={<Use${index} />} />`).join("")}</Routes></main>;
}
`;
  const pages = uses.map(({ code }, index) => [`client/use-${index}.tsx`, code]);
  return { "server/index.ts": server, "client/index.tsx": client, ...Object.fromEntries(pages) };
}

/** Installs, builds and deploys one app with a page for each use, and tries each page in the browser. */
export function tryApp(title: string, uses: Record<string, Use>, { server = BLANK_SERVER, isSlow = false } = {}): void {
  test.describe(title, { tag: isSlow ? ["@slow"] : [] }, () => {
    let project: Awaited<ReturnType<Awaited<ReturnType<typeof startProduct>>["owner"]["createProject"]>>;
    let siteUrl: string;

    test.beforeAll(async ({ product }) => {
      project = await product.owner.createProject({ files: filesOf(Object.values(uses), server) });
      const wanted = new Set(Object.values(uses).flatMap(({ install }) => install.split(" ")));
      await project.run(`npm install ${[...wanted].join(" ")}`);
      await project.run("build");
      ({ siteUrl } = JSON.parse(await project.run("deploy --force --json")));
    });

    for (const [index, [name, { check }]] of Object.entries(uses).entries()) {
      test(name, async ({ page }) => {
        const errors: string[] = [];
        page.on("pageerror", (error) => errors.push(error.stack ?? error.message));
        await page.goto(new URL(`/${index || ""}`, siteUrl).href);
        await expect.poll(async () => errors[0] ?? (await page.locator("body[data-started]").count())).toBe(1);
        await check(page);
        expect(errors).toEqual([]);
      });
    }

    if (!isSlow) test("lints with no error", async () => void (await project.run("lint")));
  });
}
