import { expect, it } from "vitest";
import { capsuleFiles, movedUp, todoFiles } from "../support/capsules.ts";
import { blogFiles } from "../support/rendered-apps.ts";
import { anonymous, ORIGIN, owner } from "../support/worker.ts";

async function deployed(files: Record<string, string | Uint8Array>) {
  const project = await owner.createProject({ files });
  const { url } = JSON.parse(await project.run("deploy --force --json"));
  const get = (path = "", { headers = {}, ...init } = {}) =>
    anonymous(url + path, { ...init, headers: { accept: "text/html", ...headers } });
  const text = async (path = "", init = {}) => (await get(path, init)).text();
  const add = (slug: string, title: string) =>
    text("api/posts", { method: "POST", body: JSON.stringify({ slug, title }) });
  return { project, url, get, text, add };
}

const bodyOf = (page: string) => /<body>(.*?)<script>/s.exec(page)?.[1];

it("gives the outer page a route's head, status, text and links, and nothing that acts", async () => {
  const { project, url, get, text, add } = await deployed(blogFiles());
  const home = await text();
  expect(home).toContain("<title>Notes from the field</title>");
  expect(home).toContain('<meta name="description" content="What grows on the north wall."');
  expect(home).toContain(`<li><a href="${url}posts/moss">Moss</a></li>`);
  expect(home).toContain("First: Moss");
  const elsewhere = await anonymous(`${url.replace(ORIGIN, "https://evil.test")}?utm_source=x`);
  expect(await elsewhere.text()).toContain(`<link rel="canonical" href="${url}"`);

  expect([(await get("posts/fern")).status, (await get("no/such")).status]).toEqual([404, 404]);
  await add("fern", `</script></title>"Fern" & <b>`);
  const fern = await text("posts/fern");
  expect(fern).toContain('<html lang="pt"');
  expect(fern).toContain("<title>&lt;/script&gt;&lt;/title&gt;&quot;Fern&quot; &amp; &lt;b&gt;</title>");
  expect(JSON.parse(/ld\+json"[^>]*>(.*?)<\/script>/.exec(fern)?.[1] ?? "")).toEqual({
    headline: `</script></title>"Fern" & <b>`,
  });

  const raw = await text("raw");
  expect(bodyOf(raw)?.replace(/ +/g, " ")).toBe(
    '<div id="text"><div><div> Run<a href="https://other.test/" rel="nofollow noopener">Out</a> Send </div></div></div>',
  );
  expect(raw.split("<style>")[0]).not.toMatch(/refresh|verification|a\.css|javascript:/);
  expect((await anonymous((await project.detail()).previewUrl)).headers.get("x-robots-tag")).toBe("noindex");
});

it("keeps a page until what it read changes, and answers HEAD and ETags", async () => {
  const files = blogFiles();
  files["client/index.tsx"] = files["client/index.tsx"].replace("<h1>{post.title}", "<h1>{Math.random()} {post.title}");
  const { project, get, text, add } = await deployed(files);
  const [first, ...others] = await Promise.all(
    ["", "?gclid=1", "?utm_medium=a"].map((query) => text(`posts/moss${query}`)),
  );
  expect(others).toEqual([first, first]);
  const head = await get("posts/moss", { method: "HEAD" });
  expect([head.status, await head.text()]).toEqual([200, ""]);
  expect((await get("posts/moss", { headers: { "if-none-match": head.headers.get("etag") } })).status).toBe(304);

  expect(await text()).not.toContain("Fern");
  await add("fern", "Fern");
  expect(await text()).toContain("Fern");
  expect(await text("posts/moss")).toBe(first);

  await project.run("sed -i 's/>Home</>Back</' client/index.tsx && deploy --force");
  expect(await text("posts/moss")).toContain(">Back</a>");
  await owner.json("DELETE", `${project.path}/live`);
  expect(await text("posts/moss")).toBe("There is no app at this address.");
});

it("puts no visitor's rows in a page, whoever asks for it", async () => {
  const { get, text } = await deployed(blogFiles());
  const session = await get("__lakebed/auth/session", { method: "POST", body: "{}" });
  const cookie = session.headers.get("set-cookie")?.split(";")[0];
  const { token } = await session.json();
  for (const [index, headers] of [{ cookie }, { "x-lakebed-token": token }, {}].entries()) {
    const page = await text(`?${index}`, { headers });
    expect(page).toContain("Loading notes");
    expect(page).not.toContain("A private note");
  }
  const closed = await deployed(blogFiles("auth: { requireSignIn: true },"));
  const page = await closed.text();
  expect(page).toContain("Loading posts");
  expect(page).not.toMatch(/Moss|A private note/);
});

it("leaves a page that throws, runs long or is too large to the browser, and the app goes on", async () => {
  const { project, get, text, add } = await deployed(blogFiles());
  for (const path of ["throws", "spin", "large"]) {
    const response = await get(path);
    expect([response.status, bodyOf(await response.text())]).toEqual([
      200,
      "<noscript>This app needs JavaScript.</noscript>",
    ]);
  }
  await add("fern", "Fern");
  expect(await text()).toContain("Fern");
  expect(await project.run("logs --live")).toMatch(/client\/index\.tsx:\d+:\d+: The server could not render \/throws/);
});

it("warns in a build of a linked page that cannot be rendered", async () => {
  const files = blogFiles();
  const project = await owner.createProject({ files });
  expect(await project.run("build")).not.toContain("warning");
  await project.write({
    "client/index.tsx": files["client/index.tsx"].replace("<h2>", '<Link to="/throws">Go</Link><h2>'),
  });
  const line = files["client/index.tsx"].split("\n").findIndex((text) => text.startsWith("const Throws")) + 1;
  expect(await project.run("build")).toMatch(
    new RegExp(`client/index.tsx:${line}:\\d+: warning: The server cannot render /throws.*useEffect.*\\[render\\]`),
  );
});

it("renders lakebed/* too, where an unmatched route is 200 and no query calls out", async () => {
  const { get, text } = await deployed(todoFiles());
  expect(await text("about")).toContain("<p>A small list.</p>");
  const missing = await get("nothing");
  expect([missing.status, missing.headers.get("x-robots-tag")]).toEqual([200, "noindex"]);

  const client = `import { useQuery } from "lakebed/client";
export const App = () => <p>{useQuery("weather") ?? "Loading"} {useQuery("plain")}</p>;`;
  const server = `queries: {
    weather: query(() => fetch("https://weather.test/").then(() => "Sunny", () => "Unknown")),
    plain: query(() => "today"),
  }`;
  const calling = await deployed(capsuleFiles(server, { "client/index.tsx": client }));
  expect(await calling.text()).toContain("<p>Loading today</p>");
});

it("renders code that reads the browser, with portals and lazy parts left to it", async () => {
  const client = `import { createPortal, lazy, Suspense } from "preact/compat";
const theme = localStorage.getItem("theme") ?? (window.matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
document.documentElement.classList.toggle("dark", theme === "dark");
window.addEventListener("resize", () => {});
setInterval(() => {}, 1000);
const page = new URLSearchParams(location.search).get("page");
const Chart = lazy(() => import("./chart"));
export function App() {
  document.title = "Page " + page;
  return (
    <p>
      {theme} {innerWidth > 600 ? "wide" : "narrow"} {navigator.language} {new Date(0).toLocaleDateString("en-GB")} {page}
      <Suspense fallback=" soon"><Chart /></Suspense>
      {createPortal(<b>Dialog</b>, document.body)}
    </p>
  );
}`;
  const chart = "export default () => <i>Chart</i>;";
  const { text } = await deployed(movedUp(capsuleFiles("", { "client/index.tsx": client, "client/chart.tsx": chart })));
  expect(await text("?page=1")).toContain("<p>light wide en-US 01/01/1970 1 soon</p>");
  expect(await text("?page=2")).toContain("<title>Page 2</title>");
});

it("carries nothing from one page to the next in the app's modules or globals", async () => {
  const client = `import { useLocation } from "capsule/client";
import { seen } from "./seen";
export function App() {
  const { pathname } = useLocation();
  if (pathname === "/fails") throw new Error("No");
  const text = [seen.join(), window.last, localStorage.getItem("last")].join("|");
  seen.push((window.last = localStorage.last = pathname));
  return <p>{text}</p>;
}`;
  const files = { "client/index.tsx": client, "client/seen.ts": "export const seen = [];" };
  const { project, text } = await deployed(movedUp(capsuleFiles("", files)));
  for (const path of ["join/secret", "a", "b"]) expect(await text(path)).toContain("<p>||</p>");
  await text("fails");
  expect(await project.run("logs --live")).toMatch(/client\/index\.tsx:5:\d+: The server could not render \/fails/);
});

it("keeps the outer page small where many links repeat a long address", async () => {
  const client = `export const App = () => <p>{location.pathname}{Array.from({ length: 600 }, () => <a href="#">Up</a>)}</p>;`;
  const { text } = await deployed(capsuleFiles("", { "client/index.tsx": client }));
  const page = await text(`?${"a&".repeat(900)}`);
  expect(page.length).toBeLessThan(1_500_000);
  expect(page.match(/Up/g)?.length).toBeGreaterThanOrEqual(600);
});

it("serves a new release's folder of public/ where there was a page, and lists no file in the sitemap", async () => {
  const client = `export const App = () => <p><a href="/press/">Press</a> <a href="/a [1].txt">One</a></p>;`;
  const { project, url, text } = await deployed(capsuleFiles("", { "client/index.tsx": client }));
  expect(await text("press/")).toContain("Press</a>");
  await project.write({ "public/press/index.html": "For the press", "public/a [1].txt": "One" });
  await project.run("deploy --force");
  await text("other");
  expect(await text("press/")).toBe("For the press");
  expect((await text("sitemap.xml")).match(/(?<=<loc>)[^<]+/g)).toEqual([url]);
});

it("has the head follow navigation on the simulated page", async () => {
  const test = `import { createTestApp, expect, test } from "capsule/testing";
test("titles", async () => {
  const page = await createTestApp().user("Ana").open("/posts/none");
  await expect(page).toHaveTitle("Page not found");
  await page.getByRole("link", { name: "Go to the home page" }).click();
  await expect(page).toHaveTitle("Notes from the field");
});`;
  const project = await owner.createProject({ files: { ...blogFiles(), "a.test.ts": test } });
  expect(await project.run("tests")).toContain("1 passed");
});
