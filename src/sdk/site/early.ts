// Stands in the head of a rendered page, so that nothing waits for the modules that need not.
import type { Opening } from "../../protocol/moves.ts";
import { type EarlyInput, keepEarlyInput } from "./early-input.ts";

export interface Early {
  input: EarlyInput;
  /** The reply to the first request that `settle` would make. */
  opened: Promise<Response>;
}

const opening: Opening = { stays: false, asked: [] };
const opened = fetch("/__lakebed/auth/session", { method: "POST", body: JSON.stringify({ opening }) });
// The page's own script takes up the failure.
opened.catch(() => {});
const early: Early = { input: keepEarlyInput(), opened };
addEventListener(
  "error",
  ({ target }) => target instanceof HTMLScriptElement && target.id === "app-script" && early.input.giveUp(),
  true,
);
// A browser would fetch each of the SDK's facades only once the module that imports it has arrived.
const { imports } = JSON.parse(document.querySelector("script[type=importmap]")?.textContent ?? "");
for (const href of Object.values<string>(imports).filter((url) => url.startsWith("data:")))
  document.head.append(Object.assign(document.createElement("link"), { rel: "modulepreload", href }));
Object.assign(globalThis, { __LAKEBED_EARLY__: early });
