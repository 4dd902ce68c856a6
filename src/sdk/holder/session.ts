import type { SessionReply } from "../../protocol/frame.ts";
import { base, isPreview, tabKey } from "./config.ts";
import { askForName } from "./sign-in-dialog.ts";

const USER_KEY = tabKey("user");

async function request(route: string, body = {}): Promise<SessionReply> {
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

export function load(): Promise<SessionReply> {
  const name = testUser();
  return name === null ? request("session") : request("test-user", { name });
}

export async function signIn(): Promise<SessionReply> {
  if (!isPreview) throw new Error("Sign-in is not set up where this app is hosted");
  const name = await askForName();
  if (name === undefined) return load();
  const session = await request("test-user", { name, upgrade: testUser() === null });
  setTestUser(name);
  return session;
}

export function signOut(): Promise<SessionReply> {
  setTestUser(null);
  return request("sign-out");
}
