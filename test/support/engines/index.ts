// One way to drive the three browser engines, from a test or from a plain Node script.
import type { Profile } from "./controls.ts";
import { launchChromium, launchFirefox } from "./puppeteer.ts";
import { Tab } from "./tab.ts";
import { launchWebKit } from "./webkit.ts";

export type { Tab, View } from "./tab.ts";
export { until } from "./until.ts";

const LAUNCHERS = { Chromium: launchChromium, Firefox: launchFirefox, WebKit: launchWebKit };

export type EngineName = keyof typeof LAUNCHERS;
export type Engine = Awaited<ReturnType<typeof launchEngine>>;

export const ENGINES = Object.keys(LAUNCHERS) as EngineName[];

export async function launchEngine(name: EngineName) {
  const backend = await LAUNCHERS[name]();
  const profiles: Profile[] = [];

  /** Someone with no cookies and no storage. Each `open` is another tab of theirs. */
  async function newVisitor() {
    const profile = await backend.newProfile();
    profiles.push(profile);
    async function open(url: string): Promise<Tab> {
      const tab = new Tab(await profile.newTab());
      await tab.goto(url);
      return tab;
    }
    return { open };
  }

  async function closeVisitors() {
    await Promise.all(profiles.splice(0).map((profile) => profile.close()));
  }

  return { newVisitor, closeVisitors, close: () => closeVisitors().finally(() => backend.close()) };
}
