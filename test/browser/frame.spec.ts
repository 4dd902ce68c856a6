// What an app's author takes for granted in a page of their own, inside a frame.
import { readFileSync } from "node:fs";
import { capsuleFiles } from "../support/capsules.ts";
import { appOf } from "./builder-page.ts";
import { expect, slowIf, test } from "./fixtures.ts";
import { PLACES, shipped, startOtherSite } from "./places.ts";

const SERVER = `name: "Frame",
  endpoints: {
    who: endpoint({ method: "POST", path: "/api/who" }, async (ctx, req) => json({ userId: ctx.auth.userId, got: await req.json(), q: req.query.get("q") })),
    report: endpoint({ method: "GET", path: "/api/report" }, (ctx) =>
      text("for " + ctx.auth.userId, { headers: { "content-disposition": 'attachment; filename="report.txt"' } })),
  }`;

const client = (
  elsewhere: string,
) => `import { Link, navigate, Route, Routes, useAuth, useLocation, useParams } from "lakebed/client";
import { createPortal } from "preact/compat";
import { useState } from "preact/hooks";
import dot from "../assets/dot.svg";

const loads = Number(sessionStorage.getItem("loads")) + 1;
sessionStorage.setItem("loads", String(loads));

function save(blob: Blob, download: string) {
  Object.assign(document.createElement("a"), { href: URL.createObjectURL(blob), download }).click();
}

const ACTIONS: Record<string, () => unknown> = {
  Remember: () => localStorage.setItem("note", "café ☕"),
  Recall: () => [localStorage.note, localStorage.length],
  Forget: () => localStorage.clear(),
  Reload: () => location.reload(),
  Assign: () => location.assign("/items/assigned"),
  Back: () => history.back(),
  Leave: () => navigate("${elsewhere}"),
  Fetch: async () => (await fetch("/api/who?q=1", { method: "POST", body: '"hi"' })).json(),
  Confirm: () => confirm("Sure?"),
  Save: () => save(new Blob(["a,b"]), "données.csv"),
  Copy: () => navigator.clipboard.writeText("copied text").then(() => "copied"),
};

const Item = () => <h2>Item {useParams().name}</h2>;

export function App() {
  const [result, setResult] = useState("");
  useLocation();
  return (
    <main>
      <p data-testid="path">{location.pathname + location.search + location.hash}</p>
      <p data-testid="loads">{loads}</p>
      <p data-testid="user">{useAuth().userId}</p>
      <output>{result}</output>
      {Object.entries(ACTIONS).map(([name, run]) => (
        <button class="block" onClick={async () => setResult(JSON.stringify(await run()) ?? name)}>{name}</button>
      ))}
      <nav class="flex flex-wrap gap-2">
        <Link to="/items/caf%C3%A9?x=1">Router link</Link>
        <a href="/items/plain">Plain link</a>
        <a href="#end">Hash link</a>
        <a href="/items/tab" target="_blank">Own tab</a>
        <a href="${elsewhere}" target="_blank">Other tab</a>
        <a href="mailto:someone@example.test?subject=Hi">Mail</a>
        <a href="/api/report">Report</a>
      </nav>
      <img alt="Dot" src={dot} />
      <Routes><Route path="/items/:name" element={<Item />} /></Routes>
      {createPortal(<p id="end" class="mt-[200vh]">The end</p>, document.body)}
    </main>
  );
}`;

const DOT = '<svg xmlns="http://www.w3.org/2000/svg" width="7" height="7"><circle r="3"/></svg>';

let elsewhere: Awaited<ReturnType<typeof startOtherSite>>;
let frame: Awaited<ReturnType<typeof shipped>>;
let atOwnHost: typeof frame;
test.beforeAll(async ({ product, framing }) => {
  elsewhere = await startOtherSite();
  const files = capsuleFiles(SERVER, { "client/index.tsx": client(elsewhere.url), "assets/dot.svg": DOT });
  [frame, atOwnHost] = [await shipped(framing, files), await shipped(product, files)];
});
test.afterAll(() => elsewhere.stop());

for (const place of [...PLACES, "Preview at its own host"] as const) {
  async function open(page) {
    const app = await (place === "Preview at its own host" ? atOwnHost.open(page, "Preview") : frame.open(page, place));
    return {
      app,
      path: app.getByTestId("path"),
      loads: app.getByTestId("loads"),
      result: app.locator("output"),
      press: (name: string) => app.getByRole("button", { name, exact: true }).click(),
      follow: (name: string) => app.getByRole("link", { name }).click(),
    };
  }

  test.describe(`in ${place}`, () => {
    const inPreview = slowIf(place !== "a live app");

    test("localStorage lasts, and is the app's alone", async ({ page }) => {
      const { press, result } = await open(page);
      await press("Remember");
      await expect(result).toHaveText("Remember");
      await page.reload();
      await press("Recall");
      await expect(result).toHaveText('["café ☕",1]');
      expect(await page.evaluate(() => localStorage.getItem("note"))).toBeNull();
      await press("Forget");
      await press("Recall");
      await expect(result).toHaveText("[null,0]");
    });

    test("location follows links and Back, and a reload keeps the route", async ({ page }) => {
      const { app, path, loads, press, follow } = await open(page);
      await expect(path).toHaveText("/");
      await follow("Router link");
      await expect(path).toHaveText("/items/caf%C3%A9?x=1");
      await expect(app.getByRole("heading")).toHaveText("Item café");
      await expect(loads).toHaveText("1");

      await press("Reload");
      await expect(loads).toHaveText("2");
      await expect(path).toHaveText("/items/caf%C3%A9?x=1");
      await press("Back");
      await expect(path).toHaveText("/");
      await press("Reload");
      await expect(loads).toHaveText("3");

      await follow("Plain link");
      await expect(app.getByRole("heading")).toHaveText("Item plain");
      await press("Assign");
      await expect(app.getByRole("heading")).toHaveText("Item assigned");
      await follow("Hash link");
      await expect(path).toHaveText("/items/assigned#end");
      await expect(app.getByText("The end")).toBeInViewport();
    });

    test("links open new tabs", inPreview, async ({ page, context }) => {
      const { follow } = await open(page);
      const [own] = await Promise.all([context.waitForEvent("page"), follow("Own tab")]);
      await expect(appOf(own).getByRole("heading")).toHaveText("Item tab");
      await own.close();
      const [other] = await Promise.all([context.waitForEvent("page"), follow("Other tab")]);
      await expect(other.getByRole("heading")).toHaveText("Elsewhere");
      expect(await other.evaluate(() => origin)).toBe(new URL(elsewhere.url).origin);
    });

    test("mailto: goes to the browser, and the app stays", inPreview, async ({ page }) => {
      const { follow, press, result, loads } = await open(page);
      const complaints = [];
      page.on("console", (message) => message.type() === "error" && complaints.push(message.text()));
      const [request] = await Promise.all([
        page.waitForEvent("request", (sent) => /^mailto/.test(sent.url())),
        follow("Mail"),
      ]);
      expect(request.url()).toBe("mailto:someone@example.test?subject=Hi");
      await press("Recall");
      await expect(result).toHaveText("[null,0]");
      await expect(loads).toHaveText("1");
      expect(complaints).toEqual([]);
    });

    test("fetch reaches an endpoint as the visitor, and a picture loads", async ({ page }) => {
      const { app, press, result } = await open(page);
      await press("Fetch");
      const userId = await app.getByTestId("user").textContent();
      expect(userId).toMatch(/^guest:/);
      await expect(result).toHaveText(JSON.stringify({ userId, got: "hi", q: "1" }));
      await expect(app.getByAltText("Dot")).toHaveJSProperty("naturalWidth", 7);
    });

    test("confirm() asks, and gives the answer", inPreview, async ({ page }) => {
      const { press, result } = await open(page);
      for (const answer of [true, false]) {
        page.once("dialog", (dialog) => (answer && dialog.message() === "Sure?" ? dialog.accept() : dialog.dismiss()));
        await press("Confirm");
        await expect(result).toHaveText(String(answer));
      }
    });

    test("a blob and an endpoint's file download", inPreview, async ({ page, context }) => {
      const { app, press, follow } = await open(page);
      const downloads = [];
      const keep = async (file) => downloads.push([file.suggestedFilename(), readFileSync(await file.path(), "utf8")]);
      page.on("download", keep);
      context.on("page", (opened) => opened.on("download", keep));
      await press("Save");
      await expect.poll(() => downloads).toEqual([["données.csv", "a,b"]]);
      await follow("Report");
      await expect
        .poll(() => downloads[1])
        .toEqual(["report.txt", `for ${await app.getByTestId("user").textContent()}`]);
    });

    test("the clipboard takes text", inPreview, async ({ page, context }) => {
      const { press, result } = await open(page);
      await press("Copy");
      await expect(result).toHaveText('"copied"');
      await context.grantPermissions(["clipboard-read"]);
      expect(await page.evaluate(() => navigator.clipboard.readText())).toBe("copied text");
    });
  });
}

test("a failure in the frame's own start is reported in the workbench", async ({ page }) => {
  await page.addInitScript(() => {
    if (origin !== "null") return;
    history.replaceState = () => {
      throw new Error("This browser refuses");
    };
  });
  await frame.open(page, "Preview");
  await expect(page.getByRole("alert")).toContainText("This browser refuses");
});

test("a live app's address bar holds its route, for deep links and the browser's Back", async ({ page }) => {
  await page.goto(`${frame.url}items/deep?x=2`);
  const app = appOf(page);
  await expect(app.getByTestId("path")).toHaveText("/items/deep?x=2");
  await expect(page).toHaveTitle("Frame");
  await app.getByRole("link", { name: "Router link" }).click();
  await expect(page).toHaveURL(`${frame.url}items/caf%C3%A9?x=1`);
  await page.goBack();
  await expect(app.getByRole("heading")).toHaveText("Item deep");
  await app.getByRole("button", { name: "Leave" }).click();
  await expect(page).toHaveURL(elsewhere.url);
});
