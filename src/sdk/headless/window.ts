import { host } from "../guest/host.ts";
import { lazyGlobal } from "../guest/lazy-global.ts";
import { createStorage, Items } from "../web/storage.ts";
import { clockGlobals } from "./clock.ts";
import { pageFormDataClass } from "./controls.ts";
import { noteEvent, noteMessage } from "./journal.ts";
import { navigationGlobals } from "./navigation.ts";
import { installUnchecked } from "./unchecked.ts";

export const objectUrls = new Map<string, Blob>();

/** Answers as a person who agrees. */
const dialog =
  (kind: string, answer: (fallback?: string) => unknown) =>
  (message = "", fallback?: string) => {
    noteEvent(`${kind}(${JSON.stringify(String(message))}) was accepted`);
    return answer(fallback);
  };

const writer =
  (level: "info" | "warn" | "error") =>
  (...values: unknown[]) =>
    noteMessage(level, values.map((value) => (typeof value === "string" ? value : host.inspect(value))).join(" "));

export function installWindow(): void {
  const clipboard = { writeText: async (text: string) => noteEvent(`Copied to the clipboard: ${text}`) };
  const navigator = {
    userAgent: "Headless",
    language: "en-US",
    languages: ["en-US"],
    platform: "",
    onLine: true,
    clipboard,
  };
  const listens = { addEventListener() {}, removeEventListener() {}, addListener() {}, removeListener() {} };
  Object.assign(globalThis, clockGlobals, navigationGlobals, {
    navigator,
    localStorage: createStorage(new Items(), () => {}),
    sessionStorage: createStorage(new Items(), () => {}),
    alert: dialog("alert", () => {}),
    confirm: dialog("confirm", () => true),
    prompt: dialog("prompt", (fallback = "") => fallback),
    open: (url: unknown) => noteEvent(`The page opened ${url} in a new tab`),
    matchMedia: (media: string) => ({ media, matches: media.includes("min-width"), ...listens }),
  });
  lazyGlobal("FormData", pageFormDataClass);
  Object.assign(console, {
    log: writer("info"),
    info: writer("info"),
    debug: writer("info"),
    warn: writer("warn"),
    error: writer("error"),
  });
  Object.assign(URL, {
    createObjectURL(blob: Blob) {
      const url = `blob:${objectUrls.size}`;
      objectUrls.set(url, blob);
      return url;
    },
    revokeObjectURL() {},
  });
  installUnchecked(navigator);
}
