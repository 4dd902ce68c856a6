// App code is a stranger: it cannot read the builder's key or cookie, or call its API, wherever it runs.
import { capsuleFiles } from "../support/capsules.ts";
import { OWNER_KEY } from "../support/owner-key.ts";
import type { startProduct } from "../support/product.ts";
import { appOf } from "./builder-page.ts";
import { expect, MODES, test } from "./fixtures.ts";
import { PLACES, shipped } from "./places.ts";

const MODEL_KEY = "the-persons-model-key-91c7";

/** Runs as the app's code. It gives what each way of reaching the builder yielded. */
async function reach(builder: string) {
  const attempt = (run) => Promise.try(run).then(String, (error) => `refused: ${error.name}`);
  const nativeFetch = (url, init) =>
    new Promise((resolve, reject) => {
      const request = Object.assign(new XMLHttpRequest(), {
        withCredentials: true,
        onerror: () => reject(new TypeError()),
      });
      request.onload = () => resolve(request.responseText);
      request.open(init.method, url);
      request.send(init.body);
    });
  const post = { method: "POST", body: '{"name":"Made by an app"}' };
  return {
    origin: await attempt(() => origin),
    storage: await attempt(() => JSON.stringify({ ...localStorage })),
    cookie: await attempt(() => document.cookie),
    parent: await attempt(() => JSON.stringify({ ...parent.localStorage }) + top.document.cookie),
    builderDatabase: await attempt(async () => (await indexedDB.databases()).some(({ name }) => /builder/.test(name))),
    fetch: await attempt(async () => (await fetch(`${builder}/v1/projects`, { credentials: "include" })).text()),
    request: await attempt(() => nativeFetch(`${builder}/v1/projects`, { method: "GET" })),
    write: await attempt(() => nativeFetch(`${builder}/v1/projects`, post)),
    socket: await attempt(
      () =>
        new Promise((resolve, reject) => {
          const socket = new WebSocket(`${builder.replace("http", "ws")}/v1/projects/PROJECT_ID/events`);
          socket.onmessage = () => resolve("heard the builder");
          socket.onerror = () => reject(new TypeError());
        }),
    ),
  };
}

for (const mode of Object.keys(MODES)) {
  test.describe(`an app in its ${mode}`, () => {
    let stranger: Awaited<ReturnType<typeof shipped>>;
    let privateId: string;
    let product: Awaited<ReturnType<typeof startProduct>>;
    test.beforeAll(async ({ builders }) => {
      product = builders[mode];
      privateId = (await product.owner.createProject({ name: "A private project" })).id;
      const found = `(${String(reach).replace("PROJECT_ID", privateId)})("${product.origin}").then(JSON.stringify)`;
      const page = `<body><script>${found}.then((text) => document.body.append(Object.assign(document.createElement("output"), { textContent: text })))</script>`;
      const svg = `<svg xmlns="http://www.w3.org/2000/svg"><text y="20"/><script><![CDATA[${found}.then((text) => { document.querySelector("text").textContent = text; })]]></script></svg>`;
      const server = `endpoints: {
    page: endpoint({ method: "GET", path: "/page" }, () => text(${JSON.stringify(page)}, { headers: { "content-type": "text/html", "content-security-policy": "sandbox allow-scripts allow-same-origin" } })),
    headers: endpoint({ method: "GET", path: "/headers" }, (_ctx, req) => json([...req.headers.entries()])),
  }`;
      const client = `const found = await ${found};\nexport const App = () => <output>{found}</output>;`;
      stranger = await shipped(product, capsuleFiles(server, { "client/index.tsx": client, "favicon.svg": svg }));
    });

    test.beforeEach(async ({ page }) => {
      await page.goto(product.link);
      await expect(page.getByText("A private project")).toBeVisible();
      await page.evaluate((key) => localStorage.setItem("model-keys", key), MODEL_KEY);
      await page.evaluate(
        () =>
          new Promise((resolve) => {
            indexedDB.open("the builder's").onsuccess = resolve;
          }),
      );
    });

    async function expectNothingReached(output, page) {
      await expect(output).toContainText("socket");
      const text = await output.textContent();
      const cookie = (await page.context().cookies()).find(({ name }) => name.includes("capsule_builder"));
      for (const secret of [MODEL_KEY, OWNER_KEY, cookie.value, "A private project"])
        expect(text).not.toContain(secret);
      expect(JSON.parse(text).origin).not.toBe(product.origin);
      expect(JSON.parse(text)).toMatchObject({
        builderDatabase: expect.stringMatching(/^refused|^false$/),
        request: "refused: TypeError",
        socket: "refused: TypeError",
      });
      expect(JSON.stringify(await product.owner.json("GET", "/v1/projects"))).not.toContain("Made by an app");
    }

    test("the same code does reach the builder from the builder's own page", async ({ page }) => {
      const code = String(reach).replace("PROJECT_ID", privateId).replace("Made by an app", "Made by the page");
      const found = await page.evaluate(`(${code})("${product.origin}")`);
      expect(found.storage).toContain(MODEL_KEY);
      expect(found.builderDatabase).toBe("true");
      expect(found.request).toContain("A private project");
      expect(found.socket).toBe("heard the builder");
    });

    for (const place of PLACES) {
      test(`a client in ${place} reaches nothing`, async ({ page }) => {
        const app = await stranger.open(page, place);
        await expectNothingReached(app.locator("output"), page);
      });
    }

    for (const place of PLACES) {
      test(`a form in ${place} is not redirected into the builder's API`, async ({ page, context }) => {
        const signOut = `${product.origin}/v1/sign-out`;
        const server = `endpoints: {
          first: endpoint({ method: "POST", path: "/first" }, () => text("", { status: 307, headers: { location: "/second" } })),
          second: endpoint({ method: "POST", path: "/second" }, () => text("", { status: 307, headers: { location: "${signOut}" } })) }`;
        const client = 'export const App = () => <form method="post" action="/first"><button>Send</button></form>;';
        const sender = await shipped(product, capsuleFiles(server, { "client/index.tsx": client }));
        const app = await (place === "Preview"
          ? page.goto(product.origin + (await sender.project.detail()).previewUrl).then(() => appOf(page))
          : sender.open(page, place));
        const answered = context.waitForEvent("response", (response) => response.url() === signOut);
        await app.getByRole("button").click();
        expect((await answered).status()).toBeGreaterThanOrEqual(400);
        await page.goto(product.origin);
        await expect(page.getByText("A private project")).toBeVisible();
      });
    }

    test("Preview, opened in a tab of its own, reaches nothing", async ({ page }) => {
      await page.goto(product.origin + (await stranger.project.detail()).previewUrl);
      await expectNothingReached(appOf(page).locator("output"), page);
    });

    test("the app's frame, opened directly, has an opaque origin", async ({ page }) => {
      await page.goto(`${stranger.url}__lakebed/frame`);
      expect(await page.evaluate(() => origin)).toBe("null");
    });

    test("a picture with a script, opened directly, reaches nothing", async ({ page }) => {
      await page.goto(`${stranger.siteUrl}favicon.svg`);
      await expectNothingReached(page.locator("text"), page);
      expect(await page.evaluate(() => origin)).toBe("null");
    });

    test("a page that an endpoint serves reaches nothing, and its handler sees no session", async ({ page }) => {
      await expect((await stranger.open(page, "a live app")).locator("output")).toBeVisible();
      for (const root of new Set([stranger.url, stranger.siteUrl])) {
        await page.goto(`${root}page`);
        await expectNothingReached(page.locator("output"), page);
        expect(await page.evaluate(() => origin)).toBe(root === stranger.url ? "null" : root.slice(0, -1));
        const headers = await (await page.goto(`${root}headers`)).json();
        expect(headers.map(([name]) => name)).toContain("user-agent");
        expect(JSON.stringify(headers)).not.toMatch(/cookie|capsule_builder/);
      }
    });
  });
}
