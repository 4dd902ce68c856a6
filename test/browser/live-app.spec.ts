import { capsuleFiles, TODO_CLIENT, todoFiles } from "../support/capsules.ts";
import { startGoogle } from "../support/google.ts";
import { startProduct } from "../support/product.ts";
import { appOf, button, openProject } from "./builder-page.ts";
import { expect, test } from "./fixtures.ts";
import { shipped } from "./places.ts";

const press = (page, name: string) => appOf(page).getByRole("button", { name, exact: true }).click();

const MEMBERS = capsuleFiles(
  `schema: { marks: table({ ownerId: userId() }).index("by_owner", ["ownerId"]) },
  queries: { me: query(async (ctx) => ({
    ...ctx.auth.requireIdentity(), isOwner: ctx.auth.userId === ctx.env.OWNER_USER_ID, greeting: ctx.env.GREETING,
    marks: await ctx.db.marks.withIndex("by_owner", (q) => q.eq("ownerId", ctx.auth.userId)).count(),
  })) },
  mutations: { mark: mutation((ctx) => ctx.db.marks.insert({ ownerId: ctx.auth.requireIdentity().userId })) }`,
  {
    "client/index.tsx": `import { SignInWithGoogle, signOut, useAuth, useMutation, useQuery } from "lakebed/client";
export function App() {
  const mark = useMutation("mark");
  return <>
    <output>{JSON.stringify(useQuery("me") ?? {})}</output>
    <p role="alert">{useAuth().error}</p>
    <button onClick={() => mark()}>Mark</button><SignInWithGoogle /><button onClick={() => signOut()}>Sign out</button>
  </>;
}`,
  },
);

const shown = async (page) => JSON.parse(await appOf(page).locator("output").textContent());
const expectUser = (page, user: object) =>
  expect(async () => expect(await shown(page)).toMatchObject(user)).toPass({ timeout: 30_000 });

test("an open page moves to a new release and back, on its route", async ({ page, product }) => {
  const favicon = '<svg xmlns="http://www.w3.org/2000/svg"/>';
  const { project, url } = await shipped(product, todoFiles({ "favicon.svg": favicon }));
  const [bundle] = await Promise.all([page.waitForResponse(/__lakebed\/client\/\w+/), page.goto(`${url}about`)]);
  await expect(appOf(page).getByText("A small list.")).toBeVisible();
  await expect(page).toHaveTitle("Todos");
  const icon = await fetch(await page.locator("link[rel=icon]").getAttribute("href"));
  expect(await icon.text()).toBe(favicon);
  for (const caching of [icon.headers.get("cache-control"), bundle.headers()["cache-control"]])
    expect(caching).toContain("immutable");

  await project.write({ "client/index.tsx": TODO_CLIENT.replace("A small list.", "A better list.") });
  await project.run("deploy");
  await expect(appOf(page).getByText("A better list.")).toBeVisible();
  await product.owner.json("POST", `${project.path}/live/releases/1/rollback`);
  await expect(appOf(page).getByText("A small list.")).toBeVisible();
  await product.owner.json("DELETE", `${project.path}/live`);
  await expect(page.getByRole("alert")).toContainText("There is no app at this address");
  await project.run("deploy");
  await expect(appOf(page).getByText("A better list.")).toBeVisible();
});

test("a guest stays the same through a reload and a rename", async ({ page, product }) => {
  const { project, url } = await shipped(product, MEMBERS);
  await page.goto(url);
  await press(page, "Mark");
  await expectUser(page, { isGuest: true, marks: 1 });
  const renamed = await product.owner.json("PUT", `${project.path}/live/slug`, { slug: "renamed" });
  await page.goto(renamed.url);
  await expectUser(page, { marks: 1 });
  await page.evaluate(() => localStorage.clear());
  await page.goto(`${url}deep`);
  await expect(page).toHaveURL(`${renamed.url}deep`);
  await expectUser(page, { marks: 1 });
});

test("with no set-up, the owner sets a secret and opens the app as its owner, by a link that works once", async ({
  page,
  context,
  browser,
  product,
}) => {
  const { project, url } = await shipped(product, MEMBERS);
  await openProject(page, product.link, project);
  await page.getByRole("link", { name: "Publish" }).click();
  await page.getByLabel("Secret's name").fill("GREETING");
  await page.getByLabel("Secret's value").fill("hello there");
  await button(page, "Save secret").click();
  await expect(button(page, "Remove GREETING")).toBeVisible();
  const [link, live] = await Promise.all([
    page.waitForResponse(/owner-link/).then((response) => response.json()),
    context.waitForEvent("page"),
    button(page, "Open as owner").click(),
  ]);
  await expectUser(live, { isOwner: true, isSignedIn: true, greeting: "hello there" });
  await expect(live).toHaveURL(url);

  const stranger = await browser.newPage();
  await stranger.goto(link.url);
  await stranger.getByText("has been used").waitFor();
  await stranger.getByRole("link", { name: "Back to the app" }).click();
  await expectUser(stranger, { isOwner: false, isGuest: true });
  await press(stranger, "Sign in with Google");
  await expect(appOf(stranger).getByRole("alert")).toContainText("Sign-in is not set up");
  await stranger.close();
});

test.describe("Google sign-in", () => {
  let google: Awaited<ReturnType<typeof startGoogle>>;
  let builder: Awaited<ReturnType<typeof startProduct>>;
  let url: string;
  test.beforeAll(async () => {
    google = await startGoogle();
    builder = await startProduct(google.settings);
    google.redirectUri = `${builder.origin}/auth/google/callback`;
    ({ url } = await shipped(builder, MEMBERS));
  });
  test.afterAll(() => Promise.all([builder.stop(), google.stop()]));

  async function signIn(page, choice: string) {
    await press(page, "Sign in with Google");
    await page.getByRole("link", { name: choice }).click();
  }

  test("keeps the guest's rows and route, and gives each app its own id for a person", async ({ page }) => {
    await page.goto(`${url}deep?x=1`);
    await press(page, "Mark");
    await expectUser(page, { marks: 1 });
    await signIn(page, "First");
    const first = {
      displayName: "Zoë <b>First</b>",
      email: "first@example.test",
      isSignedIn: true,
      isOwner: false,
      marks: 1,
    };
    await expectUser(page, first);
    await expect(page).toHaveURL(`${url}deep?x=1`);
    const { userId } = await shown(page);

    await press(page, "Sign out");
    await expectUser(page, { isGuest: true, marks: 0 });
    await page.reload();
    await signIn(page, "Second");
    await expectUser(page, { displayName: "Second", marks: 0 });
    await signIn(page, "First");
    await expectUser(page, { ...first, userId });

    await page.goto((await shipped(builder, MEMBERS)).url);
    await expectUser(page, { isGuest: true });
    await signIn(page, "First");
    await expectUser(page, { email: first.email, userId: expect.not.stringContaining(userId) });
  });

  test("opens an app that requires it", async ({ page }) => {
    const server = MEMBERS["server/index.ts"].replace("schema:", "auth: { requireSignIn: true }, schema:");
    const closed = await shipped(builder, { ...MEMBERS, "server/index.ts": server });
    expect(await closed.project.run("deploy --force")).not.toContain("GOOGLE_CLIENT_ID");
    await page.goto(closed.url);
    await signIn(page, "Second");
    await expectUser(page, { displayName: "Second" });
  });

  test("signs nobody in after Cancel, a token for another client, or another browser's link", async ({
    page,
    browser,
  }) => {
    await page.goto(url);
    await signIn(page, "Cancel");
    await expectUser(page, { isGuest: true });

    for (const wrongClaims of [{ aud: "another.apps.test" }, { nonce: "replayed" }]) {
      google.wrongClaims = wrongClaims;
      await signIn(page, "First");
      await page.getByText("Signing in with Google failed").waitFor();
      await page.getByRole("link", { name: "Back to the app" }).click();
      await expectUser(page, { isGuest: true });
    }
    google.wrongClaims = {};

    await press(page, "Sign in with Google");
    const other = await browser.newPage();
    await other.goto(await page.getByRole("link", { name: "First" }).getAttribute("href"));
    await expect(other.getByText("began in another browser")).toBeVisible();
    await other.close();
  });
});
