import { bash, writeFile } from "../support/scripted-model.ts";
import { say } from "./builder-agent.ts";
import { answer, button, editorOf, openTab, previewOf, typeAtTop } from "./builder-page.ts";
import { expect, signInAs, test } from "./team.ts";

async function commit(page, message: string) {
  await openTab(page, "GitHub");
  await page.getByLabel("Commit message").fill(message);
  await button(page, "Commit").click();
  await expect(page.getByText("Everything is committed.")).toBeVisible();
}

async function push(page) {
  await button(page, "Push").click();
  await expect(page.getByText("Pushed. GitHub has your latest commit.")).toBeVisible();
}

async function openFromList(page, search: string, repo: string) {
  await button(page, "Open from GitHub").click();
  await page.getByLabel("Repository", { exact: true }).fill(search);
  await button(page, new RegExp(`^${repo} `)).click();
}

test("a person signs in, saves, opens, edits, pushes, pulls and resolves a conflict", async ({ page, team }) => {
  const { github, product } = team;
  await signInAs(page, "alice", product.origin);

  await test.step("save", async () => {
    await button(page, /^Todos/).click();
    await openTab(page, "GitHub");
    await expect(page.getByLabel("Private")).toBeChecked();
    await button(page, "Save to GitHub").click();
    await expect(page.getByRole("heading", { name: "alice/todos" })).toBeVisible();
    await expect(page.getByText("Saved. GitHub has your latest commit.")).toBeVisible();
  });
  const remote = github.repo("alice/todos");
  const readme = remote.bytes("README.md").toString();

  await test.step("open, edit and push", async () => {
    await page.getByRole("link", { name: "All projects" }).click();
    await openFromList(page, "tod", "alice/todos");
    await expect(previewOf(page).getByLabel("New todo")).toBeVisible();
    await openTab(page, "Code");
    await page.getByRole("link", { name: "README.md" }).click();
    await expect(editorOf(page)).toContainText("# Todos");
    await typeAtTop(page, "First line\n");
    await commit(page, "Add a line");
    await push(page);
    expect(remote.bytes("README.md").toString()).toBe(`First line\n${readme}`);
  });

  await test.step("a rejected push offers a pull, whose conflict is resolved in the editor", async () => {
    remote.commit({ "README.md": `Theirs: First line\n${readme}`, "notes.txt": "From a laptop\n" });
    await page.goBack();
    await typeAtTop(page, "Mine: ");
    await commit(page, "Mine");
    await button(page, "Push").click();
    await button(page, "Pull now").click();
    await page.getByRole("region", { name: "Conflicts" }).getByRole("link", { name: "README.md" }).click();
    await button(page, "Keep both").click();
    await expect(editorOf(page)).not.toContainText("<<<<<<<");
    await commit(page, "Merge");
    await push(page);
    expect(remote.bytes("README.md").toString()).toBe(`Mine: First line\nTheirs: First line\n${readme}`);
    expect(remote.git("log", "-1", "--format=%P").split(" ")).toHaveLength(2);
    remote.fsck();
  });
  expect(github.faults).toEqual([]);
});

test("a conflict is aborted, then left to the agent, on a branch of a repository that is no capsule", {
  tag: "@slow",
}, async ({ page, team }) => {
  const { github, product, model } = team;
  const remote = github.addRepo("alice/notes");
  remote.commit({ "notes.txt": "one\n" });
  await signInAs(page, "alice", product.origin);
  await openFromList(page, "notes", "alice/notes");
  await expect(page.getByRole("heading", { name: "This project is not a capsule" })).toBeVisible();

  await openTab(page, "GitHub");
  await button(page, "Branch: main").click();
  await button(page, "New branch").click();
  await answer(page, "Create", "idea");
  await push(page);
  remote.commit({ "notes.txt": "theirs\n" }, { branch: "idea" });
  await openTab(page, "Code");
  await typeAtTop(page, "mine ");
  await commit(page, "Mine");

  await button(page, "Pull").click();
  await button(page, "Abort the merge").click();
  await answer(page, "Abort");
  await expect(page.getByText("The merge was undone.")).toBeVisible();
  await button(page, "Pull").click();
  model.play({ calls: [writeFile("notes.txt", "both\n"), bash("git add notes.txt")] }, { text: "Resolved." });
  await button(page, "Ask the agent to resolve").click();
  await expect(page.getByRole("region", { name: "Checks" })).toContainText("notes.txt");
  await commit(page, "Merge");
  await push(page);
  expect(remote.bytes("notes.txt", "idea").toString()).toBe("both\n");

  await button(page, "Branch: idea").click();
  await button(page, "main").click();
  await button(page, "Branch: main").click();
  await button(page, "Delete idea").click();
  await answer(page, "Delete");
  await button(page, "Branch: main").click();
  await expect(button(page, "idea On GitHub")).toBeVisible();
});

test("someone who is not on the list is told so", async ({ page, team }) => {
  await signInAs(page, "mallory", team.product.origin);
  await expect(page.getByRole("alert")).toContainText("not on this builder's list");
  expect(page.url()).toBe(`${team.product.origin}/`);
});

test("an invited member signs in, shares the chat and Preview live, and is shut out when removed", async ({
  page,
  browser,
  team,
}) => {
  await signInAs(page, "alice", team.product.origin);
  await button(page, /^Chat/).click();
  await page.getByRole("link", { name: "Share" }).click();
  await button(page, "Invite someone").click();
  const link = await page.getByText(/#invite=/).textContent();

  const bob = await (await browser.newContext()).newPage();
  await signInAs(bob, "Bob", link);
  team.model.play({ calls: [bash("sed -i 's/<h1[^>]*>/&Ours: /' client/index.tsx && build")] }, { text: "Retitled." });
  await say(bob, "Change the title");
  await expect(page.getByRole("log")).toContainText(/Bob.*Change the title.*Retitled/s);
  await openTab(page, "Preview");
  for (const member of [page, bob])
    await expect(
      previewOf(member)
        .getByText(/^Ours:/)
        .first(),
    ).toBeVisible();

  await openTab(page, "Settings");
  await button(page, "Remove Bob").click();
  await answer(page, "Remove");
  await expect(bob.getByText("There is no such project")).toBeVisible();
  await bob.goto(link);
  await expect(bob.getByRole("alert")).toContainText("has expired, or has been used");
  await bob.context().close();
});

test("the owner connects by a token, makes an API key, and revokes another browser", async ({
  page,
  browser,
  team,
}) => {
  const { product, github } = team;
  const other = await (await browser.newContext({ userAgent: "Firefox/140.0 Windows" })).newPage();
  await other.goto(product.link);
  await button(other, /^Blank app/).click();
  await expect(previewOf(other).getByText("Your app will appear here.")).toBeVisible();

  await page.goto(product.link.replace("/#", "/account#"));
  await page.getByLabel("personal access token").fill(github.oauth.issue("carol"));
  await button(page, "Save GitHub token").click();
  await expect(page.getByText("Connected as carol")).toBeVisible();

  await button(page, "New key").click();
  await answer(page, "Create", "Nightly script");
  const headers = { authorization: `Bearer ${await page.getByText(/^owner\.\w{64}$/).textContent()}` };
  expect((await fetch(`${product.origin}/v1/me`, { headers })).status).toBe(200);
  for (const name of ["Nightly script", "Firefox on Windows"]) {
    await button(page, `Revoke ${name}`).click();
    await answer(page, "Revoke");
    await expect(button(page, `Revoke ${name}`)).toBeHidden();
  }
  expect((await fetch(`${product.origin}/v1/me`, { headers })).status).toBe(401);
  await expect(other.getByLabel("Owner key")).toBeVisible();
  await other.context().close();
});

test("a project is renamed, downloaded, imported, duplicated and deleted", async ({ page, team }, info) => {
  await signInAs(page, "Bob", team.product.origin);
  await button(page, /^Todos/).click();
  await openTab(page, "Settings");
  await button(page, "Rename").click();
  await answer(page, "Rename", "Chores");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Chores");
  const [download] = await Promise.all([page.waitForEvent("download"), button(page, "Download as zip").click()]);
  await download.saveAs(info.outputPath("Chores é.zip"));
  await button(page, "Delete").click();
  await answer(page, "Delete for good");

  await page.locator("input[accept='.zip']").setInputFiles(info.outputPath("Chores é.zip"));
  await expect(previewOf(page).getByLabel("New todo")).toBeVisible();
  await page.goBack();
  await button(page, "Actions for Chores é").click();
  await button(page, "Duplicate").click();
  await answer(page, "Duplicate");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Chores é (copy)");
  await page.goBack();
  await expect(page.getByRole("region", { name: "Your projects" }).getByRole("link")).toHaveText([
    "Chores é (copy)",
    "Chores é",
  ]);
});
