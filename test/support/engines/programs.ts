import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

const PROGRAMS = {
  Chromium: { names: ["chromium", "chromium-browser", "google-chrome"], setting: "CHROMIUM_PATH", debian: "chromium" },
  "Chromium's headless shell": {
    names: ["chromium-headless-shell", "chrome-headless-shell"],
    setting: "HEADLESS_SHELL_PATH",
    debian: "chromium-headless-shell",
  },
  Firefox: { names: ["firefox-esr", "firefox"], setting: "FIREFOX_PATH", debian: "firefox-esr" },
  WebKitWebDriver: { names: ["WebKitWebDriver"], setting: "WEBKIT_DRIVER_PATH", debian: "webkit2gtk-driver" },
  Xvfb: { names: ["Xvfb"], setting: "XVFB_PATH", debian: "xvfb" },
};

export function findProgram(program: keyof typeof PROGRAMS): string {
  const { names, setting, debian } = PROGRAMS[program];
  const onPath = (process.env.PATH ?? "").split(delimiter).flatMap((dir) => names.map((name) => join(dir, name)));
  const found = process.env[setting] ?? onPath.find(existsSync);
  if (found) return found;
  throw new Error(`The browser tests need ${program} (Debian's ${debian}). Put it on the PATH, or set ${setting}.`);
}
