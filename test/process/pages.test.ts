import { afterAll, expect, it } from "vitest";
import { capsuleFiles, movedUp } from "../support/capsules.ts";
import { fetchHost } from "../support/hosts.ts";
import { startProduct } from "../support/product.ts";
import { startRegistry } from "../support/registry.ts";
import { blogFiles } from "../support/rendered-apps.ts";

const registry = await startRegistry(
  { name: "shout", type: "module", files: { "index.js": "export const shout = (text) => text.toUpperCase();" } },
  {
    name: "atlas",
    type: "module",
    files: {
      "index.js":
        "const ratio = window.devicePixelRatio; export const Atlas = () => ratio, icon = () => ratio; export default { ratio };",
    },
  },
);
const product = await startProduct({ NPM_REGISTRY: registry.url });
afterAll(() => Promise.all([product.stop(), registry.stop()]));

const pageAt = async (url: string, headers = {}) =>
  (await fetchHost(url, { headers: { accept: "text/html", ...headers } })).text();

it("renders with packages, and leaves out only the parts of one that needs a browser", async () => {
  const client = `import all, { Atlas, icon } from "atlas";
import { shout } from "shout";
const pin = icon({ size: all.ratio });
export const App = () => <p>{shout("where")}<Atlas pin={pin} /> we are</p>;`;
  const project = await product.owner.createProject({
    files: movedUp(capsuleFiles("", { "client/index.tsx": client })),
  });
  expect(await project.run("npm install shout atlas && build")).not.toContain("[render]");
  const { siteUrl } = JSON.parse(await project.run("deploy --force --json"));
  expect(await pageAt(siteUrl)).toContain("<p>WHERE we are</p>");
});

it("hands a browser only public results, as text, also when the owner asks and after a restart", async () => {
  const files = blogFiles();
  files["server/index.ts"] = files["server/index.ts"].replace(
    "queries: {",
    "queries: { motto: query((ctx) => ctx.env.MOTTO ?? 'none'),",
  );
  files["client/index.tsx"] = files["client/index.tsx"].replace("<h2>", '<q>{useQuery("motto")}</q><h2>');
  const project = await product.owner.createProject({ files });
  const { url, siteUrl } = JSON.parse(await project.run("deploy --force --json"));
  const title = `</script><!-- "Fern"`;
  await fetch(`${url}api/posts`, { method: "POST", body: JSON.stringify({ slug: "fern", title }) });

  const link = await product.owner.json("POST", `${project.path}/live/owner-link`);
  const signedIn = await fetchHost(link.siteUrl);
  const cookie = signedIn.headers
    .getSetCookie()
    .map((line) => line.split(";")[0])
    .join("; ");
  const session = await fetchHost(`${siteUrl}__lakebed/auth/session`, {
    method: "POST",
    body: "{}",
    headers: { cookie },
  });
  expect((await session.json()).auth.displayName).toBe("Owner");
  const page = await pageAt(siteUrl, { cookie });
  expect(page).not.toMatch(/A private note|usr_owner/);
  const results = new Map(JSON.parse(/id="app-data">(.*?)<\/script>/.exec(page)[1]).results);
  expect([...results.keys()].sort()).toEqual(['["motto"]', '["post","moss"]', '["posts"]']);
  expect(results.get('["posts"]')[1].title).toBe(title);
  expect(await pageAt(`${siteUrl}raw`)).toContain('<script type="text/plain">go()</script>');

  await product.crashAndRestart();
  expect(await pageAt(siteUrl)).toBe(page);
  await product.owner.json("PUT", `${project.path}/secrets/MOTTO`, { value: "Look closely" });
  expect(await pageAt(siteUrl)).toContain("<q>Look closely</q>");
});
