// Runs first in an app's frame, and makes an opaque origin behave like a site of the app's own.
import type { ClientBundle, FrameStart } from "../../protocol/frame.ts";
import { Addresses } from "./addresses.ts";
import { installHistory } from "./history.ts";
import { listen, tell } from "./holder.ts";
import { installLinks } from "./links.ts";
import { installPicking } from "./picking.ts";
import { createPlatform } from "./platform.ts";
import { installReports, report } from "./reports.ts";
import { installRequests } from "./requests.ts";
import { installStorage } from "./storage.ts";

function addToHead(tag: "style" | "script", textContent: string, fields = {}): void {
  document.head.append(Object.assign(document.createElement(tag), fields, { textContent }));
}

async function run({ title, css, modules, entry }: ClientBundle, root: HTMLElement, mayPick: boolean): Promise<void> {
  document.title = title;
  addToHead("style", css);
  const urlOf = (name: string, code: string) =>
    `data:text/javascript;charset=utf-8,${encodeURIComponent(`${code}\n//# sourceURL=${encodeURI(name)}`)}`;
  const imports = Object.fromEntries(
    Object.entries(modules).map(([name, code]) => [name, urlOf(name, code.toWellFormed())]),
  );
  addToHead("script", JSON.stringify({ imports }), { type: "importmap" });
  const [mount, preact] = ["lakebed/internal/mount", "preact"];
  if (mayPick) installPicking((await import(preact)).options);
  await (await import(mount)).mountApp(entry, root);
}

function start({ base, path, state, session, bundle, storage, mayPick }: FrameStart): void {
  const addresses = new Addresses(base, bundle?.endpoints ?? [], session.token);
  const platform = createPlatform(addresses, session);
  Object.assign(globalThis, { __LAKEBED_PLATFORM__: platform });
  installHistory(path, state);
  installStorage(storage);
  installRequests(addresses);
  installLinks(addresses);
  installReports();

  const root = document.getElementById("app") ?? document.body;
  if (bundle) return void run(bundle, root, mayPick).catch(report);
  root.style.cssText = "margin:30vh 2rem;text-align:center;font:1rem system-ui,sans-serif;color:#666";
  root.textContent = "The app will appear here once it builds.";
  platform.connect({
    open() {},
    message: (frame) => JSON.parse(frame).op === "refresh" && platform.reload(),
    close: () => setTimeout(platform.reload, 2000),
  });
}

listen((message) => message.type === "start" && start(message));
tell({ type: "hello" });
