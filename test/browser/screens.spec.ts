// Every screen, with its empty, busy and failed states. With SCREENSHOTS=<folder>, each is also saved there.
import { AxeBuilder } from "@axe-core/playwright";
import type { Page } from "@playwright/test";
import { FOREVER, todoScript } from "../support/scripted-model.ts";
import { say } from "./builder-agent.ts";
import { answer, button, cutSaves, editorOf, openTab, previewOf, projectIdOf, typeAtTop } from "./builder-page.ts";
import { expect, test } from "./team.ts";

/** The app in a frame is the user's own, and is left out. */
async function faultsOf(page: Page, name: string, ready: string | RegExp) {
  const faults: string[] = [];
  await page.getByText(ready).locator("visible=true").first().waitFor();
  const { width } = page.viewportSize();
  for (const colorScheme of ["dark", "light"] as const) {
    await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    const { violations } = await new AxeBuilder({ page })
      .setLegacyMode()
      // axe throws while making the selector of an element that the page has added during the scan.
      .options({ iframes: false, preload: false, selectors: false })
      .analyze();
    const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
    const found = serious.flatMap(({ id, nodes }) =>
      nodes.map(({ html, any }) => `${id}: ${html.slice(0, 200)} ${any[0]?.message}`),
    );
    faults.push(...found.map((fault) => `${name}, ${colorScheme}: ${fault}`));
    if (process.env.SCREENSHOTS)
      await page.screenshot({ path: `${process.env.SCREENSHOTS}/${width}-${colorScheme}-${name}.png` });
  }
  const scrollWidth = await page.evaluate(() => document.documentElement.scrollWidth);
  return scrollWidth === width ? faults : [...faults, `${name} is ${scrollWidth} px wide`];
}

for (const [width, height, login] of [
  [1440, 900, "alice"],
  [375, 740, "Bob"],
] as const) {
  test(`at ${width} px, no screen has a serious violation in either theme, or scrolls sideways`, {
    tag: "@slow",
  }, async ({ page, team }) => {
    test.setTimeout(400_000);
    const { product, model, github } = team;
    await page.setViewportSize({ width, height });
    page.setDefaultTimeout(30_000);
    const faults: string[] = [];
    const see = async (name: string, ready: string | RegExp) => faults.push(...(await faultsOf(page, name, ready)));
    const tab = async (name: string) => (name === "Chat" && width > 820 ? undefined : openTab(page, name));
    const close = () => page.keyboard.press("Escape");
    const call = (method: string, route: string, data) =>
      page.request.fetch(`${product.origin}/v1/projects/${projectIdOf(page)}${route}`, { method, data });

    await page.goto(product.origin);
    await see("sign-in", "Sign in with GitHub");
    await button(page, "Sign in with GitHub").click();
    await page.getByRole("link", { name: `Authorize as ${login}` }).click();
    await see("home", "Blank app");
    await button(page, /^Model:/).click();
    await see("models", "Search models");
    await close();
    for (const name of ["garden-planner", "recipes"])
      github.addRepo(`${login}/${name}`, { isPrivate: name === "recipes" });
    await button(page, "Open from GitHub").click();
    await see("open-repository", `${login}/recipes`);
    await close();

    await button(page, /^Blank app/).click();
    await previewOf(page).getByText("Your app will appear here.").waitFor();
    await tab("Chat");
    await see("chat-empty", "What should change?");
    for (const [name, ready] of Object.entries({
      Data: "No tables yet",
      Jobs: "No jobs or crons yet",
      Mail: "No mail yet",
      Logs: "Nothing logged",
      Publish: "Not online yet",
      GitHub: "Private",
    })) {
      await tab(name);
      await see(`${name.toLowerCase()}-empty`, ready);
    }

    await page.getByRole("link", { name: "All projects" }).click();
    await see("home-projects", "Your projects");
    model.always(todoScript);
    await page.getByLabel("Describe your app").fill("Build me a todo app where everyone has their own list");
    await button(page, "Send").click();
    await page.getByText("Verified", { exact: true }).waitFor({ timeout: 90_000 });
    await see("chat", "Undo");
    await tab("Preview");
    for (const title of ["Water the plants", "Book the dentist", "Call the bank"]) {
      await previewOf(page).getByLabel("New todo").fill(title);
      await page.keyboard.press("Enter");
      await previewOf(page).getByRole("checkbox", { name: title }).waitFor();
    }
    await see("preview", "Guest");
    if (width > 820) {
      await button(page, "Two users side by side").click();
      await button(page, "Select an element to change").click();
      await previewOf(page).getByRole("heading").click();
      await see("two-users", /^h1 · client/);
      await button(page, "Two users side by side").click();
    }

    await tab("Data");
    await see("data", "Call the bank");
    await button(page, "Edit row 1").click();
    await see("data-edit", "Edit a row");
    await close();
    await tab("Publish");
    await see("publish", "Release 1");
    await tab("Settings");
    await button(page, "Invite someone").click();
    await see("settings", /#invite=/);
    await tab("GitHub");
    await button(page, "Save to GitHub").click();
    await see("github", "Save from Capsule Builder");

    await tab("Code");
    await see("files", "server");
    await page.getByRole("link", { name: "client/index.tsx" }).click();
    await typeAtTop(page, 'const count: number = "one";\nconsole.warn("Starting");\nnull.broken;\n');
    await see("code", "2 problems");
    await tab("Preview");
    await see("preview-error", "App error");
    await tab("Logs");
    await see("logs", "Starting");
    await tab("Terminal");
    await page.getByLabel("Command").fill("ls; lint");
    await page.keyboard.press("Enter");
    await see("terminal", "exit code 1");
    await button(page, "Deploy").click();
    await see("deploy-busy", "Build the app");
    await see("deploy-failed", "Deploy anyway");
    await close();

    await tab("History");
    await see("history", "Version 1");
    await page.getByRole("link", { name: /Version 2/ }).click();
    await page.getByRole("region", { name: "History" }).locator("summary", { hasText: "server/index.ts" }).click();
    await see("history-diff", /^@@/);
    await button(page, "Restore…").click();
    await see("restore", "later version");
    await close();

    const remote = github.repo(`${login}/todo-app`);
    remote.commit({ "client/index.tsx": `// From a laptop\n${remote.bytes("client/index.tsx")}` });
    await tab("GitHub");
    await page.getByLabel("Commit message").fill("Count things");
    await button(page, "Commit").click();
    await page.getByText("Committed.").first().waitFor();
    await button(page, "Push").click();
    await see("push-rejected", "Pull now");
    await button(page, "Pull now").click();
    await see("conflicts", "Abort the merge");
    await page.getByRole("link", { name: "client/index.tsx" }).click();
    await see("code-merge", "Keep both");
    await cutSaves(page);
    await button(page, "Keep both").click();
    await call("POST", "/git/abort", {});
    await see("code-clash", "changed elsewhere");
    await button(page, "Use theirs").click();
    await expect(editorOf(page)).not.toContainText("From a laptop");

    await tab("Chat");
    model.play({
      text: 'Looking at it. The cause is here:\n\n```ts\nconst count: number = "one";\n```',
      pause: FOREVER,
    });
    await say(page, "Fix the count");
    await say(page, "Then make it blue");
    await see("chat-busy", "Queued");
    await button(page, "Cancel").click();
    await button(page, "Stop").click();
    model.play({ status: 402, body: { error: { message: "Insufficient balance" } } });
    await say(page, "Try again");
    await see("chat-failed", "Insufficient balance");

    await page.goto(`${product.origin}/account`);
    await button(page, "New key").click();
    await answer(page, "Create", "Nightly script");
    await see("account", "Copy this key now");
    await page.goto(`${product.origin}/projects/${"0".repeat(20)}`);
    await see("no-project", "There is no such project");
    expect(faults).toEqual([]);
  });
}
