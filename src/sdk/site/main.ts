// Starts a live app in a page of its own. The web's own APIs are left as they are.
import type { SessionReply, SiteConfig } from "../../protocol/frame.ts";
import { errorData } from "../../protocol/guest.ts";
import { accountRequests } from "../browser/accounts.ts";
import { askAuth, goToGoogle, shareSessions } from "../browser/auth.ts";
import { settle } from "../browser/moves.ts";
import { installPlatform, type SessionAction } from "../browser/platform.ts";
import { Unsaved } from "../browser/unsaved.ts";
import type { Early } from "./early.ts";
import { prepareHydration, readHandover } from "./hydrate.ts";
import { followMovedUploads } from "./moved-uploads.ts";
import { addValues, readValues } from "./values.ts";

const [MOUNT, PREACT] = ["lakebed/internal/mount", "preact"];
const RETRY_MS = 3000;
/** For the parts of a page that wait for their visitor's own queries, or for a lazy module. */
const SERVED_RESULTS_MS = 1000;

const { appId, entry, build, name }: SiteConfig = JSON.parse(document.documentElement.dataset.config ?? "");
const base = `${location.origin}/`;
const root = document.getElementById("app") ?? document.body;
/** Set where the server has rendered the page. */
const early: Early | undefined = Reflect.get(window, "__LAKEBED_EARLY__");

let onOtherSession = (_: SessionReply) => {};
const shared = shareSessions(appId, async () => onOtherSession(await changeSession("load")));
const accounts = accountRequests(base, appId, shared);

async function changeSession(action: SessionAction, returnTo = location.href): Promise<SessionReply> {
  if (action === "load") {
    await accounts.answered();
    return askAuth(base, "session", { onlyAsks: true }).then(shared);
  }
  if (action === "signOut") return askAuth(base, "sign-out").then(shared);
  const wanted = URL.parse(returnTo, location.href)?.href;
  return goToGoogle(base, wanted?.startsWith(base) ? wanted.slice(base.length - 1) : "/");
}

async function start(): Promise<void> {
  const sdk = Promise.all([import(MOUNT), import(PREACT)]);
  const handover = readHandover();
  const results = new Map(handover.results);
  const hydrate = early && prepareHydration(root, name, handover, early.input);
  const session = shared(await settle({ base, appId, opened: early?.opened, readValues, addValues }));
  const unsaved = new Unsaved();
  installPlatform({
    base,
    // The build that this page has loaded, which the server may have left behind since.
    session: { ...session, build },
    unsaved,
    changeSession,
    askAccount: accounts.ask,
    resultOf: (key) => results.get(key),
    onOtherSession(listener) {
      onOtherSession = listener;
    },
    leave: (url) => /^javascript:/i.test(url) || location.assign(url),
    report: (error) => console.error(error),
    reload: () => unsaved.reloadWhenSafe(() => location.reload()),
  });
  followMovedUploads(base);
  const [{ loadApp, showApp }, { options }] = await sdk;
  const App = await loadApp(entry);
  const show = () => showApp(App, root);
  await (hydrate ? hydrate(show, options) : show());
  // A query that is first asked for later needs a result of its own time.
  setTimeout(() => results.clear(), SERVED_RESULTS_MS);
}

start().catch((error: unknown) => {
  const textContent = `The app could not load. ${errorData(error).message}`;
  const message = Object.assign(document.createElement("p"), { role: "alert", textContent });
  message.style.cssText = `margin:${early ? "1rem" : "30vh"} 2rem;text-align:center;font:1rem system-ui,sans-serif`;
  // What the server has rendered can still be read.
  root.prepend(message);
  early?.input.giveUp();
  // A page that reloaded while the server was away would become the browser's error page.
  setInterval(
    () =>
      fetch(base).then(
        ({ ok }) => ok && location.reload(),
        () => {},
      ),
    RETRY_MS,
  );
});
