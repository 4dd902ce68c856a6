// Chromium over its DevTools protocol, and Firefox over WebDriver BiDi. Playwright needs its own build of Firefox.
import puppeteer, { type KeyInput, type LaunchOptions, type Page } from "puppeteer-core";
import { type Backend, type Controls, isXPath, WINDOW } from "./controls.ts";
import { makeHome } from "./home.ts";
import { findProgram } from "./programs.ts";

/** Short, because the caller tries again, and finds the frames afresh when it does. */
const ONE_TRY_MS = 3_000;

/** Chromium looks up Google's hosts even with its background networking off. */
const ONLY_LOOPBACK = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE *.localhost, EXCLUDE 127.*";

/** Puppeteer turns off updates, telemetry and Safe Browsing. These are the rest of Firefox's own requests. */
const QUIET_FIREFOX = {
  "app.normandy.enabled": false,
  "browser.newtab.preload": false,
  "browser.region.network.url": "",
  "browser.region.update.enabled": false,
  "browser.topsites.contile.enabled": false,
  "dom.push.connection.enabled": false,
  "extensions.blocklist.enabled": false,
  "extensions.systemAddon.update.enabled": false,
  "network.captive-portal-service.enabled": false,
  "network.dns.disablePrefetch": true,
  "network.trr.mode": 5,
};

/** Automation lets third parties have their cookies and storage. People's Firefox partitions them. */
const PARTITIONED_FIREFOX = {
  "browser.contentblocking.features.standard": "-tp,tpPrivate,cookieBehavior5,-cm,-fp",
  "network.cookie.cookieBehavior": 5,
};

function controlsOf(page: Page): Controls {
  const native = (selector: string) => (isXPath(selector) ? `xpath/${selector}` : selector);
  async function frameAt(frames: string[]) {
    let frame = page.mainFrame();
    for (const selector of frames) {
      const inner = await (await frame.$(native(selector)))?.contentFrame();
      if (!inner) throw new Error(`There is no frame at ${selector}`);
      frame = inner;
    }
    return frame;
  }
  async function click(frames: string[], selector: string) {
    await page.bringToFront();
    await (await frameAt(frames)).locator(native(selector)).setTimeout(ONE_TRY_MS).click();
  }
  async function chord(keys: KeyInput[]) {
    for (const key of keys) await page.keyboard.down(key);
    for (const key of keys.toReversed()) await page.keyboard.up(key);
  }
  return {
    goto: (url) => page.goto(url, { waitUntil: "domcontentloaded" }),
    back: () => page.evaluate("history.back()"),
    reload: () => page.reload({ waitUntil: "domcontentloaded" }),
    url: async () => String(await page.evaluate("location.href")),
    evaluate: async (frames, expression) => (await frameAt(frames)).evaluate(expression),
    click,
    type: (_frames, text) => page.keyboard.type(text),
    press: (_frames, keys) => chord(keys as KeyInput[]),
    screenshot: () => page.screenshot(),
  };
}

async function launch(options: LaunchOptions): Promise<Backend> {
  const home = makeHome();
  const env = { ...home.env, ...options.env };
  const browser = await puppeteer.launch({ ...options, env, userDataDir: home.env.HOME, defaultViewport: WINDOW });
  return {
    async newProfile() {
      const context = await browser.createBrowserContext();
      return { newTab: async () => controlsOf(await context.newPage()), close: () => context.close() };
    },
    close: () => browser.close().finally(home.remove),
  };
}

export function launchChromium() {
  // Chromium refuses to start as root with its sandbox on.
  const asRoot = process.getuid?.() === 0 ? ["--no-sandbox"] : [];
  const args = ["--disable-quic", "--disable-gpu", "--disable-component-update", ONLY_LOOPBACK, ...asRoot];
  return launch({ browser: "chrome", executablePath: findProgram("Chromium"), args });
}

export const launchFirefox = () =>
  launch({
    browser: "firefox",
    executablePath: findProgram("Firefox"),
    extraPrefsFirefox: { ...QUIET_FIREFOX, ...PARTITIONED_FIREFOX },
    // Without this, a release build ignores the preference that turns off Remote Settings.
    env: { MOZ_REMOTE_SETTINGS_DEVTOOLS: "1" },
  });
