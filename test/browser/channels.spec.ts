import { GAME } from "../support/channel-game.ts";
import { startProduct } from "../support/product.ts";
import { slowIf } from "./fixtures.ts";
import { shipped } from "./places.ts";
import { expect, test } from "./real-builder.ts";

/** Each sends 40 messages and 40 states a second, for two seconds. */
async function play(players, shots = 80) {
  for (const app of players) await expect(app.getByText("Others: 1")).toBeVisible({ timeout: 20_000 });
  await Promise.all(players.map((app) => app.getByRole("button", { name: "Play" }).click()));
  for (const app of players) {
    await expect(app.getByText(`Shots: ${shots} in order`)).toBeVisible();
    await expect(app.getByText("is at 80")).toBeVisible();
  }
}

for (const [mode, place] of [
  ["origin", "a live app"],
  ["origin", "Preview"],
  ["frame", "a live app"],
  ["frame", "Preview"],
] as const) {
  const isSlow = mode === "frame" || place === "Preview";
  test(`two browsers play in ${place} (${mode})`, slowIf(isSlow), async ({ builders, browser, page }) => {
    const game = await shipped(builders[mode], GAME);
    const other = await (await browser.newContext()).newPage();
    const [first, second] = [await game.open(page, place), await game.open(other, place)];
    await play([first, second]);
    await other.reload();
    await expect(first.getByText("is at 0")).toBeVisible();
    await expect(first.getByText("Others: 1")).toBeVisible();
    await other.context().close();
    await expect(first.getByText("Others: 0")).toBeVisible();
  });
}

test("a game goes on past the app's rate limit, a crash and a deploy", { tag: "@slow" }, async ({ browser, page }) => {
  const product = await startProduct({ APP_REQUESTS_PER_MINUTE: "200" });
  try {
    const { project, siteUrl } = await shipped(product, GAME);
    const other = await (await browser.newContext()).newPage();
    expect(await (await page.goto(siteUrl)).text()).toMatch(/Joining.*Others: 0/);
    await other.goto(siteUrl);
    await play([page, other]);
    await product.crashAndRestart({}, () => expect(page.getByText("Others: 0")).toBeVisible());
    await play([page, other], 160);
    await project.write({ "client/index.tsx": GAME["client/index.tsx"].replace("Paddles", "Bats") });
    await project.run("deploy");
    for (const app of [page, other]) await expect(app.getByRole("heading", { name: "Bats" })).toBeVisible();
    await play([page, other]);
  } finally {
    await product.stop();
  }
});

test("an edit to the client keeps Preview's page, and its place", { tag: "@slow" }, async ({ product, page }) => {
  const { project, open } = await shipped(product, GAME);
  const app = await open(page, "Preview");
  await expect(app.getByText("At the table")).toBeVisible();
  await app.locator("body").evaluate(() => Reflect.set(document, "isSamePage", true));
  await project.write({ "client/index.tsx": GAME["client/index.tsx"].replace("At the table", "Seated") });
  await project.run("build");
  await expect(app.getByText("Seated")).toBeVisible();
  expect(await app.locator("body").evaluate(() => Reflect.get(document, "isSamePage"))).toBe(true);
});

test("the checks' browser leaves no peer behind when it reloads", { tag: "@slow" }, async ({ checking }) => {
  const project = await checking.owner.createProject({ files: GAME });
  expect(await project.run("browse --real reload")).toMatch(/At the table\nOthers: 0/);
});
