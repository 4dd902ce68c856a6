// What of the web an app has, at a host of its own and in a frame.
import { execFileSync } from "node:child_process";
import { capsuleFiles } from "../support/capsules.ts";
import { appOf } from "./builder-page.ts";
import { expect, MODES, slowIf, test } from "./fixtures.ts";
import { shipped } from "./places.ts";
import { press } from "./visitor-app.ts";

const SERVER = `name: "Features",
  endpoints: {
    worker: endpoint({ method: "GET", path: "/sw.js" }, () => text("// A service worker", { headers: { "content-type": "text/javascript" } })),
    set: endpoint({ method: "POST", path: "/api/cookie" }, () => empty({ headers: { "set-cookie": "flavour=oat; Path=/; HttpOnly" } })),
    get: endpoint({ method: "GET", path: "/api/cookie" }, (_ctx, req) => json(req.headers.get("cookie"))),
  }`;

const CLIENT = `import { useState } from "preact/hooks";

const FEATURES: Record<string, () => unknown> = {
  serviceWorker: async () => "serviceWorker" in navigator && (await navigator.serviceWorker.register("/sw.js")).scope === location.origin + "/",
  indexedDB: () => "indexedDB" in window && new Promise((done, fail) => Object.assign(indexedDB.open("own"), { onsuccess: () => done(true), onerror: fail })),
  caches: async () => "caches" in window && Boolean(await caches.open("own")),
  locks: () => "locks" in navigator && navigator.locks.request("own", () => true),
  camera: async () => "mediaDevices" in navigator && (await navigator.mediaDevices.getUserMedia({ video: true })).active,
  notifications: async () => "Notification" in window && (await Notification.requestPermission()) === "granted",
  geolocation: () => new Promise((done, fail) => navigator.geolocation.getCurrentPosition(({ coords }) => done(coords.latitude), fail)),
  clipboard: () => navigator.clipboard.writeText("kept").then(() => navigator.clipboard.readText()),
  permission: () => typeof Notification.permission,
  async cookies() {
    document.cookie = "size=large";
    await fetch("/api/cookie", { method: "POST" });
    return [document.cookie, await (await fetch("/api/cookie")).json()];
  },
};

const channel = new BroadcastChannel("tabs");

export function App() {
  const [found, setFound] = useState("");
  channel.onmessage = ({ data }) => setFound(data);
  async function tryAll() {
    const results: Record<string, unknown> = {};
    for (const [name, use] of Object.entries(FEATURES)) results[name] = await Promise.resolve().then(use).catch(String);
    setFound(JSON.stringify(results));
  }
  return <main>
    <button onClick={tryAll}>Try</button><button onClick={() => location.reload()}>Reload</button>
    <button onClick={() => channel.postMessage("From the other tab")}>Broadcast</button>
    <output>{found}</output>
    <h1>At {location.pathname}</h1>
    {Array.from({ length: 200 }, (_, line) => <p>Line {line + 1}</p>)}
  </main>;
}`;

const LAN_NAME = "builder.lan.test";

test.use({
  permissions: ["camera", "notifications", "geolocation", "clipboard-read", "clipboard-write"],
  geolocation: { latitude: 38.7, longitude: -9.1 },
  launchOptions: [
    ({ launchOptions }, use) => {
      const args = ["--use-fake-device-for-media-stream", `--host-resolver-rules=MAP ${LAN_NAME} 127.0.0.1`];
      return use({ ...launchOptions, args: [...launchOptions.args, ...args] });
    },
    { scope: "worker" },
  ],
});

const GRANTED = { geolocation: 38.7, clipboard: "kept", permission: "string" };
const ALL = { serviceWorker: true, indexedDB: true, caches: true, locks: true, camera: true, notifications: true };
const NONE = Object.fromEntries(Object.keys(ALL).map((name) => [name, false]));
const EXPECTED = {
  origin: { ...ALL, ...GRANTED, cookies: ["size=large", "size=large; flavour=oat"] },
  frame: { ...NONE, ...GRANTED, cookies: ["", null] },
};

/** No browser lets a frame on another site ask to notify. */
const IN_PREVIEW = { notifications: expect.any(Boolean) };

async function tryAll(app) {
  await press(app, "Try");
  await expect(app.locator("output")).toContainText("cookies");
  return JSON.parse(await app.locator("output").textContent());
}

const lives = {};
test.beforeAll(async ({ builders }) => {
  for (const mode of Object.keys(MODES))
    lives[mode] = await shipped(builders[mode], capsuleFiles(SERVER, { "client/index.tsx": CLIENT }));
});

for (const mode of Object.keys(MODES)) {
  for (const place of ["a live app", "Preview"] as const) {
    test(
      `${place} in its ${mode} has what can work there, and the rest tests as absent`,
      slowIf(place === "Preview"),
      async ({ page }) => {
        // This browser denies storage to a frame on another site.
        const blocked = { ...IN_PREVIEW, serviceWorker: false, indexedDB: false, caches: false, locks: false };
        const expected = { ...EXPECTED[mode], ...(place === "Preview" && mode === "origin" && blocked) };
        expect(await tryAll(await lives[mode].open(page, place))).toEqual(expected);
      },
    );
  }

  test(`a BroadcastChannel in its ${mode} reaches the app's other tab`, async ({ page, context }) => {
    const [first, second] = [
      await lives[mode].open(page, "a live app"),
      await lives[mode].open(await context.newPage(), "a live app"),
    ];
    await second.getByRole("heading").waitFor();
    await press(first, "Broadcast");
    await expect(second.locator("output")).toHaveText("From the other tab");
  });

  test(`a long page in its ${mode} prints on many sheets`, { tag: "@slow" }, async ({ page }) => {
    const app = await lives[mode].open(page, "a live app");
    await expect(app.getByText("Line 200")).toBeAttached();
    const printed = async () => String(execFileSync("pdftotext", ["-", "-"], { input: await page.pdf() }));
    await expect.poll(async () => new Set((await printed()).match(/Line \d+/g)).size).toBe(200);
    const sheets = (await printed()).split("\f").slice(0, -1);
    expect(sheets.length).toBeGreaterThan(1);
    expect(sheets.at(-1)).toContain("Line 200");
  });
}

test("Preview at its own host has storage and service workers where the browser partitions them", {
  tag: "@slow",
}, async ({ playwright, launchOptions, permissions, geolocation }) => {
  // This replaces Playwright's own list, which turns off the partitioned storage that people's browsers have.
  const browser = await playwright.chromium.launch({
    ...launchOptions,
    args: [...launchOptions.args, "--disable-features=Translate"],
  });
  try {
    const found = await tryAll(await lives.origin.open(await browser.newPage({ permissions, geolocation }), "Preview"));
    expect(found).toEqual({ ...EXPECTED.origin, ...IN_PREVIEW });
  } finally {
    await browser.close();
  }
});

test("under a LAN name on plain HTTP, an app stays framed and reloads on its route", async ({ page }) => {
  const url = `${lives.origin.url.replace("127.0.0.1", LAN_NAME)}deep`;
  await page.goto(url);
  const heading = appOf(page).getByRole("heading");
  const loadedAt = () => heading.evaluate(() => performance.timeOrigin).catch(() => 0);
  await expect(heading).toHaveText("At /deep");
  const first = await loadedAt();
  await press(appOf(page), "Reload");
  await expect.poll(loadedAt).toBeGreaterThan(first);
  await expect(heading).toHaveText("At /deep");
  await expect(page).toHaveURL(url);
});
