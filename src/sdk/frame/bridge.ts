// Runs first in an app's frame, and makes an opaque origin behave like a site of the app's own.
import type { ClientPatch, FrameStart } from "../../protocol/frame.ts";
import { Addresses } from "./addresses.ts";
import { installHistory } from "./history.ts";
import { listen, tell } from "./holder.ts";
import { installLinks } from "./links.ts";
import { createPlatform } from "./platform.ts";
import { installReports, report } from "./reports.ts";
import { installRequests } from "./requests.ts";
import { RunningApp } from "./running-app.ts";
import { installStorage } from "./storage.ts";

function start({ base, path, state, session, bundle, storage, ...mode }: FrameStart): void {
  const addresses = new Addresses(base, bundle?.endpoints ?? [], session.token);
  const platform = createPlatform(addresses, session, onPatch);
  Object.assign(globalThis, { __LAKEBED_PLATFORM__: platform });
  installHistory(path, state);
  installStorage(storage);
  installRequests(addresses);
  installLinks(addresses);
  installReports();

  const root = document.getElementById("app") ?? document.body;
  const app = bundle && new RunningApp(bundle, root);
  let isSettled = false;
  const settle = () => {
    isSettled = true;
  };
  void app?.start(mode).catch(report).then(settle);
  function onPatch(patch: ClientPatch): void {
    // A build that is still starting may never finish.
    if (!isSettled || patch.from !== session.build) {
      platform.reload();
      return;
    }
    isSettled = false;
    session.build = patch.to;
    tell({ type: "swapping", build: patch.to });
    void app?.swap(patch).then(settle, platform.reload);
  }
  if (app) return;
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
