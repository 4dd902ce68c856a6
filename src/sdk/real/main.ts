// Runs before anything else in each document of the checks' real browser.
import type { AppPlatform } from "../../protocol/platform.ts";
import { CALLS_GLOBAL, type PageCalls } from "../../protocol/real-page.ts";
import { useLayout } from "../headless/accessibility.ts";
import { setServerTime } from "../headless/clock.ts";
import { stateOf } from "../headless/element-state.ts";
import { guessedLayout } from "../headless/guessed-layout.ts";
import { locate } from "../headless/locate.ts";
import { outline } from "../headless/outline.ts";
import { dropFile, installFiles, offerFile } from "./files.ts";
import { watchForms } from "./forms.ts";
import { installJournal, sendJournal, tell, tellError } from "./journal.ts";
import { askServer, installNetwork, removeOtherTransports } from "./network.ts";
import { installOutside } from "./outside.ts";
import { prepare, prepared } from "./steps.ts";
import { audit, patterns, survey } from "./survey.ts";
import { installTime, paint, pass } from "./time.ts";

let platform: AppPlatform | undefined;

const here = () => platform?.location ?? location;

const hasStarted = () =>
  document.readyState !== "loading" && (!platform || Boolean(document.getElementById("app")?.hasChildNodes() ?? true));

const calls: PageCalls = {
  async settle(ms, movesDate) {
    askServer();
    await pass(ms, movesDate);
    await paint();
    sendJournal();
    return hasStarted();
  },
  setServerTime,
  isHostsPage: () => document.documentElement.hasAttribute("data-config") && !document.querySelector("[role=alert]"),
  place: () => ({ href: here().href, title: document.title }),
  read: (target) => locate(target).map(stateOf),
  outline,
  prepare,
  visit(href, isRoute) {
    if (!platform || !isRoute) return platform ? platform.leave(href) : location.assign(href);
    const { hash } = here();
    history[href === here().href ? "replaceState" : "pushState"](null, "", href);
    dispatchEvent(new PopStateEvent("popstate"));
    if (hash !== here().hash) dispatchEvent(new HashChangeEvent("hashchange"));
  },
  offerFile,
  dropFile: () => dropFile(prepared),
  survey: () => survey(platform?.base ?? `${location.origin}/`),
  audit,
};

function watchPlatform(): void {
  Object.defineProperty(globalThis, "__LAKEBED_PLATFORM__", {
    get: () => platform,
    set(given: AppPlatform) {
      platform = Object.assign(given, { report: tellError, routes: patterns });
      tell({ type: "app" });
    },
  });
}

removeOtherTransports();
// An app's own frames keep the browser's clock, since nothing would move theirs.
if (isSecureContext && (window === top || location.pathname.endsWith("/__lakebed/frame"))) {
  useLayout({
    isHidden: (element) => /^none |(?:hidden|collapse)$/.test(styleOf(element)),
    // A text then reads the same in both pages, also where a flex box makes blocks of its spans.
    isInline: guessedLayout.isInline,
    spacesChildren: (element) => /flex|grid/.test(styleOf(element)),
    noteUnchecked() {},
  });
  installJournal();
  installTime();
  installNetwork();
  installOutside();
  installFiles();
  watchPlatform();
  watchForms();
  Reflect.set(globalThis, CALLS_GLOBAL, calls);
  if (window === top) tell({ type: "document" });
}

function styleOf(element: Element): string {
  const { display, visibility } = getComputedStyle(element);
  return `${display} ${visibility}`;
}
