// What the runtime calls in a guest that holds one page of an app.

import { options } from "preact";
import type { AddressKind } from "../../protocol/addresses.ts";
import type { ElementAction, ElementState, LocatorStep, PageState, PageStep } from "../../protocol/headless.ts";
import type { AppSession } from "../../protocol/platform.ts";
import { isChecked, isDisabled, textOf, useLayout } from "./accessibility.ts";
import { ACTIONS, Refusal } from "./actions.ts";
import { installAddress } from "./address.ts";
import { guessedLayout } from "./guessed-layout.ts";
import { takeJournal } from "./journal.ts";
import { locate } from "./locate.ts";
import { currentPath, visit } from "./navigation.ts";
import { installNetwork, settle } from "./network.ts";
import { outline } from "./outline.ts";
import { installWindow } from "./window.ts";

/** The page's own time that each step takes, and for how long an element may take to appear. */
const STEP_MS = 50;
const PATIENCE_MS = 3000;

const state = (fields: Partial<PageState> = {}): PageState => ({
  ...fields,
  path: currentPath(),
  title: document.title,
  ...takeJournal(),
});

interface Opening {
  entry: string;
  title: string;
  path: string;
  address: AddressKind;
  session: AppSession;
}

export async function open({ entry, title, path, address, session }: Opening) {
  useLayout(guessedLayout);
  installWindow();
  installAddress(address);
  installNetwork(session);
  // Effects wait for a paint, and there is none.
  options.requestAnimationFrame = queueMicrotask;
  options.debounceRendering = queueMicrotask;
  document.title = title;
  history.replaceState(null, "", path);
  const mount = "lakebed/internal/mount";
  // Not awaited, since the app's modules may themselves await the server.
  void (await import(mount)).mountApp(entry, document.getElementById("app"));
  await settle(STEP_MS);
  return state();
}

const stateOf = (element: Element): ElementState => ({
  text: textOf(element),
  value: String(Reflect.get(element, "value") ?? ""),
  checked: isChecked(element),
  disabled: isDisabled(element),
  attributes: Object.fromEntries(element.getAttributeNames().map((name) => [name, element.getAttribute(name) ?? ""])),
});

async function act(action: ElementAction, target: LocatorStep[] | undefined, value: string): Promise<void> {
  const find = () => (target ? locate(target) : [document.activeElement ?? document.body]);
  let found = find();
  for (let waited = 0; waited < PATIENCE_MS && found.every(isDisabled); waited += 500) {
    await settle(500);
    found = find();
  }
  const [element] = found;
  if (!element) throw new Refusal("nothing matches");
  if (found.length > 1) throw new Refusal(`${found.length} elements match`);
  if (isDisabled(element)) throw new Refusal("it is disabled");
  ACTIONS[action](element as HTMLElement, value);
  await settle(STEP_MS);
}

export async function step(request: PageStep): Promise<PageState> {
  // First, whatever other users have done since.
  await settle(request.do === "wait" ? request.ms : 0);
  if (request.do === "read") return state({ elements: locate(request.target).map(stateOf) });
  if (request.do === "outline") return state({ outline: outline() });
  try {
    if (request.do === "goto") {
      visit(request.path);
      await settle(STEP_MS);
    } else if (request.do !== "wait") {
      await act(request.do, request.target, request.value ?? "");
    }
    return state();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return state({ refusal: error.message, outline: outline() });
  }
}
