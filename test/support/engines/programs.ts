import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

const PROGRAMS = {
  Chromium: { names: ["chromium", "chromium-browser", "google-chrome"], setting: "CHROMIUM_PATH", debian: "chromium" },
  Firefox: { names: ["firefox-esr", "firefox"], setting: "FIREFOX_PATH", debian: "firefox-esr" },
  WebKitWebDriver: { names: ["WebKitWebDriver"], setting: "WEBKIT_DRIVER_PATH", debian: "webkit2gtk-driver" },
  Xvfb: { names: ["Xvfb"], setting: "XVFB_PATH", debian: "xvfb" },
};

const onPath = (names: string[]) =>
  (process.env.PATH ?? "")
    .split(delimiter)
    .flatMap((dir) => names.map((name) => join(dir, name)))
    .find(existsSync);

export function findProgram(program: keyof typeof PROGRAMS): string {
  const { names, setting, debian } = PROGRAMS[program];
  const found = process.env[setting] ?? onPath(names);
  if (found) return found;
  throw new Error(`The browser tests need ${program} (Debian's ${debian}). Put it on the PATH, or set ${setting}.`);
}

/** Chromium without a window, where that is installed and no other is chosen. It takes a fifth less of the cores. */
export const lightChromium = () =>
  process.env[PROGRAMS.Chromium.setting] ??
  onPath(["chromium-headless-shell", "chrome-headless-shell"]) ??
  findProgram("Chromium");
