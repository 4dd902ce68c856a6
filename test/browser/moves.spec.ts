// A visitor stays who they are, with what their browser holds, when an app's address changes.
import { fetchHost } from "../support/hosts.ts";
import { OWNER_KEY } from "../support/owner-key.ts";
import { startProduct } from "../support/product.ts";
import { startResolver } from "../support/resolver.ts";
import { answer, appOf, button, openProject } from "./builder-page.ts";
import { expect, MODES, test } from "./fixtures.ts";
import { shipped } from "./places.ts";
import { expectUser, press, store, visitorFiles } from "./visitor-app.ts";

/** Leaves a row and a stored value, and gives the visitor who has them. */
async function settleIn(app, note = "café ☕") {
  await expectUser(app, {});
  await press(app, "Mark");
  await expectUser(app, { marks: 1 });
  await store(app, "note", note);
  const { userId } = await expectUser(app, { stored: { note } });
  return { userId, marks: 1, stored: { note } };
}

test.describe("from a frame to a host of its own", () => {
  let product: Awaited<ReturnType<typeof startProduct>>;
  let live: Awaited<ReturnType<typeof shipped>>;
  let siteUrl: string;
  const visitors = {};

  test.beforeAll(async ({ browser }) => {
    product = await startProduct(MODES.frame);
    live = await shipped(product, visitorFiles());
    for (const name of ["old link", "new link", "owner", "cut off", "lost reply", "both", "twice"]) {
      const page = await browser.newPage();
      const ownerLink = () => product.owner.json("POST", `${live.project.path}/live/owner-link`);
      await page.goto(name === "owner" ? (await ownerLink()).url : live.url);
      const note = name === "old link" ? "é".repeat(1_000_000) : undefined;
      visitors[name] = { page, user: await settleIn(appOf(page), note) };
      if (name === "owner") {
        await press(appOf(page), "Upload");
        await expect(appOf(page).getByAltText("Uploaded")).toHaveJSProperty("naturalWidth", 7);
      }
      await page.goto("about:blank");
    }
    const page = await browser.newPage();
    await page.goto(live.url.replace("127.0.0.1", "localhost"));
    visitors["other host"] = { page, user: await settleIn(appOf(page)) };
    await page.goto("about:blank");
    await fetchHost(product.origin.replace("127.0.0.1", "localhost") + live.project.path, {
      headers: { authorization: `Bearer ${OWNER_KEY}` },
    });
    await product.crashAndRestart(MODES.origin);
    ({ siteUrl } = (await live.project.detail()).live);
  });
  test.afterAll(async () => {
    for (const { page } of Object.values(visitors)) await page.close();
    await product.stop();
  });

  test("by an old link, which keeps its route, and takes the values once", async () => {
    const { page, user } = visitors["old link"];
    expect((await page.goto(`${live.url}deep?x=1#part`)).status()).toBe(200);
    await expectUser(page, user);
    await expect(page).toHaveURL(`${siteUrl}deep?x=1#part`);
    await page.goBack();
    await expect(page).toHaveURL("about:blank");

    await page.goto(siteUrl);
    await press(page, "Forget");
    await page.goto(live.url);
    expect((await expectUser(page, { userId: user.userId })).stored).toEqual({});
  });

  test("by a link to the new address, which gives a stranger nothing", async ({ page: stranger }) => {
    const { page, user } = visitors["new link"];
    await page.goto(`${siteUrl}deep`);
    await expectUser(page, user);
    await stranger.goto(`${siteUrl}deep`);
    expect((await expectUser(stranger, { marks: 0 })).stored).toEqual({});
    for (const each of [page, stranger]) await expect(each).toHaveURL(`${siteUrl}deep`);
  });

  test("signed in, with a private upload, until a sign-out that holds at both", async () => {
    const { page, user } = visitors.owner;
    await page.goto(live.url);
    await expectUser(page, { ...user, isOwner: true });
    await expect(page.getByAltText("Uploaded")).toHaveJSProperty("naturalWidth", 7);
    await press(page, "Sign out");
    await expectUser(page, { isGuest: true });
    await page.route(`${siteUrl}**`, (route) => route.abort());
    await page.goto(live.url);
    await expectUser(appOf(page), { isGuest: true, marks: 0 });
  });

  test("but stays framed while the new address cannot be reached", async () => {
    const { page, user } = visitors["cut off"];
    await page.route(`${siteUrl}**`, (route) => route.abort());
    await page.goto(`${live.url}deep`);
    await expectUser(appOf(page), user);
    await expect(page).toHaveURL(`${live.url}deep`);
    await page.unroute(`${siteUrl}**`);
    await page.reload();
    await expectUser(page, user);
  });

  test("though the ticket's reply is lost", async () => {
    const { page, user } = visitors["lost reply"];
    const cdp = await page.context().newCDPSession(page);
    await cdp.send("Fetch.enable", { patterns: [{ urlPattern: "*/auth/arrive", requestStage: "Response" }] });
    cdp.once("Fetch.requestPaused", async ({ requestId }) => {
      await cdp.send("Fetch.failRequest", { requestId, errorReason: "ConnectionReset" });
      await cdp.send("Fetch.disable");
    });
    await page.goto(live.url);
    await expect(page.getByRole("alert")).toContainText("could not load");
    await expectUser(page, user);
  });

  test("and overwrites nothing that is there already", async () => {
    const { page, user } = visitors.both;
    await page.route(`${live.url}**`, (route) => route.abort());
    await page.goto(siteUrl);
    const there = await settleIn(page, "newer");
    expect(there.userId).not.toBe(user.userId);
    await page.unroute(`${live.url}**`);
    await Promise.all([page.waitForResponse(/auth\/arrive/), page.goto(live.url)]);
    await expectUser(page, there);
  });

  test("from another of the builder's hosts", async () => {
    const { page, user } = visitors["other host"];
    await page.goto(siteUrl);
    await expectUser(page, user);
  });

  test("and on again, where the first link brings the visitor as they are now", async () => {
    const { page } = visitors.twice;
    await page.goto(siteUrl);
    await expectUser(page, { marks: 1 });
    await press(page, "Forget");
    await store(page, "later", "yes");
    await page.goto((await product.owner.json("POST", `${live.project.path}/live/owner-link`)).siteUrl);
    await expectUser(page, { isOwner: true });
    const renamed = await product.owner.json("PUT", `${live.project.path}/live/slug`, { slug: "moved-on" });
    await page.goto(live.url);
    expect((await expectUser(page, { isOwner: true })).stored).toEqual({ later: "yes" });
    await expect(page).toHaveURL(renamed.siteUrl);
  });
});

for (const mode of Object.keys(MODES)) {
  test(`through two renames of an app in its ${mode}, as a guest and signed in`, async ({
    page,
    browser,
    builders,
  }) => {
    const { owner } = builders[mode];
    const { project, siteUrl, appIn } = await shipped(builders[mode], visitorFiles());
    const signedIn = await browser.newPage();
    await page.goto(siteUrl);
    await signedIn.goto((await owner.json("POST", `${project.path}/live/owner-link`)).siteUrl);
    const [guest, account] = [await settleIn(appIn(page)), await settleIn(appIn(signedIn))];

    const renamed = await owner.json("PUT", `${project.path}/live/slug`, { slug: "renamed" });
    await page.goto(renamed.siteUrl);
    await expectUser(appIn(page), guest);
    const again = await owner.json("PUT", `${project.path}/live/slug`, { slug: "renamed-again" });
    await page.goto(`${siteUrl}deep`);
    await expectUser(appIn(page), guest);
    await expect(page).toHaveURL(`${again.siteUrl}deep`);
    await signedIn.goto(again.siteUrl);
    await expectUser(appIn(signedIn), { ...account, isOwner: true });
    await signedIn.close();
  });
}

test("to a custom domain, which is set up in Publish", async ({ page, browser }) => {
  const resolver = await startResolver();
  const product = await startProduct({ ...resolver.settings, APPS_DOMAIN: "apps.localhost" });
  const visitor = await browser.newPage();
  try {
    const { project, siteUrl } = await shipped(product, visitorFiles());
    await visitor.goto(siteUrl);
    const user = await settleIn(visitor);

    await openProject(page, product.link, project);
    await page.getByRole("link", { name: "Publish" }).click();
    const section = page.getByRole("region", { name: "Custom domains" });
    for (const [typed, said] of [
      ["other.apps.localhost", "is under the apps' domain"],
      ["https://Shop.localhost/", "There is no TXT record at _capsule.shop.localhost yet"],
    ]) {
      await section.getByLabel("Domain", { exact: true }).fill(typed);
      await button(page, "Add domain").click();
      await expect(section).toContainText(said);
    }
    const [name, value] = await section.locator("code").allTextContents();
    resolver.records.set(name, [value]);
    await button(page, "Check shop.localhost").click();
    await expect(section.getByRole("status").first()).toHaveText("Works");
    const domainUrl = `http://shop.localhost:${new URL(siteUrl).port}/`;
    await expect(page.getByText(domainUrl, { exact: true })).toBeVisible();

    await visitor.goto(`${domainUrl}deep`);
    await expectUser(visitor, user);
    await visitor.goto(siteUrl);
    await expect(visitor).toHaveURL(domainUrl);

    await button(page, "Remove shop.localhost").click();
    await answer(page, "Remove");
    await expect(page.getByText(siteUrl, { exact: true })).toBeVisible();
    expect((await visitor.goto(domainUrl)).status()).toBe(404);
    await visitor.goto(siteUrl);
    await expectUser(visitor, user);
  } finally {
    await Promise.all([visitor.close(), product.stop(), resolver.stop()]);
  }
});
