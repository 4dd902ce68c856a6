// The trusted page: it keeps the visitor's session, address and storage, and frames the app off this origin.
import type { ClientBundle, SessionReply, ToFrame } from "../../protocol/frame.ts";
import { errorData } from "../../protocol/guest.ts";
import { log, notify, onCommand, withPlace } from "./builder.ts";
import { appId, base, isEmbedded, isPreview, urlOf } from "./config.ts";
import { downloadBuild, downloadPicture } from "./downloads.ts";
import { leave, openPath, post } from "./exits.ts";
import { createFrame, setPrintedSize } from "./frame.ts";
import { FromFrame } from "./messages.ts";
import { bodyWith, dropOtherRoute, hideText } from "./route-text.ts";
import * as sessions from "./session.ts";
import { changeStorage, onChangeElsewhere, readStorage } from "./storage.ts";
import { openTrail } from "./trail.ts";

const RETRY_MS = 3000;

let frame: HTMLIFrameElement | undefined;
let loading: Promise<{ session: SessionReply; bundle: ClientBundle | null }>;
let isSettled = false;
let appRoles: string[] | undefined;

const send = (message: ToFrame) => frame?.contentWindow?.postMessage(message, "*");
const broadcasts = new BroadcastChannel(`app-${appId}-broadcasts`);
function announce(): void {
  const { path } = trail.current();
  dropOtherRoute(path);
  const user = sessions.testUser();
  const roles = { offered: appRoles ?? [], given: sessions.testRoles };
  notify({ type: "state", path, title: document.title, user, roles, account: sessions.signedInAs });
}

const trail = openTrail(() => {
  send({ type: "traversed", ...trail.current() });
  announce();
});

async function fetchApp(): typeof loading {
  const session = await (isSettled ? sessions.load() : sessions.open());
  isSettled = true;
  return { session, bundle: session.build === null ? null : await downloadBuild(session.build) };
}

/** Runs the current build at the current route, in a new frame. */
async function show(): Promise<void> {
  const hadFocus = document.hasFocus();
  notify({ type: "loading", on: true });
  const own = fetchApp();
  loading = own;
  own.catch((error: unknown) => {
    if (loading !== own) return;
    const textContent = `The app could not load. ${errorData(error).message}`;
    frame = undefined;
    document.body.replaceChildren(Object.assign(document.createElement("p"), { role: "alert", textContent }));
    notify({ type: "loading", on: false });
    setTimeout(() => loading === own && show(), RETRY_MS);
  });
  frame = undefined;
  const created = await createFrame();
  if (loading !== own) return;
  frame = Object.assign(created, { onload: () => hadFocus && created.focus() });
  // A new frame is not in select mode.
  notify({ type: "picked", element: null });
  document.body.replaceChildren(...bodyWith(created));
}

/** A whole page load, as after a plain link. */
async function load(path: string, replace = false): Promise<void> {
  const { bundle } = await loading;
  const isEndpoint = bundle?.endpoints.includes(path.replace(/[?#].*/, ""));
  const isSamePage = urlOf(path).replace(/#.*/, "") === urlOf(trail.current().path).replace(/#.*/, "");
  if (isEndpoint) await open(path, false, null);
  else if (!isSamePage) trail.move({ path, state: null }, replace);
  await show();
}

const testUserToken = async () => (sessions.testUser() === null ? undefined : (await sessions.load()).token);

async function open(path: string, newTab: boolean, download: string | null): Promise<void> {
  openPath(path, { newTab, download, token: await testUserToken() });
}

async function changeSession({ id, action, returnTo }: Extract<FromFrame, { type: "session" }>): Promise<void> {
  try {
    const signIn = () => sessions.signIn(returnTo ?? trail.current().path);
    const session = await { load: sessions.load, signIn, signOut: sessions.signOut }[action]();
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
      const [app, storage] = await Promise.all([loading.catch(() => undefined), readStorage()]);
      if (frame !== own || !app) return;
      appRoles = app.bundle?.roles;
      notify({ type: "running", build: app.session.build });
      send({
        type: "start",
        base,
        ...trail.current(),
        ...app,
        storage,
        isPreview,
        mayPick: isEmbedded,
        version: 3,
      });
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
    case "account":
      send({ type: "account", id: message.id, reply: await sessions.account(message.request).catch(() => undefined) });
      break;
    case "go":
      return message.delta === 0 ? show() : trail.go(message.delta);
    case "load":
      return load(message.path, message.replace);
    case "open":
      return open(message.path, message.newTab, message.download);
    case "leave":
      return leave(message.url, message.replace);
    case "post":
      return post(message, await testUserToken());
    case "broadcast":
      return broadcasts.postMessage(message);
    case "picture":
      return send({ ...message, blob: await downloadPicture(message.path) });
    case "size":
      return setPrintedSize(message.width, message.height);
    case "store":
      return changeStorage(message.area, message);
    case "log":
      return log(message.level, withPlace(message));
    case "error":
      notify(message);
      return log("error", withPlace(message), true);
    case "shown":
      hideText();
      return notify({ type: "loading", on: false });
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
  if (command.type === "user" && command.name && command.roles) sessions.setTestRoles(command.name, command.roles);
  if (command.type === "user") sessions.setTestUser(command.name);
  return show();
});

onChangeElsewhere((change) => send({ type: "stored", ...change }));
broadcasts.onmessage = ({ data }) => send(data);
sessions.onOtherSession((session) => send({ type: "session", id: 0, session }));
void show();
