import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";

const COMMANDS = ["google-chrome", "google-chrome-stable", "chromium", "chromium-browser", "microsoft-edge"];
const MAC_APPS = ["Google Chrome", "Chromium", "Microsoft Edge"];
const WINDOWS_PROGRAMS = [
  "Google/Chrome/Application/chrome.exe",
  "Chromium/Application/chrome.exe",
  "Microsoft/Edge/Application/msedge.exe",
];

export const NO_BROWSER =
  "No Chrome, Chromium or Edge was found, so apps are checked on a simulated page alone. Install one, or set BROWSER_CDP_URL.";

const eachIn = (folders: (string | undefined)[], paths: string[]) =>
  paths.flatMap((path) => folders.flatMap((folder) => (folder ? join(folder, path) : [])));

/** The Chrome, Chromium or Edge that is installed on this computer. */
export function findBrowser(): string | undefined {
  const { PATH = "", PROGRAMFILES, LOCALAPPDATA, "PROGRAMFILES(X86)": olderPrograms } = process.env;
  return [
    ...eachIn(PATH.split(delimiter), COMMANDS),
    ...eachIn(
      ["/Applications", join(homedir(), "Applications")],
      MAC_APPS.map((name) => `${name}.app/Contents/MacOS/${name}`),
    ),
    ...eachIn([PROGRAMFILES, olderPrograms, LOCALAPPDATA], WINDOWS_PROGRAMS),
  ].find(existsSync);
}
