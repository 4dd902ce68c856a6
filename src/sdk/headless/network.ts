// The page's side of the app's server. Nothing arrives by itself: `settle` fetches it.
import { HEADLESS_ORIGIN } from "../../protocol/headless.ts";
import type { AppPlatform, AppSession } from "../../protocol/platform.ts";
import type { AccountReply } from "../../protocol/sign-in.ts";
import { host } from "../guest/host.ts";
import { currentTime, paint, runNextTimer } from "./clock.ts";
import type { Happening } from "./events.ts";
import { tendFocus } from "./focus.ts";
import { guarded, NeedsBrowser, noteError, noteUnchecked } from "./journal.ts";
import { FILES, isLeaving, redirectOf, travel } from "./loading.ts";
import { takeTrip, visit } from "./navigation.ts";

/** While the page's time stands still. */
const MAX_PAINTS = 2000;
const MAX_EXCHANGES = 200;

const pending = new Set<Promise<unknown>>();
const outgoing: string[] = [];
let socket: { id: number; listener: Parameters<AppPlatform["connect"]>[0] } | undefined;
let lastSocketId = 0;
let onSessionChange = (_: AppSession) => {};

/** A step does not end before this has. */
function tracked<T>(work: Promise<T>): Promise<T> {
  const done: Promise<unknown> = work.catch(() => {}).then(() => pending.delete(done));
  pending.add(done);
  return work;
}

function needsBrowser(feature: string): Promise<never> {
  noteUnchecked(feature);
  return Promise.reject(new NeedsBrowser(`Only a browser can check ${feature}`));
}

export function installNetwork(initialSession: AppSession): void {
  const session = (action: string) => () => tracked(host.callHost<AppSession>("session", action));
  const platform: AppPlatform = {
    base: `${HEADLESS_ORIGIN}/`,
    initialSession,
    loadSession: session("load"),
    signIn: session("signIn"),
    signOut: session("signOut"),
    account: (request) =>
      tracked(
        host.callHost<AccountReply<AppSession>>("account", request).then((reply) => {
          if ("auth" in reply) onSessionChange(reply);
          return reply;
        }),
      ),
    onSessionChange(listener) {
      onSessionChange = listener;
    },
    connect(listener) {
      socket = { id: ++lastSocketId, listener };
      outgoing.length = 0;
      queueMicrotask(listener.open);
      return { send: (frame) => outgoing.push(frame), close: listener.close };
    },
    leave: (url) => visit(url),
    report: noteError,
    reload: () => location.reload(),
    upload: () => needsBrowser("uploads"),
    deleteUpload: () => needsBrowser("uploads"),
    uploadUrl: (key) => `${HEADLESS_ORIGIN}/storage/${key}`,
  };
  function fetch(input: unknown, init?: RequestInit, hops = 0): Promise<unknown> {
    const url = new URL(input instanceof Request ? input.url : String(input), location.href);
    if (url.origin !== HEADLESS_ORIGIN) return needsBrowser(`requests to ${url.host}`);
    if (FILES.test(url.pathname)) return needsBrowser("files");
    const through = init?.credentials === "omit" ? "endpointWithoutCookies" : "endpoint";
    const answer = host.fetchThrough(through, input instanceof Request ? input : url, init) as Promise<Response>;
    return tracked(
      answer.then((response) => {
        const next = init?.redirect === "manual" ? undefined : redirectOf(response, url, hops);
        if (!next) return Object.assign(response, { url: url.href, redirected: hops > 0 });
        return fetch(next.url, next.repeats ? init : { ...init, method: "GET", body: undefined }, hops + 1);
      }),
    );
  }
  const subtle = new Proxy(crypto.subtle, {
    get:
      (real, name) =>
      (...args: unknown[]) =>
        tracked(Reflect.get(real, name)(...args)),
  });
  for (const { prototype } of [Request, Response]) {
    const { formData } = prototype;
    prototype.formData = function (this: Body) {
      return tracked(formData.call(this));
    };
  }
  Object.assign(globalThis, {
    __LAKEBED_PLATFORM__: platform,
    fetch: (input: unknown, init?: RequestInit) => fetch(input, init),
    crypto: { ...crypto, subtle },
  });
}

/** Does what a person does. While the host answers, the page runs every promise job that it has. */
export async function perform(happening: Happening): Promise<void> {
  for (const _ of happening) await host.callHost("pause");
}

/** The visitor has changed, as in another page. */
async function followHangUp(closed: typeof socket): Promise<void> {
  onSessionChange(await host.callHost<AppSession>("session", "load"));
  if (socket !== closed) return;
  socket = undefined;
  closed?.listener.close();
}

/** Lets `ms` of the page's time pass, and gives it all that the server has for it. It ends early when the page does. */
export async function settle(ms: number, { movesDate = false } = {}): Promise<void> {
  const until = currentTime() + ms;
  let [exchanges, paints] = [0, 0];
  while (exchanges < MAX_EXCHANGES && paints < MAX_PAINTS) {
    await Promise.all(pending);
    const own = socket;
    const frames = await host.callHost<string[] | null>("exchange", {
      socket: own?.id ?? 0,
      frames: outgoing.splice(0),
    });
    if (isLeaving()) return;
    if (frames === null) {
      await followHangUp(own);
      exchanges++;
      continue;
    }
    const hasMoved = tendFocus();
    const hasPainted = paint();
    for (const frame of own === socket ? frames : []) guarded(() => own?.listener.message(frame));
    const trip = takeTrip();
    if (trip) await travel(trip).catch(noteError);
    if (trip || frames.length + outgoing.length + pending.size > 0) exchanges++;
    else if (hasPainted || hasMoved) paints++;
    else if (runNextTimer(until, movesDate)) [exchanges, paints] = [0, 0];
    else return;
  }
  const what = paints < MAX_PAINTS ? "calling the server" : "rendering";
  noteError(new Error(`The page never comes to rest: it keeps ${what}. Look for an effect that reruns itself`));
}
