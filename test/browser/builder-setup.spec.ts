import { AxeBuilder } from "@axe-core/playwright";
import type { Page } from "@playwright/test";
import { serveLoopback } from "../support/loopback.ts";
import { startProduct } from "../support/product.ts";
import { askFor, FOREVER } from "../support/scripted-model.ts";
import { TEST_KEY } from "../support/stripe/index.ts";
import { startStripe } from "../support/stripe/serve.ts";
import { addKey, composer, expect, say, test } from "./builder-agent.ts";
import { answer, button, openProject, openTab, projectIdOf } from "./builder-page.ts";

const NOTES = { files: { "a.txt": "a" } };
const TOKEN = `ghp_${"a1B2c3D4e5F6".repeat(3)}`;
const FORM = {
  why: "Reminders go out as <b>texts</b>, which needs an account with a sender.",
  questions: [{ text: "Who gets a reminder?", choices: ["Everyone", "Only those who ask"] }],
  secrets: [
    { name: "SMS_KEY", where: "In the sender's console, under Keys.", link: "https://console.sms.example/keys" },
  ],
  hosts: ["api.sms.example"],
};

const formOf = (page: Page) => page.getByRole("region", { name: "The agent asks" });
const kept = (page: Page) => page.evaluate(() => JSON.stringify([localStorage, sessionStorage]));
const lastHeard = (model) => model.requests.at(-1).messages.at(-1).text;

async function expectAccessible(page: Page) {
  const { violations } = await new AxeBuilder({ page }).setLegacyMode().options({ iframes: false }).analyze();
  expect(violations.filter(({ impact }) => impact === "serious" || impact === "critical")).toEqual([]);
}

test("a form outlasts a reload, and is answered once from a second tab that loses the reply", async ({
  page,
  agent,
}) => {
  const { model, product } = agent;
  const project = await product.owner.createProject(NOTES);
  await openProject(page, product.link, project);
  await addKey(page);
  model.play({ calls: [askFor(FORM)] }, { text: "Reminders are on" });
  await say(page, "Send reminders");
  await expect(formOf(page)).toContainText("<b>texts</b>");
  await page.reload();
  await expect(formOf(page).getByRole("link")).toHaveText("console.sms.example");
  await expectAccessible(page);

  const other = await page.context().newPage();
  await other.goto(page.url());
  await other.getByLabel("Only those who ask").check();
  await other.getByLabel("SMS_KEY").fill("a secret for texts");
  await other.route("**/answer", (route) => route.fetch().then(() => route.abort()));
  await button(other, "Allow and go on").click();
  await expect(page.getByText("Reminders are on")).toBeVisible();
  for (const tab of [page, other]) await expect(formOf(tab)).toBeHidden();
  expect(lastHeard(model)).toContain(
    "Only those who ask\nThe secret SMS_KEY is set.\nThe host api.sms.example is allowed.",
  );
  expect(JSON.stringify(model.requests) + (await kept(page))).not.toContain("a secret for texts");
});

test("a form replaces a secret and allows a host only by a button that says so", async ({ page, agent }) => {
  const { model, product } = agent;
  const project = await product.owner.createProject(NOTES);
  await product.owner.json("PUT", `${project.path}/secrets/SMS_KEY`, { value: "the first" });
  await openProject(page, product.link, project);
  await addKey(page);
  model.play({ calls: [askFor({ ...FORM, questions: [] })] }, { text: "Went on" });
  await say(page, "Send reminders");
  await expect(formOf(page)).toContainText("SMS_KEY is set already");
  await page.getByLabel("SMS_KEY").fill("the second");
  await page.keyboard.press("Enter");
  await expect(button(page, "Replace, allow and go on")).toBeEnabled();
  await page.getByLabel("Let the app call").uncheck();
  await button(page, "Replace and go on").click();
  await expect(page.getByText("Went on")).toBeVisible();
  expect(lastHeard(model)).toContain("The host api.sms.example is not allowed.");
});

test("a form gives way to Stop, to Skip, and to its secret pasted as a message", async ({ page, agent }) => {
  const { model, product } = agent;
  await openProject(page, product.link, await product.owner.createProject(NOTES));
  await addKey(page);
  model.play({ calls: [askFor(FORM)] }, { calls: [askFor(FORM)] }, { text: "Got it" });
  await say(page, "Send reminders");
  await formOf(page).waitFor();
  await button(page, "Stop").click();
  await button(page, "Continue").click();
  await button(page, "Skip").click();
  await expect(page.getByText("The form was skipped")).toBeVisible();
  await formOf(page).waitFor();

  await say(page, "9f86d081884c7d659a2feaa0c55ad015");
  await answer(page, "Save and send");
  await expect(page.getByText("Got it")).toBeVisible();
  expect(lastHeard(model)).toBe("[the secret SMS_KEY]");
  await expect(formOf(page)).toBeHidden();
});

test("a pasted key is kept as a secret, and reaches neither the model nor a saved draft", async ({ page, agent }) => {
  const { model, product } = agent;
  await page.goto(product.link);
  await addKey(page);
  const first = Promise.withResolvers();
  model.play({ text: "Looking", pause: first.promise }, { text: "Second" }, { text: "Third", pause: FOREVER });
  await page.getByLabel("Describe your app").fill(`List my issues with ${TOKEN}`);
  expect(await kept(page)).toContain("List my issues with [paste the key again]");
  await button(page, "Send").click();
  await answer(page, "Cancel");
  await button(page, "Send").click();
  await expect(page.getByLabel("Secret's name")).toHaveValue("GITHUB_TOKEN");
  await expectAccessible(page);
  await answer(page, "Save and send", "ISSUES_TOKEN");
  await expect(page.getByText("Looking")).toBeVisible();
  expect(lastHeard(model)).toBe("List my issues with [the secret ISSUES_TOKEN]");

  await say(page, "Use the other");
  await button(page, "Edit").click();
  await expect(composer(page)).toHaveValue("Use the other");
  await composer(page).fill(`Use ISSUES_TOKEN=${TOKEN}2`);
  expect(await kept(page)).not.toContain(TOKEN);
  await button(page, "Send").click();
  await answer(page, "Replace and send");
  await expect(composer(page)).toHaveValue("");
  first.resolve(undefined);
  await expect(page.getByText("Second")).toBeVisible();
  const path = `/v1/projects/${projectIdOf(page)}`;
  expect(await product.owner.json("GET", `${path}/secrets`)).toEqual({ names: ["ISSUES_TOKEN"] });
  const shown = [model.requests, await product.owner.json("GET", path), await kept(page), await page.content()];
  expect(JSON.stringify(shown)).not.toContain(TOKEN);

  await say(page, `An old one looks like ${TOKEN}3`);
  await page.getByLabel("It is no secret").check();
  await answer(page, "Send as it is");
  await expect(page.getByText("Third")).toBeVisible();
  expect(lastHeard(model)).toContain(`${TOKEN}3`);
  await button(page, "Stop").click();
});

test("a form's connections are made from pasted keys, and a refused key sends nothing", async ({
  page,
  agent: { model },
}) => {
  const stripe = await startStripe();
  const product = await startProduct({ ...model.settings, ...stripe.settings });
  try {
    const project = await product.owner.createProject(NOTES);
    await openProject(page, product.link, project);
    await addKey(page);
    model.play({ calls: [askFor({ why: "To take payments", connect: ["payments", "ai"] })] }, { text: "Connected" });
    await say(page, "Sell packs");
    await formOf(page).getByLabel("Stripe secret key").fill(TEST_KEY);
    await button(page, "Go on").click();
    await expect(formOf(page).getByRole("alert")).toContainText("has not been saved");

    const [revoked, good, claude] = [`${TEST_KEY}0`, TEST_KEY, `sk-ant-${TOKEN.slice(4)}`];
    stripe.revokedKeys.add(revoked);
    await say(page, `Use ${revoked}`);
    await answer(page, "Save and send");
    await expect(page.getByText("The message was not sent, since its key was not saved")).toBeVisible();
    await say(page, `Use ${good} and ${claude}`);
    await page.getByRole("dialog").getByLabel("The app's model").selectOption({ index: 1 });
    await answer(page, "Save and send");
    await expect(page.getByText("Connected", { exact: true })).toBeVisible();
    expect(lastHeard(model)).toBe("Use [a key, now connected to ctx.payments] and [a key, now connected to ctx.ai]");
    expect(await project.run("setup")).toMatch(/ready +Payments.*\nready +AI/);
  } finally {
    await product.stop();
    stripe.stop();
  }
});

test("Publish lists what is missing, mends it in place and tests it", async ({ page, agent: { product } }) => {
  const calls: string[] = [];
  const sender = await serveLoopback((request) => {
    calls.push(`${request.method} ${new URL(request.url).pathname}`);
    return new Response(null, { status: 404 });
  }, []);
  const { host } = new URL(sender.origin);
  const project = await product.owner.createProject({
    files: {
      "client/index.tsx": "export const App = () => <p>Hello</p>;\n",
      "server/index.ts": `import { action, capsule } from "capsule/server";
export default capsule({
  actions: {
    remind: action(async (ctx) => {
      await fetch("${sender.origin}/send", { method: "POST", body: ctx.env.SMS_KEY });
      await ctx.email.send({ to: "ann@example.test", subject: "Soon", text: "At ten" });
    }),
  },
});
`,
    },
  });
  await openProject(page, product.link, project);
  await openTab(page, "Publish");
  await expect(page.getByText("3 of 3 are missing")).toBeVisible();
  await expect(page.getByRole("radio", { name: "Lakebed" })).toBeHidden();
  await expect(button(page, "Deploy to Lakebed")).toBeHidden();
  await expectAccessible(page);
  await button(page, "Deploy now").click();
  await expect(page.getByRole("dialog")).toContainText(/Your app is live.*The live app's mail waits.*SMS_KEY/s);
  await page.getByRole("link", { name: "Set up" }).click();

  await page.getByLabel("Value of SMS_KEY").fill("a secret for texts");
  await button(page, "Set").click();
  await button(page, `Allow ${host}`).click();
  await expect(page.getByText("1 of 3 is missing")).toBeVisible();
  await button(page, `Test the host ${host}`).click();
  await expect(page.getByText("answered HEAD / with 404. No key was sent")).toBeVisible();
  expect(calls).toEqual(["HEAD /"]);
  sender.stop();
});
