import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { capsuleFiles } from "../support/capsules.ts";
import { fetchHost } from "../support/hosts.ts";
import { expect, MODES, test } from "./fixtures.ts";
import { shipped } from "./places.ts";

const BLOG = {
  "server/index.ts": `import { capsule, endpoint, json, query, string, table } from "capsule/server";
export default capsule({
  name: "Tea & <Cake>",
  schema: { posts: table({ slug: string() }) },
  queries: { posts: query((ctx) => ctx.db.posts.withIndex("by_creation").collect()) },
  endpoints: {
    add: endpoint({ method: "POST", path: "/add" }, async (ctx, request) => json(await ctx.db.posts.insert({ slug: await request.text() }))),
    feed: endpoint({ method: "GET", path: "/feed" }, () => json([])),
  },
});`,
  "client/index.tsx": `import { Head, Link, Route, Routes, useQuery } from "capsule/client";
function Home() {
  const posts = useQuery<{ slug: string }[]>("posts");
  return <main>
    <Head><meta name="theme-color" content="#0a7755" /></Head>
    <p>Notes on tea and cake, written on most Sundays.</p>
    {posts?.map(({ slug }) => <Link to={"/posts/" + slug}>{slug}</Link>)}
    <Link to="/admin">Admin</Link> <Link to="/gone">Gone</Link> <a href="/feed">Feed</a> <a href="https://example.test/">Out</a>
  </main>;
}
export const App = () => <Routes>
  <Route path="/" element={<Home />} />
  <Route path="/posts/:slug" element={<Link to="/about">About</Link>} />
  <Route path="/about" element={<p>About</p>} />
  <Route path="/admin" element={<Head><meta name="robots" content="noindex" /></Head>} />
</Routes>;`,
};

const textAt = async (url: string) => (await fetchHost(url)).text();

for (const mode of Object.keys(MODES)) {
  test(`an app can be crawled and installed, as ${mode}`, async ({ builders, playwright, launchOptions }) => {
    const { siteUrl } = await shipped(builders[mode], BLOG);
    const listed = async () =>
      Array.from((await textAt(`${siteUrl}sitemap.xml`)).matchAll(/<loc>(.*?)<\/loc>/g), ([, url]) =>
        url.replace(siteUrl, "/"),
      );
    expect(await listed()).toEqual(["/"]);
    await fetchHost(`${siteUrl}add`, { method: "POST", body: "milk&thé" });
    await expect.poll(listed).toEqual(["/", "/posts/milk&amp;th%C3%A9", "/about"]);
    expect(await textAt(`${siteUrl}robots.txt`)).toContain(`Sitemap: ${siteUrl}sitemap.xml\n`);
    expect(await textAt(`${builders[mode].origin}/robots.txt`)).toBe("User-agent: *\nAllow: /a/\nDisallow: /\n");

    // Chromium installs nothing from a private window, which is what a test's usual context is.
    const profile = mkdtempSync(join(tmpdir(), "capsule-profile-"));
    const context = await playwright.chromium.launchPersistentContext(profile, launchOptions);
    try {
      const page = await context.newPage();
      await page.goto(siteUrl);
      const devtools = await context.newCDPSession(page);
      const { data = "", errors } = await devtools.send("Page.getAppManifest");
      expect(errors).toEqual([]);
      expect(JSON.parse(data)).toMatchObject({ name: "Tea & <Cake>", start_url: siteUrl, theme_color: "#0a7755" });
      expect((await devtools.send("Page.getInstallabilityErrors")).installabilityErrors).toEqual([]);
    } finally {
      await context.close();
      rmSync(profile, { recursive: true, force: true });
    }
  });
}

test("a file in public/ takes the place of the host's, but not on the builder's origin", async ({
  product,
  framing,
}) => {
  const files = { ...BLOG, "public/robots.txt": "Mine", "public/manifest.json": '{ "scope": "/" }' };
  const [own, framed] = [await shipped(product, files), await shipped(framing, files)];
  expect(await textAt(`${own.siteUrl}robots.txt`)).toBe("Mine");
  expect(await textAt(own.siteUrl)).toContain('<link rel="manifest" href="/manifest.json">');
  expect(await textAt(framed.siteUrl)).toContain(
    `<link rel="manifest" href="${framed.siteUrl}__lakebed/manifest.webmanifest">`,
  );
});

test("a manifest that an endpoint serves, or that the app links to itself, is the one that counts", async ({
  product,
}) => {
  const endpoint = 'endpoints: { a: endpoint({ method: "GET", path: "/manifest.webmanifest" }, () => text("{}")) }';
  const served = await shipped(product, capsuleFiles(endpoint));
  expect.soft(await textAt(served.siteUrl)).toContain('<link rel="manifest" href="/manifest.webmanifest">');

  const client = `document.head.append(Object.assign(document.createElement("link"), { rel: "manifest", href: "/api/mine" }));
export const App = () => <p>Hello</p>;`;
  const linked = await shipped(product, capsuleFiles("", { "client/index.tsx": client }));
  expect(await textAt(linked.siteUrl)).not.toContain('rel="manifest"');
});
