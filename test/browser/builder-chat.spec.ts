import { bash, edit, FOREVER, readFile } from "../support/scripted-model.ts";
import { addKey, composer, expect, giveKey, say, test } from "./builder-agent.ts";
import { button, openProject, previewOf, projectIdOf } from "./builder-page.ts";

test.beforeEach(async ({ page, agent }) => {
  await openProject(page, agent.product.link, await agent.product.owner.createProject());
  await addKey(page);
});

test("Markdown is rendered, while HTML stays text and no picture loads", async ({ page, agent: { model } }) => {
  const picture = `${model.origin}/picture.png`;
  const reply = [
    "**Bold** and `code`",
    `<img src="${picture}"> <script>document.title = "ran"</script>`,
    `![A chart](${picture}) [Docs](${model.origin}/docs) [Script](javascript:void(0)) [Inside](/v1/me)`,
  ];
  model.play({ text: reply.join("\n\n") });
  await say(page, "<b>Hello</b> **there**");

  const chat = page.getByRole("log");
  await expect(chat.getByLabel("Checks")).toBeVisible();
  await expect(chat.getByText("<b>Hello</b> **there**")).toBeVisible();
  await expect(chat.locator("strong", { hasText: "Bold" })).toBeVisible();
  await expect(chat).toContainText('<script>document.title = "ran"</script>');
  await expect(chat.locator("img, script")).toHaveCount(0);
  await expect(chat.getByRole("link", { name: "Docs" })).toHaveAttribute("target", "_blank");
  await expect(chat.getByRole("link")).toHaveText(["A chart", "Docs"]);
});

test("Enter and Ctrl+Enter send, Shift+Enter does not, and a draft outlasts a reload", async ({ page, agent }) => {
  agent.model.play({ text: "First reply" }, { text: "Second reply" });
  await composer(page).fill("One");
  await composer(page).press("Shift+Enter");
  await page.keyboard.type("two");
  await composer(page).dispatchEvent("keydown", { key: "Enter", isComposing: true });
  await page.reload();
  await expect(composer(page)).toHaveValue("One\ntwo");
  expect(agent.model.requests).toEqual([]);

  await composer(page).press("Enter");
  await expect(page.getByText("First reply")).toBeVisible();
  await expect(composer(page)).toHaveValue("");
  await composer(page).fill("Three");
  await composer(page).press("Control+Enter");
  await expect(page.getByText("Second reply")).toBeVisible();
});

test("a reply streams, a further message queues, and Stop ends the run and keeps the queue", async ({
  page,
  agent: { model },
}) => {
  model.play({ text: "Half a thought", pause: FOREVER }, { text: "The queued one's reply" });
  await say(page, "Think");
  await expect(page.getByText("Half a thought")).toBeVisible();
  await say(page, "And then this");
  await expect(page.getByText("Queued")).toBeVisible();

  await button(page, "Stop").click();
  await expect(page.getByRole("log")).toHaveText(/Think.*Stopped.*And then this.*Paused/s);
  await button(page, "Resume queue").click();
  await expect(page.getByRole("log")).toHaveText(
    /Think.*Stopped.*And then this.*The queued one's reply.*Nothing changed/s,
  );
  await expect(button(page, "Stop")).toBeHidden();
});

test("a queued message can steer the run", async ({ page, agent: { model } }) => {
  const step = Promise.withResolvers();
  model.play({ text: "Going left", pause: step.promise, calls: [bash("ls")] }, { text: "Going right" });
  await say(page, "Go");
  await expect(page.getByText("Going left")).toBeVisible();
  await say(page, "No, right");
  await button(page, "Steer now").click();
  await expect(page.getByText("Next, after the current step")).toBeVisible();
  step.resolve(undefined);
  await expect(page.getByRole("log")).toHaveText(/Going left.*Gave way.*No, right.*Going right.*Nothing changed/s);
});

test("a run that leaves the app broken ends not verified", async ({ page, agent: { model } }) => {
  model.always(({ messages }) =>
    messages.length === 1
      ? { calls: [bash("mkdir shared; echo 'export const n: number = true;' > shared/n.ts")] }
      : { text: "All done!" },
  );
  await say(page, "Break it");
  const checks = page.getByLabel("Checks");
  await expect(checks).toContainText("Not verified");
  await checks.getByText("Failed").click();
  await expect(checks).toContainText("shared/n.ts:1:14");
});

test("Fix sends an app's error to the agent, and the mended app clears it", async ({ page, agent }) => {
  const project = agent.product.owner.project(projectIdOf(page));
  const crash = 'throw new Error("No such colour");';
  await project.write({ "client/index.tsx": `export function App() {\n  ${crash}\n}\n` });
  await button(page, "Build").click();
  agent.model.play(
    { calls: [readFile("client/index.tsx"), edit("client/index.tsx", crash, "return <p>Mended</p>;")] },
    { text: "Fixed." },
  );

  await page.getByRole("alert").getByRole("button", { name: "Fix" }).click();
  await expect(previewOf(page).getByText("Mended")).toBeVisible();
  await expect(page.getByRole("alert")).toBeHidden();
  expect(agent.model.requests[0]?.messages[0]?.text).toContain("No such colour");
});

test("a dropped connection shows, and the browser's key resumes the run", async ({ page, agent }) => {
  agent.model.play({ text: "Before the crash", pause: FOREVER }, { text: "After the restart" });
  await say(page, "Keep going");
  await expect(page.getByText("Before the crash")).toBeVisible();

  const offline = page.getByText("Connection lost");
  await Promise.all([offline.waitFor(), agent.product.crashAndRestart()]);
  await expect(page.getByText("After the restart")).toBeVisible();
  await expect(offline).toBeHidden();
});

test("a browser without the key is asked for it before a paused run goes on", async ({ page, agent }) => {
  agent.model.play({ text: "Before the crash", pause: FOREVER }, { text: "After the restart" });
  await say(page, "Keep going");
  await expect(page.getByText("Before the crash")).toBeVisible();
  await button(page, /^Change key for/).click();
  await button(page, "Forget key").click();

  await agent.product.crashAndRestart();
  await expect(page.getByText("It needs your OpenCode Zen key")).toBeVisible();
  await button(page, "Add key").click();
  await giveKey(page);
  await expect(page.getByText("After the restart")).toBeVisible();
});

test("a long chat opens at its end, and earlier messages load on request", { tag: "@slow" }, async ({
  page,
  agent: { model },
}) => {
  const steps = [0, 1, 2].map((step) => ({
    calls: Array.from({ length: 40 }, (_, call) => bash(`echo ${step * 40 + call}`)),
  }));
  model.play(...steps, { text: "The end" });
  await say(page, "The beginning");
  await expect(page.getByLabel("Checks")).toBeInViewport();

  await page.reload();
  await expect(page.getByLabel("Checks")).toBeInViewport();
  await expect(page.getByRole("log").getByText("The beginning")).toBeHidden();
  await button(page, "Show earlier messages").click();
  await expect(page.getByRole("log").getByText("The beginning")).toHaveCount(1);
  await expect(page.getByText(/^echo \d+$/)).toHaveCount(120);
  await expect(page.getByLabel("Checks")).toHaveCount(1);
});

test("in a chat of 500 messages, a reply that streams moves neither the reader nor the caret", {
  tag: "@slow",
}, async ({ page, agent: { model } }) => {
  const step = (name: string, calls: number) => ({
    text: `**${name}**\n\n\`\`\`ts\nconst name = "${name}";\n\`\`\``,
    calls: Array.from({ length: calls }, (_, call) => bash(`echo ${name} ${call}`)),
  });
  const steps = (name: string, calls: number) => Array.from({ length: 25 }, (_, n) => step(`${name} ${n}`, calls));
  const { promise: pause, resolve: goOn } = Promise.withResolvers();
  model.play(...steps("Old", 19), { text: "Old end" }, { ...step("Held", 1), pause }, ...steps("New", 1), {
    text: "New end",
  });
  await say(page, "Fill the chat");
  await expect(page.getByLabel("Checks")).toBeInViewport({ timeout: 90_000 });
  await expect(page.getByText(/^echo Old/)).toHaveCount(475);

  await say(page, "Go on");
  await expect(page.getByText("Held", { exact: true })).toBeInViewport();
  const read = page.getByText("echo Old 3 0", { exact: true });
  await page.getByText("Held", { exact: true }).hover();
  await page.mouse.wheel(0, -500);
  await expect(button(page, "Jump to the latest")).toBeVisible();
  await read.scrollIntoViewIfNeeded();
  goOn(undefined);
  const typed = "Every letter of this stays in its place while the reply comes in";
  await composer(page).pressSequentially(typed, { delay: 30 });
  await expect(page.getByText("New end")).toBeAttached();
  await expect(composer(page)).toHaveValue(typed);
  await expect(read).toBeInViewport();
});
