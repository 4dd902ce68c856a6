import type { Page } from "@playwright/test";
import { serveLoopback } from "../support/loopback.ts";
import type { startProduct } from "../support/product.ts";
import { appOf, openProject, previewOf } from "./builder-page.ts";

type Product = Awaited<ReturnType<typeof startProduct>>;
type Project = Awaited<ReturnType<Product["owner"]["createProject"]>>;

export const PLACES = ["Preview", "a live app"] as const;

/** Builds and deploys a capsule. `open` shows it in one of the two places where an app runs. */
export async function shipped(product: Product, files: Record<string, string | Uint8Array>) {
  const project: Project = await product.owner.createProject({ files });
  const { url, siteUrl } = JSON.parse(await project.run("build >/dev/null && deploy --force --json"));
  /** The live app in a page that shows it. */
  const appIn = (page: Page) => (siteUrl === url ? appOf(page) : page);
  async function open(page: Page, place: (typeof PLACES)[number]) {
    await (place === "Preview" ? openProject(page, product.link, project) : page.goto(siteUrl));
    return place === "Preview" ? previewOf(page) : appIn(page);
  }
  return { project, url, siteUrl, appIn, open };
}

/** Some other web site, on loopback. */
export async function startOtherSite() {
  const page = () => new Response("<h1>Elsewhere</h1>", { headers: { "content-type": "text/html" } });
  const { origin, stop } = await serveLoopback(page, []);
  return { url: `${origin}/`, stop };
}
