// The page's side of the app's server. Nothing arrives by itself: `settle` fetches it.
import { HEADLESS_ORIGIN } from "../../protocol/headless.ts";
import type { AppPlatform, AppSession } from "../../protocol/platform.ts";
import { host } from "../guest/host.ts";
import { currentTime, runNextTimer } from "./clock.ts";
import { guarded, NeedsBrowser, noteError, noteEvent, noteUnchecked } from "./journal.ts";
import { visit } from "./navigation.ts";

const MAX_ROUNDS = 2000;
const MAX_EXCHANGES = 200;

const pending = new Set<Promise<unknown>>();
const outgoing: string[] = [];
let socket: { id: number; listener: Parameters<AppPlatform["connect"]>[0] } | undefined;
let lastSocketId = 0;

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
    connect(listener) {
      socket = { id: ++lastSocketId, listener };
      outgoing.length = 0;
      queueMicrotask(listener.open);
      return { send: (frame) => outgoing.push(frame), close: listener.close };
    },
    leave: visit,
    report: noteError,
    reload: () => noteEvent("The page asked to be loaded again"),
    upload: () => needsBrowser("uploads"),
    deleteUpload: () => needsBrowser("uploads"),
    uploadUrl: (key) => `${HEADLESS_ORIGIN}/storage/${key}`,
  };
  function fetch(input: unknown, init?: RequestInit): Promise<unknown> {
    const url = new URL(input instanceof Request ? input.url : String(input), location.href);
    if (url.origin !== HEADLESS_ORIGIN) return needsBrowser(`requests to ${url.host}`);
    const through = init?.credentials === "omit" ? "endpointWithoutCookies" : "endpoint";
    return tracked(host.fetchThrough(through, input instanceof Request ? input : url, init));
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
  Object.assign(globalThis, { __LAKEBED_PLATFORM__: platform, fetch, crypto: { ...crypto, subtle } });
}

/** Lets `ms` of the page's time pass, and gives it all that the server has for it. */
export async function settle(ms: number): Promise<void> {
  const until = currentTime() + ms;
  let exchanges = 0;
  for (let round = 0; round < MAX_ROUNDS + ms / 4 && exchanges < MAX_EXCHANGES; round++) {
    await Promise.all(pending);
    const own = socket;
    // While the host answers, the page runs every promise job that it has.
    const frames = await host.callHost<string[]>("exchange", { socket: own?.id ?? 0, frames: outgoing.splice(0) });
    for (const frame of own === socket ? frames : []) guarded(() => own?.listener.message(frame));
    if (frames.length + outgoing.length + pending.size > 0) exchanges++;
    else if (!runNextTimer(until)) return;
  }
  noteError(
    new Error("The page never comes to rest: it keeps calling the server. Look for an effect that reruns itself"),
  );
}
