import { edit, FOREVER, writeFile } from "../support/scripted-model.ts";
import { composer, say } from "./builder-agent.ts";
import { answer, button, openProject, openTab, previewOf } from "./builder-page.ts";
import { expect, test } from "./team.ts";

const SERVER = `import { boolean, capsule, mutation, number, query, string, table } from "lakebed/server";
export default capsule({
  name: "Notes",
  schema: { notes: table({ text: string(), stars: number(), done: boolean().default(false) }) },
  queries: { notes: query((ctx) => ctx.db.notes.withIndex("by_creation").order("desc").take(2)) },
  mutations: {
    seed: mutation(async (ctx) => {
      for (let n = 1; n <= 30; n++) await ctx.db.notes.insert({ text: "Note " + n, stars: n });
    }),
    add: mutation(async (ctx) => {
      console.log("adding for", ctx.auth.displayName);
      await ctx.db.notes.insert({ text: "By " + ctx.auth.displayName, stars: 0 });
    }),
  },
});
`;

const CLIENT = `import { createClient, Link, Router } from "lakebed/client";
import type app from "../server/index";
const client = createClient<typeof app>();
export function App() {
  const notes = client.useQuery("notes");
  const add = client.useMutation("add");
  return (
    <Router>
      <h1>First title</h1>
      <button type="button" onClick={() => { console.error("<b>clicked</b>"); add(); }}>Add</button>
      <Link to="/about">About</Link>
      {notes?.map((note) => <p key={note.id}>{note.text}</p>)}
    </Router>
  );
}
`;

async function openNotes(page, { product }) {
  const project = await product.owner.createProject({
    files: { "server/index.ts": SERVER, "client/index.tsx": CLIENT },
  });
  await project.run("lint && build");
  await openProject(page, product.link, project);
  await expect(previewOf(page).getByText("Note 30")).toBeVisible();
  return project;
}
const addIn = (app) => app.getByRole("button", { name: "Add" }).click();

test("two users share Preview side by side", { tag: "@slow" }, async ({ page, team }) => {
  await openNotes(page, team);
  await button(page, "Two users side by side").click();
  const side = page.getByRole("region", { name: "Second user" });
  const second = side.frameLocator("iframe").frameLocator("iframe");
  await side.getByRole("button", { name: "Preview as: Bob" }).waitFor();
  await addIn(second);
  await addIn(previewOf(page));
  for (const app of [previewOf(page), second]) await expect(app.locator("p")).toHaveText(["By Guest", "By Bob"]);
});

test("a selected element goes to the agent with its file and line, and the turn can be undone", async ({
  page,
  team,
}) => {
  const project = await openNotes(page, team);
  for (const target of ["Add", "About", "First title"]) {
    await button(page, "Select an element to change").click();
    await previewOf(page).getByText(target, { exact: true }).click();
    await expect(composer(page)).toBeFocused();
  }
  await button(page, "Remove client/index.tsx:10").click();
  await expect(previewOf(page).getByText("By Guest")).toBeHidden();
  team.model.play(
    { calls: [edit("client/index.tsx", "First title", "Second title")] },
    { text: "```ts\nconst a = 1;\n```" },
  );
  await say(page, "Reword these");
  await expect(page.getByText("Verified", { exact: true })).toBeVisible();
  expect(team.model.requests[0].messages[0].text).toContain(
    '"client/index.tsx:11": "<a> About"\n- "client/index.tsx:9": "<h1> First title"',
  );
  await expect(page.getByRole("log").locator(".tok-keyword")).toHaveText("const");
  await expect(page.getByText(/^\d+% of context$/)).toBeVisible();

  const card = page.getByRole("region", { name: "Checks" });
  await card.getByText("client/index.tsx").click();
  await expect(card).toContainText(/-\s+<h1>First title.*\+\s+<h1>Second title/s);
  await project.write({ "later.txt": "later" });
  await project.run("true");
  await button(page, "Undo").click();
  await expect(page.getByRole("dialog")).toContainText("Edits by hand stay in later.txt");
  await answer(page, "Undo the changes");
  await expect(previewOf(page).getByText("First title")).toBeVisible();

  await button(page, "Bring back").click();
  await answer(page, "Restore");
  team.model.play({ calls: [edit("client/index.tsx", "First title", "Third title")] }, { text: "Done" });
  await button(page, "Retry").click();
  await answer(page, "Undo and retry");
  await expect(previewOf(page).getByText("Third title")).toBeVisible();
});

test("chats are made, listed, addressed and deleted, and a queued message can be edited", async ({ page, team }) => {
  await openNotes(page, team);
  team.model.play({ calls: [writeFile("half.txt", "half")] }, { text: "Working", pause: FOREVER });
  await say(page, "First topic");
  await say(page, "Tpyo");
  await button(page, "Edit").click();
  await expect(composer(page)).toHaveValue("Tpyo");
  await expect(page.getByRole("log")).toContainText("Working");
  await button(page, "Stop").click();
  await expect(page.getByRole("region", { name: "Checks" })).toContainText(/Not finished.*half.txt/s);

  await button(page, "Start a new chat").click();
  await expect(composer(page)).toHaveValue("");
  team.model.play({ text: "Second answer" });
  await say(page, "Second topic");
  await openTab(page, "Logs");
  await page.reload();
  await expect(page.getByRole("log", { name: "Conversation" })).toContainText("Second answer");
  await button(page, "Chats: Second topic").click();
  await button(page, "First topic").click();
  await expect(composer(page)).toHaveValue("Tpyo");
  await page.goBack();
  await button(page, "Chats: Second topic").waitFor();
  await button(page, "Chat actions").click();
  await button(page, "Delete").click();
  await answer(page, "Delete");
  await expect(button(page, "Chats: First topic")).toBeVisible();
});

test("rows are paged, edited and deleted, in Preview and in the live app apart", async ({ page, team }) => {
  const project = await openNotes(page, team);
  await openTab(page, "Data");
  await button(page, "Older rows").click();
  await expect(page.getByText("26 to 30 of 30")).toBeVisible();
  await button(page, "Newer rows").click();
  await button(page, "Edit row 1").click();
  await page.getByLabel("text").fill("Edited");
  await page.getByLabel("stars").fill("4.5");
  await page.getByLabel("done").selectOption("true");
  await answer(page, "Save");
  await expect(page.getByRole("row", { name: /^[\w-]{36} Edited 4.5 Yes/ })).toBeVisible();
  await button(page, "Delete row 2").click();
  await answer(page, "Delete");
  await expect(page.getByText("of 29")).toBeVisible();

  await page.getByRole("radio", { name: "Live app" }).check();
  await expect(page.getByText("Nothing is live here")).toBeVisible();
  await project.run("deploy");
  await button(page, "Delete row 1").click();
  await answer(page, "Delete");
  await expect(page.getByRole("row").nth(1)).toContainText("Note 29");
  await openTab(page, "Preview");
  await expect(previewOf(page).locator("p")).toHaveText(["Edited", "Note 28"]);
});

test("the log shows both sides as they happen, and the terminal keeps its history", { tag: "@slow" }, async ({
  page,
  team,
}) => {
  const project = await openNotes(page, team);
  await openTab(page, "Logs");
  await expect(page.getByText("Nothing logged yet")).toBeVisible();
  const tab = await page.context().newPage();
  await tab.goto(team.product.origin + (await project.detail()).previewUrl);
  await addIn(tab.frameLocator("iframe"));
  const log = page.getByRole("log", { name: "Log", exact: true });
  await expect(log).toContainText(/client\s*error <b>clicked<\/b>/);
  await expect(log).toContainText(/server\s*adding for Guest/);
  await page.getByLabel("Errors only").check();
  await expect(log).not.toContainText("adding");

  await openTab(page, "Terminal");
  const output = page.getByRole("log", { name: "Output" });
  for (const [command, printed] of [
    ["cd client && ls", "index.tsx"],
    ["cat missing", "exit code 1"],
  ]) {
    await page.getByLabel("Command").fill(command);
    await page.keyboard.press("Enter");
    await expect(output).toContainText(printed);
  }
  await page.reload();
  await page.getByLabel("Command").press("ArrowUp");
  await page.keyboard.press("ArrowUp");
  await expect(page.getByLabel("Command")).toHaveValue("cd client && ls");
});

test("a version is compared, tried with either data, bookmarked and restored", async ({ page, team }) => {
  const project = await openNotes(page, team);
  const { id } = await team.product.owner.json("POST", `${project.path}/versions`, {});
  await addIn(previewOf(page));
  await project.run("sed -i 's/First title/Second title/' client/index.tsx && build");
  await openTab(page, "History");
  await page.getByRole("link", { name: new RegExp(`Version ${Number(id) + 1} `) }).click();
  await page.locator("summary", { hasText: "client/index.tsx" }).click();
  await expect(page.getByText("+      <h1>Second title</h1>")).toBeVisible();

  await page.getByRole("link", { name: new RegExp(`Version ${id} `) }).click();
  await button(page, "Bookmark").click();
  await answer(page, "Save", "Good one");
  await page.getByRole("radio", { name: "Try it" }).check();
  const tried = page.frameLocator('iframe[title="This version"]').frameLocator("iframe");
  await expect(tried.locator("body")).toContainText(/First title.*By Guest/s);
  await page.getByLabel("With its own data").check();
  await expect(tried.locator("p")).toHaveText(["Note 30", "Note 29"]);
  expect(await project.read("client/index.tsx")).toContain("Second title");

  await button(page, "Restore…").click();
  await expect(page.getByLabel("Bring back Preview's data")).toBeChecked();
  await answer(page, "Restore");
  await expect(page.getByRole("link", { name: /^Good one/ })).toBeVisible();
  await openTab(page, "Preview");
  await expect(previewOf(page).locator("body")).toContainText(/First title.*Note 30.*Note 29/s);
});

test("a deploy shows its steps, the draft shows as ahead, and a release is rolled back", async ({ page, team }) => {
  const project = await openNotes(page, team);
  await openTab(page, "Publish");
  await button(page, "Deploy now").click();
  const steps = page.getByRole("list", { name: "Steps" }).getByRole("listitem");
  await expect(steps).toHaveText(Array(6).fill(/passed$/));
  await expect(page.getByRole("dialog").getByRole("button", { name: "Deploy to Lakebed" })).toBeVisible();
  await page.keyboard.press("Escape");

  await project.run("sed -i 's/First title/Second title/' client/index.tsx && build");
  await button(page, "Deploy the changes").click();
  await page.getByRole("dialog", { name: "Your app is live" }).getByRole("button", { name: "Close" }).click();
  await button(page, "Roll back to release 1").click();
  await answer(page, "Roll back");
  await button(page, "Change address").click();
  await answer(page, "Change", "my-notes");
  const visit = page.getByRole("link", { name: "Visit" });
  await expect(visit).toHaveAttribute("href", /my-notes/);
  const [live] = await Promise.all([page.context().waitForEvent("page"), visit.click()]);
  await expect(live.getByText("First title")).toBeVisible();

  await button(page, "Take down").click();
  await answer(page, "Take down");
  await expect(page.getByRole("heading", { name: "Not online yet" })).toBeVisible();
});
