import { AxeBuilder } from "@axe-core/playwright";
import type { FrameLocator, Page } from "@playwright/test";
import { startMailpit } from "../support/mailpit.ts";
import { browserAt, codeIn } from "../support/members.ts";
import { startProduct } from "../support/product.ts";
import { SIGN_IN_APP, SIGN_IN_TESTS } from "../support/sign-in-app.ts";
import { button, previewAs, previewOf } from "./builder-page.ts";
import { MODES, slowIf } from "./fixtures.ts";
import { shipped } from "./places.ts";
import { ask, expect, test, writes } from "./real-builder.ts";

type App = Page | FrameLocator;

const [EMAIL, PASSWORD, NEXT_PASSWORD] = ["ann@example.test", "a long walk home", "another way back"];

const field = (app: App, label: string) => app.getByLabel(label, { exact: true });
const control = (app: App, name: string) => app.getByRole("button", { name, exact: true });

/** Fills these fields in turn, and presses Enter in the last. */
async function send(app: App, fields: Record<string, string>) {
  for (const [label, text] of Object.entries(fields)) await field(app, label).fill(text);
  await field(app, Object.keys(fields).at(-1)).press("Enter");
}

async function addNote(app: App, text: string) {
  await field(app, "Draft").fill(text);
  await control(app, "Add").click();
  await expect(app.getByText(`Mine: ${text}`)).toBeVisible();
}

async function signUp(app: App) {
  await control(app, "Create an account").click();
  await send(app, { "Name (optional)": "Ann", Email: EMAIL, Password: PASSWORD });
}

const newestCode = async (project) => /^\d{8}$/m.exec(await project.run("mail $(mail | head -1 | cut -d' ' -f1)"))[0];

/** The rules that judge a whole page take the builder's, or the trusted one, for the app's. */
async function expectAccessible(page: Page) {
  const { violations } = await new AxeBuilder({ page })
    .disableRules(["landmark-unique", "page-has-heading-one"])
    .analyze();
  expect(violations.map(({ id, nodes }) => `${id}: ${nodes.map(({ html }) => html)}`)).toEqual([]);
}

for (const mode of Object.keys(MODES)) {
  test(`with no mail server, a guest signs up and looks after the account: ${mode}`, async ({
    builders,
    browser,
    page,
  }) => {
    const { project, siteUrl, appIn } = await shipped(builders[mode], SIGN_IN_APP);
    const { owner } = builders[mode];
    await page.setViewportSize({ width: 375, height: 800 });
    await page.goto(`${siteUrl}notes`);
    const app = appIn(page);
    await addNote(app, "Milk");
    await expect(control(app, "Email me a code")).toHaveCount(0);
    await expect(control(app, "Continue with Google")).toHaveCount(0);

    await send(app, { Email: EMAIL, Password: PASSWORD });
    await expect(app.getByRole("alert").filter({ hasText: "password is wrong" })).toBeVisible();
    await expect(field(app, "Password")).toBeFocused();
    await control(app, "Show password").click();
    await expect(field(app, "Password")).toHaveAttribute("type", "text");
    await expectAccessible(page);

    await control(app, "Create an account").click();
    await expect(field(app, "Email")).toHaveValue(EMAIL);
    await expect(field(app, "Password")).toBeFocused();
    await expect(field(app, "Password")).toHaveAttribute("autocomplete", "new-password");
    await page.route("**/auth/account", (route) => route.abort(), { times: 1 });
    await send(app, { "Name (optional)": "Ann", Password: PASSWORD });
    await expect(app.getByText("No answer came")).toBeVisible();
    await control(app, "Sign up").click();
    await expect(app.getByRole("heading", { name: "Your account" })).toBeFocused();
    await expect(app.locator("main")).toContainText(/Notes at \/notes.*Mine: Milk.*Signed in as Ann/);
    await expect(field(app, "Draft")).toHaveValue("Milk");
    await expectAccessible(page);

    const users = `${project.path}/apps/live/users`;
    const [{ id }] = (await owner.json("GET", users)).users;
    await owner.json("PATCH", `${users}/${id}`, { giveRoles: ["staff"] });
    await expect(app.getByText("Staff see 1 notes")).toBeVisible();

    const other = await (await browser.newContext()).newPage();
    await other.goto(siteUrl);
    await send(appIn(other), { Email: EMAIL, Password: PASSWORD });
    await expect(appIn(other).getByText("Mine: Milk")).toBeVisible();
    await control(app, "Change password").click();
    await send(app, { "Current password": PASSWORD, "New password": NEXT_PASSWORD });
    await expect(app.getByRole("status")).toContainText("Your password is set");
    await expect(appIn(other).getByText("Mine: none")).toBeVisible();
    await page.reload();
    await expect(app.getByText("Signed in as Ann")).toBeVisible();

    const { url } = await owner.json("POST", `${users}/${id}/reset`);
    await other.goto(url);
    await expect(field(appIn(other), "New password")).toBeFocused();
    await expectAccessible(other);
    await send(appIn(other), { "New password": PASSWORD });
    await expect(appIn(other).getByText("Mine: Milk")).toBeVisible();
    await expect(other).toHaveURL(siteUrl);
    await expect(app.getByText("Mine: none")).toBeVisible();
    await owner.json("PATCH", `${users}/${id}`, { isBlocked: true });
    await expect(control(appIn(other), "Sign in")).toBeVisible();
    await other.context().close();
  });

  test(
    `in Preview the code is in Mail, and its step outlasts a reload: ${mode}`,
    slowIf(mode === "frame"),
    async ({ builders, page }) => {
      const { project, open } = await shipped(builders[mode], SIGN_IN_APP);
      const app = await open(page, "Preview");
      await addNote(app, "Milk");
      await signUp(app);
      await expect(app.getByText("Read the code in the builder, under Mail")).toBeVisible();
      await expect(field(app, "Code")).toBeFocused();
      await page.reload();
      await expect(field(app, "Code")).toHaveAttribute("autocomplete", "one-time-code");
      await expectAccessible(page);
      const first = await newestCode(project);
      await send(app, { Code: `${first.slice(0, 4)} ${first.slice(4)}` });
      await expect(app.locator("main")).toContainText(/Mine: Milk.*Verified.*Signed in as Ann/);
      await expect(button(page, `Preview as: ${EMAIL}`)).toBeVisible();

      await control(app, "Sign out").click();
      await control(app, "Forgot your password?").click();
      await send(app, { Email: EMAIL });
      await field(app, "New password").fill(NEXT_PASSWORD);
      await send(app, { Code: await newestCode(project) });
      await control(app, "Delete account").click();
      await send(app, { "Current password": NEXT_PASSWORD });
      await expect(app.getByText("Your account is deleted")).toBeVisible();

      await previewAs(page, "Alice");
      await button(page, "Preview as: Alice").click();
      await page.getByRole("group", { name: "Roles of Alice" }).getByRole("button", { name: "staff" }).click();
      await expect(previewOf(page).getByText("Staff see 1 notes")).toBeVisible();
    },
  );
}

test("an invited person types their code, verifies the address, and a second tab follows", { tag: "@slow" }, async ({
  product,
  page,
  context,
}) => {
  const { project, open } = await shipped(product, SIGN_IN_APP);
  const invitation = { email: EMAIL, roles: ["staff"] };
  const { issued } = await product.owner.json("POST", `${project.path}/apps/preview/users`, invitation);
  const app = await open(page, "Preview");
  await control(app, "Create an account").click();
  const tab = await context.newPage();
  await tab.goto(page.url());
  const second = previewOf(tab);
  await control(second, "Sign in").waitFor();
  await control(app, "I have an invitation").click();
  await send(app, { Code: issued.url, "New password": PASSWORD });
  await expect(second.getByText("Staff see 0 notes")).toBeVisible();
  await control(app, "Verify it").click();
  await send(app, { Code: "00000000" });
  await expect(field(app, "Code")).toHaveAttribute("aria-invalid", "true");
  await send(app, { Code: await newestCode(project) });
  await expect(app.getByRole("status")).toHaveText("Your email is verified.");
  await expect(second.getByText("Verified", { exact: true })).toBeVisible();
});

test("someone who signed up before there was mail comes back with a code", { tag: "@slow" }, async ({ page }) => {
  const [product, mailpit] = [await startProduct(), await startMailpit()];
  try {
    const { url, siteUrl } = await shipped(product, SIGN_IN_APP);
    await browserAt(fetch, url).ask("signUp", { name: "Ann Lee", email: "ann@example.com", password: PASSWORD });
    await product.crashAndRestart(mailpit.settings);
    await page.goto(siteUrl);
    await field(page, "Email").fill("ann@example.com");
    await control(page, "Email me a code").click();
    await expect.poll(() => mailpit.messages("ann@example.com")).toHaveLength(1);
    await send(page, { Code: codeIn((await mailpit.messages("ann@example.com"))[0].Text) });
    await expect(control(page, "Start a new account")).toBeVisible();
    await expectAccessible(page);
    await control(page, "Use my earlier account").click();
    await expect(page.locator("main")).toContainText(/Verified.*Signed in as Ann Lee.*Set a password/);
  } finally {
    await Promise.all([product.stop(), mailpit.stop()]);
  }
});

test("a second tab does not undo a sign-in whose reply is slow", async ({ product, page, context }) => {
  const { siteUrl } = await shipped(product, SIGN_IN_APP);
  const second = await context.newPage();
  await page.goto(siteUrl);
  await addNote(page, "Milk");
  const closed = second.waitForEvent("websocket").then((socket) => socket.waitForEvent("close"));
  await second.goto(siteUrl);
  await second.getByText("Mine: Milk").waitFor();
  // The reply waits before the browser takes its cookie, for longer than the second tab waits to connect again.
  const devtools = await context.newCDPSession(page);
  await devtools.send("Fetch.enable", { patterns: [{ urlPattern: "*/auth/account", requestStage: "Response" }] });
  const asked = [];
  second.on("request", (request) => asked.push(request.url()));
  const paused = new Promise<{ requestId: string }>((resolve) => devtools.once("Fetch.requestPaused", resolve));
  await signUp(page);
  await closed;
  await second.waitForTimeout(600);
  expect(asked).toEqual([]);
  await devtools.send("Fetch.continueRequest", { requestId: (await paused).requestId });
  await expect(second.locator("main")).toContainText(/Mine: Milk.*Signed in as Ann/);
});

test("the server renders the form, what is typed early is kept, and other apps are not sent it", async ({
  product,
  page,
}) => {
  const { project, siteUrl } = await shipped(product, SIGN_IN_APP);
  const scripts = Promise.withResolvers<void>();
  await page.route("**/site.js", (route) => scripts.promise.then(() => route.continue()));
  await page.goto(siteUrl, { waitUntil: "commit" });
  await send(page, { Email: EMAIL, Password: PASSWORD });
  scripts.resolve();
  await expect(page.getByText("password is wrong")).toBeVisible();
  await expect(field(page, "Password")).toHaveValue(PASSWORD);
  expect(page.url()).toBe(siteUrl);
  expect(await page.content()).toContain("internal/sign-in");

  await project.run("sed -i -e '/<SignIn/d' -e 's/SignIn, //' client/index.tsx && deploy --force");
  await page.goto(siteUrl);
  await addNote(page, "Milk");
  expect(await page.content()).not.toContain("internal/sign-in");
});

async function checksAccounts({ owner, model }) {
  const project = await owner.createProject({ files: SIGN_IN_APP });
  const steps = `click "Create an account" fill Email ${EMAIL} fill Password "${PASSWORD}" submit fill Code '{code}' submit`;
  expect(await project.run(`browse --real fill Draft Milk click Add ${steps}`)).toMatch(
    /Mine: Milk.*Signed in as ann/s,
  );
  expect(await project.run("browse --real --as Sam:staff")).toContain("Staff see 0 notes");
  model.play(writes({ "tests/a.test.ts": SIGN_IN_TESTS }), { text: "Done" });
  const run = await ask(owner, project);
  expect(run.checks.find(({ name }) => name === "real browser").output).toContain("ran 2 page tests");
  expect(run).toMatchObject({ verified: true });
}

test("the real browser's checks go through the form, and act with roles", ({ checking }) => checksAccounts(checking));
test("so do those of a framed app", { tag: "@slow" }, ({ operators }) => checksAccounts(operators));
