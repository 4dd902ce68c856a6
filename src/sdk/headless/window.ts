import { host } from "../guest/host.ts";
import { lazyGlobal } from "../guest/lazy-global.ts";
import { createStorage, type Items } from "../web/storage.ts";
import { clockGlobals } from "./clock.ts";
import { pageFormDataClass } from "./forms.ts";
import { matchMedia } from "./guessed-layout.ts";
import { noteEvent, noteMessage } from "./journal.ts";
import { objectUrls } from "./loading.ts";
import { navigationGlobals, visit } from "./navigation.ts";
import { installUnchecked } from "./unchecked.ts";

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

function open(url: unknown, target = ""): void {
  if (["_self", "_top", "_parent"].includes(target)) visit(String(url));
  else noteEvent(`The page opened ${url} in a new tab`);
}

export function installWindow(local: Items, session: Items): void {
  const clipboard = { writeText: async (text: string) => noteEvent(`Copied to the clipboard: ${text}`) };
  const navigator = {
    userAgent: "Headless",
    language: "en-US",
    languages: ["en-US"],
    platform: "",
    onLine: true,
    clipboard,
  };
  Object.assign(globalThis, clockGlobals, navigationGlobals, {
    navigator,
    localStorage: createStorage(local, () => {}),
    sessionStorage: createStorage(session, () => {}),
    alert: dialog("alert", () => {}),
    confirm: dialog("confirm", () => true),
    prompt: dialog("prompt", (fallback = "") => fallback),
    open,
    matchMedia,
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
