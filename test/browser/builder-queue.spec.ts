import type { Page } from "@playwright/test";
import { FOREVER, MODEL_KEY, type ModelRequest, writeFile } from "../support/scripted-model.ts";
import { addKey, composer, expect, giveKey, say, test } from "./builder-agent.ts";
import { answer, button, editorOf, openProject, projectIdOf } from "./builder-page.ts";
import { anotherTab } from "./code-page.ts";

const heard = (request?: ModelRequest) => request?.messages.flatMap(({ role, text }) => (role === "user" ? text : []));
const echo = (request: ModelRequest) => ({ text: `Did ${heard(request)?.at(-1)}` });
const turn = (page: Page, text: string) => page.locator(".turn", { hasText: `Message: ${text}` });

async function sayEach(page: Page, ...texts: string[]) {
  for (const text of texts) {
    await say(page, text);
    await expect(composer(page)).toHaveValue("");
  }
}

/** The next message arrives, and its reply does not. */
const loseReply = (page: Page) =>
  page.route("**/messages", (route) => route.fetch().then(() => route.abort()), { times: 1 });

test.beforeEach(async ({ page, agent }) => {
  await openProject(page, agent.product.link, await agent.product.owner.createProject({ files: { "a.txt": "a" } }));
  await addKey(page);
});

test("Cancel, then Stop: Continue goes on with the stopped run and the queue", async ({ page, agent: { model } }) => {
  model.play({ text: "Half", pause: FOREVER }, echo, echo);
  await sayEach(page, "One", "Two", "Three");
  await expect(page.getByText("Half")).toBeVisible();
  await turn(page, "Two").getByRole("button", { name: "Cancel" }).click();
  await expect(turn(page, "Two")).toBeHidden();
  await button(page, "Stop").click();
  await expect(button(page, "Continue")).toBeVisible();
  await page.reload();
  await expect(page.getByText("1 message paused by Stop")).toBeVisible();

  await turn(page, "One").getByRole("button", { name: "Continue" }).click();
  await expect(page.getByText("Did Three")).toBeVisible();
  expect(model.requests.map(heard)).toEqual([["One"], ["One"], ["One", "Three"]]);
});

test("an edit keeps its place and the draft, and outlasts a reload", async ({ page, agent: { model } }) => {
  const first = Promise.withResolvers();
  model.play({ text: "Half", pause: first.promise }, echo, echo);
  await sayEach(page, "One", "Tow", "Three");
  await composer(page).fill("A draft");
  await turn(page, "Tow").getByRole("button", { name: "Edit" }).click();
  await expect(composer(page)).toHaveValue("Tow");
  await composer(page).fill("Two");
  first.resolve(undefined);
  await expect(page.getByLabel("Checks")).toBeVisible();
  await page.reload();
  await expect(page.getByRole("log")).toHaveText(/Tow.*Being edited.*Three.*Queued behind an edit/s);

  await button(page, "Send").click();
  await expect(page.getByText("Did Three")).toBeVisible();
  expect(heard(model.requests.at(-1))).toEqual(["One", "Two", "Three"]);
  await expect(composer(page)).toHaveValue("A draft");
});

test("an edit that begins in one tab leaves the cursor in another's code", { tag: "@slow" }, async ({
  page,
  agent: { model },
}) => {
  model.play({ text: "Half", pause: FOREVER });
  await sayEach(page, "One", "Two");
  const other = await anotherTab(page, `${page.url()}/code/a.txt`);
  await editorOf(other).click();
  await button(page, "Edit").click();
  await expect(composer(other)).toHaveValue("Two");
  await expect(composer(page)).toBeFocused();
  await expect(editorOf(other)).toBeFocused();
  await button(page, "Stop").click();
});

test("another browser can end an edit, whose words then become a draft", async ({ page, browser, agent }) => {
  const first = Promise.withResolvers();
  agent.model.play({ text: "Half", pause: first.promise }, echo);
  await sayEach(page, "One", "Two");
  await button(page, "Edit").click();
  await expect(composer(page)).toHaveValue("Two");
  await composer(page).fill("Two, and more");
  const url = page.url();
  await page.goto("about:blank");
  first.resolve(undefined);

  const other = await browser.newPage();
  await other.goto(url + new URL(agent.product.link).hash);
  await button(other, "Keep as it is").click();
  await expect(other.getByText("Did Two")).toBeVisible();
  await other.close();
  await page.goto(url);
  await expect(composer(page)).toHaveValue("Two, and more");
  await expect(button(page, "Discard edit")).toBeHidden();
});

test("a message that was cancelled after its reply was lost can be sent anew", async ({ page, agent: { model } }) => {
  model.play({ text: "Half", pause: FOREVER });
  await sayEach(page, "One");
  await loseReply(page);
  await say(page, "Two");
  await expect(page.getByText("cannot be reached")).toBeVisible();
  await button(page, "Cancel").click();
  await expect(turn(page, "Two")).toBeHidden();
  await button(page, "Send").click();
  await expect(turn(page, "Two")).toContainText("Queued");
  await button(page, "Stop").click();
});

test("a message whose reply was lost runs once, also after a reload", async ({ page, agent: { model } }) => {
  model.always(echo);
  await loseReply(page);
  await say(page, "Once");
  await expect(page.getByText("cannot be reached")).toBeVisible();
  await page.reload();
  await button(page, "Send").click();
  await expect(composer(page)).toHaveValue("");

  await loseReply(page);
  await say(page, "Again");
  await expect(page.getByText("cannot be reached")).toBeVisible();
  await composer(page).clear();
  await expect(page.getByText("Did Again")).toBeVisible();
  await sayEach(page, "Again");
  await expect(page.getByText("Did Again")).toHaveCount(2);
  expect(heard(model.requests.at(-1))).toEqual(["Once", "Again", "Again"]);
});

test("once a bad key is mended, each failed message has a Retry", async ({ page, agent: { model } }) => {
  const changeKey = async (key?: string) => {
    await button(page, /^Change key for/).click();
    await giveKey(page, key);
  };
  model.always(echo);
  await changeKey("a-wrong-key");
  await sayEach(page, "One", "Two");
  await expect(button(page, "Retry")).toHaveCount(2);
  await changeKey();
  for (const text of ["One", "Two"]) {
    await turn(page, text).getByRole("button", { name: "Retry" }).click();
    await expect(page.getByText(`Did ${text}`)).toBeVisible();
  }
  await expect(page.getByRole("log").getByRole("alert")).toHaveCount(0);
  expect(model.requests.map(heard)).toEqual([["One"], ["One", "Two"]]);
});

test("after a restart, a message without the queue's key leaves the queue in view", async ({ page, agent }) => {
  const { model, product } = agent;
  model.play({ text: "Half", pause: FOREVER }, echo, echo, echo);
  await sayEach(page, "One", "Two", "Three");
  await expect(page.getByText("Half")).toBeVisible();
  await button(page, /^Change key for/).click();
  await button(page, "Forget key").click();
  await product.crashAndRestart();
  await expect(button(page, "Add key")).toBeVisible();

  const message = { text: "Four", model: model.choice };
  await product.owner.json("POST", `/v1/projects/${projectIdOf(page)}/messages`, message, { "x-model-key": MODEL_KEY });
  await expect(page.getByRole("log")).toHaveText(/One.*went ahead.*Did Four.*Two.*It needs your.*Three.*Queued/s);
  await button(page, "Add key").click();
  await giveKey(page);
  await expect(page.getByRole("log")).toHaveText(/Did Four.*Did Two.*Did Three/s);
});

test("Undo and retry gives the model the message once", async ({ page, agent: { model, product } }) => {
  model.play({ calls: [writeFile("b.txt", "b")] }, { text: "First try" }, echo);
  await sayEach(page, "One");
  await button(page, "Retry").click();
  await answer(page, "Undo and retry");
  await expect(page.getByRole("log")).toHaveText(/First try.*Undone.*Sent again below.*One.*Did One/s);
  expect(heard(model.requests.at(-1))?.filter((text) => text.startsWith("One"))).toHaveLength(1);
  expect(await product.owner.project(projectIdOf(page)).run("ls")).toBe("a.txt\n");
});

test("a draft outlasts its chat, when someone else deletes that", async ({ page, agent: { product } }) => {
  await composer(page).fill("In the first chat");
  await button(page, "Start a new chat").click();
  await expect(composer(page)).toHaveValue("");
  await composer(page).fill("In the second");
  const chatId = new URL(page.url()).searchParams.get("chat");
  await product.owner.json("DELETE", `/v1/projects/${projectIdOf(page)}/chats/${chatId}`);
  await expect(composer(page)).toHaveValue("In the first chat\n\nIn the second");
});
