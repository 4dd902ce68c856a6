import { type ClientPatch, PATCH_PREFIX, type SessionReply, TOKEN_PARAMETER } from "../../protocol/frame.ts";
import type { AppPlatform } from "../../protocol/platform.ts";
import type { AccountReply, AccountRequest } from "../../protocol/sign-in.ts";
import { showProblem } from "./notice.ts";
import { openSocket } from "./socket.ts";
import type { Unsaved } from "./unsaved.ts";

export type SessionAction = "load" | "signIn" | "signOut";

/** What differs between an app in a frame and an app in a page of its own. */
export interface Surroundings
  extends Pick<AppPlatform, "base" | "leave" | "report" | "reload" | "location" | "resultOf" | "isPreview"> {
  session: SessionReply;
  /** Where the socket is, when that is not under `base`. */
  socketBase?: string;
  unsaved: Unsaved;
  changeSession(action: SessionAction, returnTo?: string): Promise<SessionReply>;
  askAccount(request: AccountRequest): Promise<AccountReply<SessionReply>>;
  /** Calls back with a session that another tab has caused. */
  onOtherSession(listener: (session: SessionReply) => void): void;
  onPatch?(patch: ClientPatch): void;
}

async function storageRequest(path: string, init: RequestInit): Promise<Response> {
  const response = await fetch(path, init);
  if (response.ok) return response;
  const reply = await response.json().catch(() => undefined);
  throw new Error(reply?.error?.message ?? `Storage answered ${response.status}`);
}

/** Gives `lakebed/client` its platform in a browser. */
export function installPlatform(surroundings: Surroundings): AppPlatform {
  const { base, socketBase = base, session: initialSession, unsaved, leave, report, reload, location } = surroundings;
  const listeners: ((session: SessionReply) => void)[] = [];
  let current = initialSession;
  let hasConnected = false;

  function adopt(session: SessionReply): void {
    // In a `capsule/*` app the same user may have other roles, or a newer token.
    const mayDiffer = session.auth.userId !== current.auth.userId || session.signIn !== undefined;
    current = session;
    if (mayDiffer) for (const listener of listeners) listener(session);
  }
  surroundings.onOtherSession(adopt);

  async function change(action: SessionAction, returnTo?: string): Promise<SessionReply> {
    current = await surroundings.changeSession(action, returnTo);
    return current;
  }

  async function account(request: AccountRequest): Promise<AccountReply<SessionReply>> {
    const reply = await surroundings.askAccount(request);
    if ("auth" in reply) adopt(reply);
    return reply;
  }

  /** While a page was cut off, its visitor may have signed in or out elsewhere. Nothing is sent as the old user. */
  async function socketUrl(): Promise<URL> {
    if (hasConnected) adopt(await surroundings.changeSession("load"));
    hasConnected = true;
    const url = new URL(`${socketBase.replace(/^http/, "ws")}__lakebed/ws`);
    url.searchParams.set(TOKEN_PARAMETER, current.token ?? "");
    url.searchParams.set("build", initialSession.build ?? "");
    return url;
  }

  function saving<Result>(write: Promise<Result>): Promise<Result> {
    unsaved.noteWrite(write);
    return write;
  }

  const platform: AppPlatform = {
    base,
    initialSession,
    location,
    leave,
    report,
    reload,
    showProblem,
    resultOf: surroundings.resultOf,
    noteWrite: saving,
    noteAction: (action) => unsaved.noteAction(action),
    onSessionChange: (listener) => void listeners.push(listener),
    loadSession: () => change("load"),
    signIn: ({ returnTo }) => change("signIn", returnTo),
    signOut: () => change("signOut"),
    account,
    isPreview: surroundings.isPreview,
    connect: (listener) =>
      openSocket(socketUrl(), {
        open() {
          unsaved.noteConnection(true);
          listener.open();
        },
        message: (frame) =>
          frame.startsWith(PATCH_PREFIX) ? surroundings.onPatch?.(JSON.parse(frame).patch) : listener.message(frame),
        close() {
          unsaved.noteConnection(false);
          listener.close();
        },
      }),
    upload: async (body, options) =>
      (await saving(storageRequest(`/storage?public=${options.public}`, { method: "POST", body }))).json(),
    deleteUpload: async (key) => void (await saving(storageRequest(`/storage/${key}`, { method: "DELETE" }))),
    uploadUrl: (key) => `${base}storage/${key}`,
  };
  Object.assign(globalThis, { __LAKEBED_PLATFORM__: platform });
  return platform;
}
