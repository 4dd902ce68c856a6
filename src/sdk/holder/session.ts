import type { SessionReply } from "../../protocol/frame.ts";
import { appId, base, isPreview, tabKey } from "./config.ts";
import { askForName } from "./sign-in-dialog.ts";

const USER_KEY = tabKey("user");

const GUEST_KEY = `app:${appId}:guest-v1`;

async function request<Reply = SessionReply>(route: string, body = {}): Promise<Reply> {
  const response = await fetch(`${base}__lakebed/auth/${route}`, { method: "POST", body: JSON.stringify(body) });
  if (response.ok) return response.json();
  const isJson = response.headers.get("content-type")?.includes("json");
  throw new Error(isJson ? (await response.json()).error.message : await response.text());
}

/** A Preview's signed-in test user, or `null` for its guest. */
export const testUser = (): string | null => sessionStorage.getItem(USER_KEY);

export function setTestUser(name: string | null): void {
  if (name === null) sessionStorage.removeItem(USER_KEY);
  else sessionStorage.setItem(USER_KEY, name);
}

/** Keeps a copy of a guest's token, so that they stay the same guest when the app's address changes. */
function remember(session: SessionReply): SessionReply {
  if (session.auth.isGuest && session.token) localStorage.setItem(GUEST_KEY, session.token);
  else localStorage.removeItem(GUEST_KEY);
  return session;
}

export function load(): Promise<SessionReply> {
  const name = testUser();
  return name === null
    ? request("session", { last: localStorage.getItem(GUEST_KEY) }).then(remember)
    : request("test-user", { name });
}

/** A live app's page leaves for Google, and so gives no session. */
export async function signIn(returnTo: string): Promise<SessionReply | undefined> {
  if (!isPreview) return void location.assign((await request<{ url: string }>("google", { returnTo })).url);
  const name = await askForName();
  if (name === undefined) return load();
  const session = await request("test-user", { name, upgrade: testUser() === null });
  setTestUser(name);
  return session;
}

export function signOut(): Promise<SessionReply> {
  setTestUser(null);
  return request("sign-out").then(remember);
}
