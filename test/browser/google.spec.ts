import { startGoogle } from "../support/google.ts";
import { startProduct } from "../support/product.ts";
import { expect, MODES, test } from "./fixtures.ts";
import { shipped } from "./places.ts";
import { expectUser, press, visitorFiles } from "./visitor-app.ts";

for (const [mode, settings] of Object.entries(MODES)) {
  test.describe(`Google sign-in, for an app in its ${mode}`, () => {
    let google: Awaited<ReturnType<typeof startGoogle>>;
    let builder: Awaited<ReturnType<typeof startProduct>>;
    let live: Awaited<ReturnType<typeof shipped>>;
    test.beforeAll(async () => {
      google = await startGoogle();
      builder = await startProduct({ ...google.settings, ...settings });
      google.redirectUri = `${builder.origin}/auth/google/callback`;
      live = await shipped(builder, visitorFiles());
    });
    test.afterAll(() => Promise.all([builder.stop(), google.stop()]));

    async function signIn(page, choice: string) {
      await press(live.appIn(page), "Sign in with Google");
      await page.getByRole("link", { name: choice }).click();
    }

    test("keeps the guest's rows and route, and gives each app its own id for a person", async ({ page }) => {
      const app = live.appIn(page);
      await page.goto(`${live.siteUrl}deep?x=1`);
      await press(app, "Mark");
      await expectUser(app, { marks: 1 });
      await signIn(page, "First");
      const first = {
        displayName: "Zoë <b>First</b>",
        email: "first@example.test",
        isSignedIn: true,
        isOwner: false,
        marks: 1,
      };
      const { userId } = await expectUser(app, first);
      await expect(page).toHaveURL(`${live.siteUrl}deep?x=1`);

      await press(app, "Sign out");
      await expectUser(app, { isGuest: true, marks: 0 });
      await page.reload();
      await signIn(page, "Second");
      await expectUser(app, { displayName: "Second", marks: 0 });
      await signIn(page, "First");
      await expectUser(app, { ...first, userId });

      await page.goto((await shipped(builder, visitorFiles())).siteUrl);
      await expectUser(app, { isGuest: true });
      await signIn(page, "First");
      await expectUser(app, { email: first.email, userId: expect.not.stringContaining(userId) });
    });

    test("reaches the app's other tabs, as a sign-out does, and keeps what is typed there", async ({
      page,
      context,
    }) => {
      const second = await context.newPage();
      const [app, other] = [page, second].map(live.appIn);
      await page.goto(live.siteUrl);
      const { userId } = await expectUser(app, { isGuest: true });
      await second.goto(live.siteUrl);
      await expectUser(other, { userId });
      await other.getByLabel("Text").fill("Typed as a guest");

      await signIn(page, "Second");
      const { marks, token } = await expectUser(other, { displayName: "Second" });
      await expect(other.getByLabel("Text")).toHaveValue("Typed as a guest");
      await press(other, "Mark");
      await expectUser(app, { displayName: "Second", marks: marks + 1 });

      await press(app, "Sign out");
      await expectUser(other, { isGuest: true });
      await press(other, "Mark");
      await expectUser(app, { isGuest: true, marks: 1 });
      expect((await fetch(`${live.url}who`, { headers: { "x-lakebed-token": token } })).status).toBe(401);
    });

    test("opens an app that requires it", async ({ page }) => {
      const files = visitorFiles();
      const server = files["server/index.ts"].replace("schema:", "auth: { requireSignIn: true }, schema:");
      const closed = await shipped(builder, { ...files, "server/index.ts": server });
      expect(await closed.project.run("deploy --force")).not.toContain("GOOGLE_CLIENT_ID");
      await page.goto(closed.siteUrl);
      await signIn(page, "Second");
      await expectUser(live.appIn(page), { displayName: "Second" });
    });

    test("signs nobody in after Cancel, a token for another client, or another browser's link", async ({
      page,
      browser,
    }) => {
      const app = live.appIn(page);
      await page.goto(live.siteUrl);
      await signIn(page, "Cancel");
      await expectUser(app, { isGuest: true });

      for (const wrongClaims of [{ aud: "another.apps.test" }, { nonce: "replayed" }]) {
        google.wrongClaims = wrongClaims;
        await signIn(page, "First");
        await page.getByText("Signing in with Google failed").waitFor();
        await page.getByRole("link", { name: "Back to the app" }).click();
        await expectUser(app, { isGuest: true });
      }
      google.wrongClaims = {};

      await press(app, "Sign in with Google");
      const other = await browser.newPage();
      const callback = await page.getByRole("link", { name: "First" }).getAttribute("href");
      await other.goto(callback);
      await expect(other.getByText("began in another browser")).toBeVisible();
      // Code of the app's can run at its own host, and must not learn Google's answer.
      expect(other.url().includes(new URL(callback).searchParams.get("code"))).toBe(mode === "frame");
      await other.close();
    });
  });
}
