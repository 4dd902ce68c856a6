// What the trusted page and an app's own page both do with `__lakebed/auth/*`.

import type { SessionReply } from "../../protocol/frame.ts";
import { HERE_PATH } from "../../protocol/moves.ts";

const REACH_MS = 4000;

/** The server's refusal, whose message is fit to show. */
export class Refusal extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

export const postAuth = (base: string, route: string, init: RequestInit): Promise<Response> =>
  fetch(`${base}__lakebed/auth/${route}`, { method: "POST", ...init }).then(unlessRefused);

export async function unlessRefused(response: Response): Promise<Response> {
  if (response.ok) return response;
  const isJson = response.headers.get("content-type")?.includes("json");
  throw new Refusal(response.status, isJson ? (await response.json()).error.message : await response.text());
}

export const askAuth = async <Reply = SessionReply>(base: string, route: string, body = {}): Promise<Reply> =>
  (await postAuth(base, route, { body: JSON.stringify(body) })).json();

/** Leaves for Google. It never resolves, since the page is gone by then. */
export async function goToGoogle(base: string, returnTo: string): Promise<never> {
  location.assign((await askAuth<{ url: string }>(base, "google", { returnTo })).url);
  return new Promise(() => {});
}

/** Whether this browser finds the app at that address. */
export const canReach = (root: string, appId: string): Promise<boolean> =>
  fetch(root + HERE_PATH, { credentials: "omit", signal: AbortSignal.timeout(REACH_MS) })
    .then(async (response) => (await response.json()).app === appId)
    .catch(() => false);

/**
 * Keeps one browser's tabs on one user. Give every session to the function that this returns: when the user is
 * another, the other tabs are told, and each of those calls its `recheck`.
 */
export function shareSessions(appId: string, recheck: () => Promise<unknown>): (session: SessionReply) => SessionReply {
  const otherTabs = new BroadcastChannel(`lakebed-session-${appId}`);
  let userId: string | null | undefined;
  otherTabs.onmessage = ({ data }) => userId !== undefined && data !== userId && recheck().catch(() => {});
  return (session) => {
    if (session.auth.userId !== userId) otherTabs.postMessage(session.auth.userId);
    userId = session.auth.userId;
    return session;
  };
}
