// The builder and its apps under one parent domain, over HTTPS, where a browser treats them all as one site.
import { convertV4MiniflareOptions, Miniflare } from "miniflare";
import { workerOptions } from "../../src/cli/serve.ts";
import { capsuleFiles } from "../support/capsules.ts";
import { createClient } from "../support/client.ts";
import { OWNER_KEY } from "../support/owner-key.ts";
import { appOf, openProject, previewOf } from "./builder-page.ts";
import { expect, test } from "./fixtures.ts";
import { expectUser, press, visitorFiles } from "./visitor-app.ts";

// Browsers find every name under localhost on their own computer.
const PARENT = "parent.localhost";

test.use({ ignoreHTTPSErrors: true });

let miniflare: Miniflare;
let builder: string;
let owner: ReturnType<typeof createClient>;
let shop: { project; url: string; siteUrl: string };
let neighbour: typeof shop;

async function deployed(name: string, files: Record<string, string>) {
  const project = await owner.createProject({ name, files });
  return { project, ...JSON.parse(await project.run("build >/dev/null && deploy --force --json")) };
}

test.beforeAll(async () => {
  const options = { ...workerOptions({ OWNER_KEY, APPS_DOMAIN: PARENT }), host: "127.0.0.1", https: true, cf: false };
  // workerd would log each connection on which the browser doubts its certificate.
  miniflare = new Miniflare(convertV4MiniflareOptions({ ...options, handleStructuredLogs() {} }));
  builder = `https://builder.${PARENT}:${(await miniflare.ready).port}`;
  owner = createClient(builder, async (request) => {
    const { url, method, headers } = request;
    return miniflare.dispatchFetch(url, {
      method,
      headers: [...headers],
      body: request.body && (await request.bytes()),
    });
  });
  shop = await deployed("Shop", visitorFiles());
  const plant = `endpoints: { plant: endpoint({ method: "GET", path: "/plant" }, (_ctx, req) =>
    empty({ headers: { "set-cookie": req.query.get("cookie") + "; Domain=${PARENT}; Path=/; Secure" } })) }`;
  neighbour = await deployed("Neighbour", capsuleFiles(plant));
});
test.afterAll(() => miniflare.dispose());

test("an app can neither read nor act as its visitor in the builder or in another app", async ({ page, context }) => {
  await openProject(page, `${builder}/#key=${OWNER_KEY}`, shop.project);
  await expectUser(previewOf(page), { isGuest: true });
  const previewRoot = await previewOf(page)
    .locator("body")
    .evaluate(() => location.origin);
  await page.goto((await owner.json("POST", `${shop.project.path}/live/owner-link`)).url);
  await expectUser(page, { isOwner: true });
  const cookies = await context.cookies([builder, shop.siteUrl]);
  expect(cookies.filter(({ name, httpOnly }) => !name.startsWith("__Host-") || !httpOnly)).toEqual([]);

  await page.goto(neighbour.siteUrl);
  await page.getByText("Hello").waitFor();
  expect(await page.evaluate(() => document.cookie)).toBe("");
  // A page cannot read these answers, but the test can.
  async function answerTo(url: string, method = "GET") {
    const cdp = await context.newCDPSession(page);
    await cdp.send("Fetch.enable", { patterns: [{ urlPattern: url, requestStage: "Response" }] });
    const paused = new Promise((resolve) => cdp.once("Fetch.requestPaused", resolve));
    await page.evaluate(
      ([to, init]) => void fetch(to, init).catch(() => {}),
      [url, { method, credentials: "include" }],
    );
    const { requestId, request, responseStatusCode } = await paused;
    const { body } = await cdp.send("Fetch.getResponseBody", { requestId });
    await cdp.detach();
    return ["Cookie" in request.headers, responseStatusCode, atob(body)];
  }
  const refused = [true, 403, expect.stringContaining("cross_site")];
  expect(await answerTo(`${builder}/v1/projects`)).toEqual(refused);
  expect(await answerTo(`${builder}/v1/projects`, "POST")).toEqual(refused);
  expect(await answerTo(`${shop.siteUrl}__lakebed/auth/sign-out`, "POST")).toEqual(refused);
  expect(await answerTo(`${shop.siteUrl}who`)).toEqual([true, 200, "null"]);
  expect((await answerTo(`${previewRoot}/who`)).slice(1)).toEqual([404, expect.stringContaining("no app")]);

  const firstFrame = (url: string) =>
    page.evaluate(
      (href) =>
        new Promise((resolve) =>
          Object.assign(new WebSocket(href), {
            onmessage: ({ data }) => resolve(JSON.parse(data)),
            onerror: () => resolve("refused"),
          }),
        ),
      url.replace("https", "wss"),
    );
  expect(await firstFrame(`${shop.siteUrl}__lakebed/ws`)).toMatchObject({ auth: { isGuest: true } });
  expect(await firstFrame(`${builder}${shop.project.path}/events`)).toBe("refused");

  await page.evaluate(
    (src) =>
      new Promise((onload) => document.body.append(Object.assign(document.createElement("iframe"), { src, onload }))),
    shop.siteUrl,
  );
  await expect(appOf(page).locator("output")).toHaveCount(0);
  await page.goto(shop.siteUrl);
  await expectUser(page, { isOwner: true });
});

test("an app cannot plant a session of its choosing in another app, at either address", async ({ page, browser }) => {
  const planter = await browser.newPage({ ignoreHTTPSErrors: true });
  await planter.goto(shop.siteUrl);
  await press(planter, "Mark");
  const { token } = await expectUser(planter, { marks: 1 });
  const { name } = (await planter.context().cookies()).find((cookie) => cookie.name.includes("session"));
  await planter.close();

  await page.goto(neighbour.siteUrl);
  for (const planted of [name, name.replace("__Host-", ""), "lakebed_session"]) {
    await page.evaluate(
      async ([cookie, domain]) => {
        // biome-ignore lint/suspicious/noDocumentCookie: This is what an app can do.
        document.cookie = `${cookie}; Domain=${domain}; Path=/; Secure`;
        await fetch(`/plant?cookie=${cookie}`);
      },
      [`${planted}=${token}`, PARENT],
    );
  }
  expect((await page.context().cookies(shop.siteUrl)).map((cookie) => cookie.name)).toContain("lakebed_session");
  await page.goto(shop.url);
  await expectUser(page, { marks: 0 });
});

test("the builder's host is refused as a name, and an app's host has none of the builder's routes", async () => {
  const rename = await owner.requestJson("PUT", `${shop.project.path}/live/slug`, { slug: "builder" });
  expect([rename.status, (await rename.json()).error.message]).toEqual([
    422,
    expect.stringContaining("builder itself"),
  ]);
  expect((await deployed("Builder", capsuleFiles(""))).siteUrl).toMatch(/^https:\/\/builder-\w{6}\./);
  for (const path of ["v1/me", "health", "openapi.json", "a/neighbour/"])
    expect((await owner.request(shop.siteUrl + path, { headers: { accept: "application/json" } })).status, path).toBe(
      404,
    );
});
