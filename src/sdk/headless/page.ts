// What the runtime calls in a guest that holds one page of an app.

import { options } from "preact";
import type { AddressKind } from "../../protocol/addresses.ts";
import {
  type ElementAction,
  HEADLESS_ORIGIN,
  type LocatorStep,
  PATIENCE_MS,
  type PageState,
  type PageStep,
  STEP_MS,
} from "../../protocol/headless.ts";
import type { AppSession } from "../../protocol/platform.ts";
import { host } from "../guest/host.ts";
import { Items } from "../web/storage.ts";
import { useLayout } from "./accessibility.ts";
import { ACTIONS, obstacleTo } from "./actions.ts";
import { installAddress } from "./address.ts";
import { currentDateLead, currentTime, installDate, requestPaint, setServerTime } from "./clock.ts";
import { stateOf } from "./element-state.ts";
import { installForPackages } from "./for-packages.ts";
import { nameControls } from "./forms.ts";
import { guessedLayout } from "./guessed-layout.ts";
import { Refusal, takeJournal } from "./journal.ts";
import { type Arrival, installLoading, isLeaving, isServed, show, takeArrival } from "./loading.ts";
import { locate } from "./locate.ts";
import { changeRoute, currentPath, resume, visit } from "./navigation.ts";
import { installNetwork, perform, settle } from "./network.ts";
import { outline } from "./outline.ts";
import { installWindow } from "./window.ts";

/** What one page hands to the next, which opens in a new guest. */
interface Tab extends Arrival {
  local: [string, string][];
  session: [string, string][];
  dateLead: number;
}

/** With `leaving`, the page has ended, and `step` is what the next one has left to do. */
type Outcome = PageState & { leaving?: { tab: Tab; step?: PageStep } };

let stored: Record<"local" | "session", Items>;
let showsApp = false;

function state(fields: Partial<PageState> = {}, step?: PageStep): Outcome {
  const arrival = takeArrival();
  const tab = arrival && {
    ...arrival,
    local: [...stored.local.values],
    session: [...stored.session.values],
    dateLead: currentDateLead(),
  };
  return { ...fields, path: currentPath(), title: document.title, ...takeJournal(), leaving: tab && { tab, step } };
}

interface Opening {
  entry: string;
  title: string;
  path: string;
  address: AddressKind;
  session: AppSession;
  /** The paths at which an endpoint answers GET. */
  endpoints: string[];
  hasPackages: boolean;
  tab?: Tab;
}

export async function open({
  entry,
  title,
  path,
  address,
  session,
  endpoints,
  hasPackages,
  tab,
}: Opening): Promise<Outcome> {
  const url = new URL(path, HEADLESS_ORIGIN);
  stored = { local: new Items(tab?.local), session: new Items(tab?.session) };
  useLayout(guessedLayout);
  installWindow(stored.local, stored.session);
  installForPackages(hasPackages);
  installDate(tab?.dateLead ?? 0);
  setServerTime(host.askHost("serverTime"));
  installAddress(address);
  installNetwork(session);
  installLoading(endpoints);
  resume(tab?.trail ?? { entries: [{ href: url.href, state: null, load: 0 }], at: 0 });
  options.requestAnimationFrame = requestPaint;
  options.debounceRendering = queueMicrotask;
  if (tab?.answer) {
    show(tab.answer);
  } else if (!tab && isServed(url)) {
    // It stays when the answer is a download, or leads to another site.
    show({ type: "text/plain", text: "This address shows no page" });
    visit(url);
  } else {
    showsApp = true;
    document.title = title;
    const mount = "lakebed/internal/mount";
    // Not awaited, since the app's modules may themselves await the server.
    void (await import(mount)).mountApp(entry, document.getElementById("app"));
  }
  await settle(STEP_MS);
  return state();
}

/** False when the page ended before the element was there. */
async function act(action: ElementAction, target: LocatorStep[] | undefined, value: string): Promise<boolean> {
  const find = () => (target ? locate(target) : [document.activeElement ?? document.body]);
  let found = find();
  for (let waited = 0; waited < PATIENCE_MS && found.every(obstacleTo); waited += 500) {
    await settle(500, { movesDate: true });
    if (isLeaving()) return false;
    found = find();
  }
  const [element] = found;
  if (!element) throw new Refusal("nothing matches");
  if (found.length > 1) throw new Refusal(`${found.length} elements match`);
  const obstacle = obstacleTo(element);
  if (obstacle) throw new Refusal(obstacle);
  for (const form of document.querySelectorAll("form")) nameControls(form);
  await perform(ACTIONS[action](element as HTMLElement, value));
  return true;
}

/** Between the app's routes it keeps the page, as a `Link` does. */
function goto(path: string): void {
  const url = new URL(path, location.href);
  if (showsApp && url.origin === HEADLESS_ORIGIN && !isServed(url)) changeRoute(url);
  else visit(url);
}

export async function step(request: PageStep): Promise<Outcome> {
  const until = currentTime() + (request.do === "wait" ? request.ms : 0);
  setServerTime(host.askHost("serverTime"));
  // First, whatever other users have done since.
  await settle(until - currentTime(), { movesDate: true });
  if (isLeaving()) return state({}, request.do === "wait" ? { do: "wait", ms: until - currentTime() } : request);
  if (request.do === "wait") return state();
  if (request.do === "read") return state({ elements: locate(request.target).map(stateOf) });
  if (request.do === "outline") return state({ outline: outline() });
  try {
    if (request.do === "goto") goto(request.path);
    else if (!(await act(request.do, request.target, request.value ?? ""))) return state({}, request);
    await settle(STEP_MS);
    return state();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return state({ refusal: error.message, outline: outline() });
  }
}
