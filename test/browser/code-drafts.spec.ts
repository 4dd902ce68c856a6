import { button, cutSaves, editorOf } from "./builder-page.ts";
import { anotherTab, clashOf, lines, openFile, statusOf, stored, typeAt } from "./code-page.ts";
import { expect, signInAs, test } from "./team.ts";

async function typeUnsaved(page, line: number, text: string) {
  const mend = await cutSaves(page);
  await typeAt(page, line, text);
  await expect(statusOf(page)).toHaveText("Not saved");
  return mend;
}

const draftKeys = (page) => page.evaluate(() => Object.keys(localStorage).filter((key) => key.includes(":unsaved:")));

for (const locks of [true, false]) {
  test(`each tab keeps its own draft through a reload, a duplicate and its closing, ${locks ? "with" : "without"} Web Locks`, async ({
    page: a,
    context,
    product,
  }) => {
    if (!locks) await context.addInitScript(() => delete Navigator.prototype.locks);
    const project = await openFile(a, product, "a.txt", { "a.txt": lines() });
    const b = await anotherTab(a);
    const mend = await typeUnsaved(b, 1, "B ");
    await typeAt(a, 1, "A ");
    await expect(clashOf(b)).toBeVisible();
    await mend();
    await typeAt(a, 5, "word ");
    await stored(project, "a.txt").toBe(lines({ 1: "A 1", 5: "word 5" }));
    await b.reload();
    await expect(clashOf(b)).toBeVisible();
    await expect(editorOf(b)).toContainText(/A 1.*B 1.*word 5/s);

    // A window that a page opens starts with a copy of its sessionStorage, as a duplicated tab does.
    const [copy] = await Promise.all([context.waitForEvent("page"), b.evaluate(() => void open(location.href))]);
    await expect(statusOf(copy)).toHaveText("Saved");
    await expect(editorOf(copy)).not.toContainText("B 1");
    await copy.close();

    await b.close();
    const later = await anotherTab(a);
    await button(later, "Save mine").click();
    await stored(project, "a.txt").toBe(lines({ 1: "B 1", 5: "word 5" }));
    await expect.poll(() => draftKeys(later)).toEqual([]);
  });
}

test("the drafts of two closed tabs are both taken up", async ({ page: a, product }) => {
  const project = await openFile(a, product, "a.txt", { "a.txt": lines() });
  const [b, url] = [await anotherTab(a), a.url()];
  await typeUnsaved(a, 1, "A ");
  await typeUnsaved(b, 2, "B ");
  await Promise.all([a.close(), b.close()]);
  await anotherTab(a, url);
  await stored(project, "a.txt").toBe(lines({ 1: "A 1", 2: "B 2" }));
});

test("a save whose reply is lost does not clash with the typing after it", async ({ page, product }) => {
  const project = await openFile(page, product, "a.txt", { "a.txt": lines() });
  await page.route("**/files/**", async (route) => {
    if (route.request().method() === "PUT") await route.fetch();
    await route.abort();
  });
  await typeAt(page, 1, "one ");
  await expect(statusOf(page)).toHaveText("Not saved");
  await stored(project, "a.txt").toBe(lines({ 1: "one 1" }));
  await page.keyboard.insertText("two ");
  await page.unroute("**/files/**");
  await page.reload();
  await stored(project, "a.txt").toBe(lines({ 1: "one two 1" }));
});

test("what is typed while the builder is down is saved when it is back", async ({ page, team: { product } }) => {
  const project = await openFile(page, product, "a.txt", { "a.txt": lines() });
  await product.crashAndRestart({}, async () => {
    await typeAt(page, 1, "mine ");
    await expect(statusOf(page)).toHaveText("Not saved");
  });
  await stored(project, "a.txt").toBe(lines({ 1: "mine 1" }));
  await expect(statusOf(page)).toHaveText("Saved");
});

test("drafts that release 0.1.0 stored are saved, or shown as a clash", async ({ page, product }) => {
  const project = await openFile(page, product, "b.txt", { "dir/a.txt": "a\r\n", "b.txt": "b\r\n" });
  for (const path of ["dir/a.txt", "b.txt"]) {
    const etag = (await product.owner.request(`${project.path}/files/${path}`)).headers.get("etag");
    const draft = { kind: "text", etag, text: "typed\n", style: { bom: "", lineEnd: "\r\n" } };
    const entry = [`capsule-builder:unsaved:${project.id}:${path}`, JSON.stringify(draft)];
    await page.evaluate(([key, value]) => localStorage.setItem(key, value), entry);
  }
  await project.write({ "b.txt": "theirs\n" });
  for (const _ of ["upgraded", "read again"]) {
    await page.reload();
    await expect(clashOf(page)).toBeVisible();
    await expect(editorOf(page)).toContainText(/theirs.*typed/s);
  }
  await stored(project, "dir/a.txt").toBe("typed\r\n");
  expect(await project.read("b.txt")).toBe("theirs\n");
});

test("edits for which the browser has no room say so", async ({ page, product }) => {
  await openFile(page, product, "a.txt", { "a.txt": lines() });
  await page.evaluate(() => {
    for (let size = 2 ** 23; size >= 1; size /= 2) {
      try {
        localStorage.setItem(String(size), "x".repeat(size));
      } catch {}
    }
  });
  const mend = await typeUnsaved(page, 1, "mine ");
  await expect(page.getByText("no room to keep your edits")).toBeVisible();
  await mend();
  await button(page, "Try again").click();
  await expect(statusOf(page)).toHaveText("Saved");
});

test("a draft waits through a sign-out for its author, and is not the next user's", async ({ page, team }) => {
  const { product } = team;
  const project = await openFile(page, product, "a.txt", { "a.txt": lines() });
  const url = page.url();
  await typeUnsaved(page, 2, "given up ");
  await button(page, "Set my edits aside").click();
  const setAside = page.getByText("were set aside");
  await expect(setAside).toBeVisible();
  const mend = await typeUnsaved(page, 1, "private ");
  async function signOut() {
    await button(page, "Account and theme").click();
    await button(page, "Sign out").click();
    await button(page, "Sign in with GitHub").waitFor();
  }
  await signOut();
  await mend();

  await page.goto("about:blank");
  await signInAs(page, "bob", (await product.owner.json("POST", `${project.path}/invites`)).url);
  await button(page, "Deploy").waitFor();
  await page.goto(url);
  await typeAt(page, 8, "Bob ");
  await stored(project, "a.txt").toBe(lines({ 8: "Bob 8" }));
  await expect(editorOf(page)).not.toContainText("private");
  await expect(setAside).toBeHidden();
  await signOut();

  await page.goto(product.link.replace("/#", `/projects/${project.id}#`));
  await stored(project, "a.txt").toBe(lines({ 1: "private 1", 8: "Bob 8" }));
  await page.goto(url);
  await expect(setAside).toBeVisible();
  // Other tests count Bob's projects.
  await product.owner.json("DELETE", project.path);
});
