// Runs first in an app's frame, and makes that behave like a page of the app's own.
import type { ClientPatch, FrameStart } from "../../protocol/frame.ts";
import { installPlatform } from "../browser/platform.ts";
import { Unsaved } from "../browser/unsaved.ts";
import { Addresses } from "./addresses.ts";
import { installBroadcasts } from "./broadcasts.ts";
import { hideDeniedStorage, hideLackedFeatures, partitionCookies } from "./features.ts";
import { installForms } from "./forms.ts";
import { isOpaque, listen, tell } from "./holder.ts";
import { installLinks } from "./links.ts";
import { installLocation } from "./location.ts";
import { Navigation } from "./navigation.ts";
import { installPictures } from "./pictures.ts";
import { installPrinting } from "./printing.ts";
import { installReports, report } from "./reports.ts";
import { installRequests } from "./requests.ts";
import { RunningApp } from "./running-app.ts";
import { accountsThroughHolder, sessionsThroughHolder } from "./session.ts";
import { installStorage } from "./storage.ts";

function start({ base, path, state, session, bundle, storage, version, ...mode }: FrameStart): void {
  const addresses = new Addresses(base, path, bundle?.endpoints ?? [], session.token);
  const unsaved = new Unsaved();
  const navigation = new Navigation(addresses, state, unsaved);
  const platform = installPlatform({
    ...sessionsThroughHolder(addresses),
    askAccount: accountsThroughHolder(addresses, version),
    isPreview: mode.isPreview,
    base: addresses.base,
    socketBase: base,
    session,
    unsaved,
    location: installLocation(addresses, navigation),
    leave: (url) => /^javascript:/i.test(url) || navigation.visit(url),
    report,
    // Whoever uses a Preview is waiting for its new build.
    reload: () => (mode.isPreview ? tell({ type: "go", delta: 0 }) : unsaved.reloadWhenSafe(navigation.reload)),
    onPatch,
  });
  installRequests(addresses);
  installLinks(addresses, navigation);
  installForms(addresses, navigation, { staysInFrame: mode.mayPick, holderPosts: version !== undefined });
  installPrinting();
  if (isOpaque) {
    hideLackedFeatures();
    installBroadcasts();
    if (version) installPictures(addresses);
  } else {
    hideDeniedStorage();
    partitionCookies();
  }
  installStorage(storage);

  const root = document.getElementById("app") ?? document.body;
  const app = bundle && new RunningApp(bundle, root, addresses);
  let isSettled = false;
  const settle = () => {
    isSettled = true;
    tell({ type: "shown" });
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
  settle();
  platform.connect({
    open() {},
    message: (frame) => JSON.parse(frame).op === "refresh" && platform.reload(),
    close: () => setTimeout(platform.reload, 2000),
  });
}

installReports();
listen((message) => message.type === "start" && start(message));
tell({ type: "hello" });
