// The trusted page: it keeps the visitor's session, address and storage, and frames the app with an opaque origin.
import { type ClientBundle, FRAME_SANDBOX, type SessionReply, type ToFrame } from "../../protocol/frame.ts";
import { errorData } from "../../protocol/guest.ts";
import { log, notify, onCommand, placeIn } from "./builder.ts";
import { base, isEmbedded, isPreview, urlOf } from "./config.ts";
import { leave, openPath } from "./exits.ts";
import { FromFrame } from "./messages.ts";
import * as sessions from "./session.ts";
import { changeStorage, onChangeElsewhere, readStorage } from "./storage.ts";
import { openTrail } from "./trail.ts";

const RETRY_MS = 3000;

let frame: HTMLIFrameElement | undefined;
let loading: Promise<{ session: SessionReply; bundle: ClientBundle | null }>;

const send = (message: ToFrame) => frame?.contentWindow?.postMessage(message, "*");
const announce = () =>
  notify({ type: "state", path: trail.current().path, title: document.title, user: sessions.testUser() });

const trail = openTrail(() => {
  send({ type: "traversed", ...trail.current() });
  announce();
});

async function fetchApp(): typeof loading {
  const session = await sessions.load();
  const bundle =
    session.build === null ? null : await (await fetch(`${base}__lakebed/client/${session.build}.json`)).json();
  return { session, bundle };
}

/** Runs the current build at the current route, in a new frame. */
function show(): void {
  const hadFocus = document.hasFocus();
  const own = Object.assign(document.createElement("iframe"), {
    title: "App",
    sandbox: FRAME_SANDBOX,
    allow: "clipboard-write *; fullscreen *",
    src: `${base}__lakebed/frame`,
    onload: () => hadFocus && own.focus(),
  });
  frame = own;
  // A new frame is not in select mode.
  notify({ type: "picked", element: null });
  document.body.replaceChildren(own);
  loading = fetchApp();
  loading.catch((error: unknown) => {
    if (frame !== own) return;
    const textContent = `The app could not load. ${errorData(error).message}`;
    own.replaceWith(Object.assign(document.createElement("p"), { role: "alert", textContent }));
    setTimeout(() => frame === own && show(), RETRY_MS);
  });
}

/** A whole page load, as after a plain link. */
async function load(path: string): Promise<void> {
  const { bundle } = await loading;
  const isEndpoint = bundle?.endpoints.includes(path.replace(/[?#].*/, ""));
  if (isEndpoint) await open(path, false, null);
  else if (urlOf(path).replace(/#.*/, "") !== urlOf(trail.current().path).replace(/#.*/, ""))
    trail.move({ path, state: null }, false);
  show();
}

async function open(path: string, newTab: boolean, download: string | null): Promise<void> {
  openPath(path, { newTab, download, token: sessions.testUser() === null ? undefined : (await sessions.load()).token });
}

async function changeSession({ id, action, returnTo }: Extract<FromFrame, { type: "session" }>): Promise<void> {
  try {
    const signIn = () => sessions.signIn(returnTo ?? trail.current().path);
    const session = await { load: sessions.load, signIn, signOut: sessions.signOut }[action]();
    if (!session) return;
    send({ type: "session", id, session });
    if (returnTo && session.auth.isSignedIn) {
      trail.move({ path: returnTo, state: null }, false);
      send({ type: "traversed", ...trail.current() });
    }
  } catch (error) {
    send({ type: "session", id, error: errorData(error).message });
  }
}

async function answer(message: FromFrame): Promise<void> {
  switch (message.type) {
    case "hello": {
      const own = frame;
      const [app, storage] = await Promise.all([loading, readStorage()]);
      if (frame !== own) return;
      notify({ type: "running", build: app.session.build });
      send({ type: "start", base, ...trail.current(), ...app, storage, isPreview, mayPick: isEmbedded });
      break;
    }
    case "moved":
      trail.move(message, message.replace);
      break;
    case "title":
      document.title = message.title;
      break;
    case "session":
      await changeSession(message);
      break;
    case "go":
      return message.delta === 0 ? show() : trail.go(message.delta);
    case "load":
      return load(message.path);
    case "open":
      return open(message.path, message.newTab, message.download);
    case "leave":
      return leave(message.url);
    case "store":
      return changeStorage(message.area, message);
    case "log":
      return log(message.level, message.message);
    case "error":
      notify(message);
      return log("error", [placeIn(message.stack), message.message].filter(Boolean).join(": "), true);
    case "swapping":
      return notify({ type: "running", build: message.build });
    case "rebuild":
    case "picked":
      return notify(message);
  }
  announce();
}

addEventListener("message", ({ source, data }) => {
  const message = source && source === frame?.contentWindow ? FromFrame.safeParse(data).data : undefined;
  if (message) void answer(message);
});

onCommand((command) => {
  if (command.type === "pick") return send(command);
  if (command.type === "history") return trail.go(command.delta);
  if (command.type === "navigate") return load(command.path.replace(/^\/?/, "/"));
  if (command.type === "user") sessions.setTestUser(command.name);
  show();
});

onChangeElsewhere((change) => send({ type: "stored", ...change }));
show();
