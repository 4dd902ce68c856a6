import type { SessionReply } from "../../protocol/frame.ts";
import { MAX_ROLES } from "../../protocol/roles.ts";
import type { AccountReply, AccountRequest } from "../../protocol/sign-in.ts";
import { accountRequests } from "../browser/accounts.ts";
import { askAuth, goToGoogle, shareSessions } from "../browser/auth.ts";
import { settle } from "../browser/moves.ts";
import { appId, base, isPreview, tabKey } from "./config.ts";
import { askForName } from "./sign-in-dialog.ts";
import { readStorage } from "./storage.ts";

const USER_KEY = tabKey("user");

/** It holds a signed-in visitor's token too. */
const TOKEN_KEY = `app:${appId}:guest-v1`;

/** A Preview's signed-in test user, or `null` for its guest. */
export const testUser = (): string | null => sessionStorage.getItem(USER_KEY);

export function setTestUser(name: string | null): void {
  if (name === null) sessionStorage.removeItem(USER_KEY);
  else sessionStorage.setItem(USER_KEY, name);
}

const rolesKey = (name: string) => `app:${appId}:roles-v1:${name}`;

export const setTestRoles = (name: string, roles: string[]): void =>
  localStorage.setItem(rolesKey(name), roles.slice(0, MAX_ROLES.ofUser).join(" "));

/** All that the current test user has, also from Users. */
export let testRoles: string[] = [];

async function asTestUser(fields: { name: string; upgrade?: boolean }): Promise<SessionReply> {
  const roles = localStorage.getItem(rolesKey(fields.name))?.match(/\S+/g) ?? undefined;
  const session = await askAuth(base, "test-user", { ...fields, roles });
  testRoles = session.auth.roles ?? [];
  return session;
}

/** The address of whoever has signed in for real, in the guest's place. */
export let signedInAs: string | undefined;

let otherSessionListener = (_: SessionReply) => {};

export function onOtherSession(listener: typeof otherSessionListener): void {
  otherSessionListener = listener;
}

const shared = shareSessions(appId, async () => otherSessionListener(await load()));

const accounts = accountRequests(base, appId, (session) => {
  setTestUser(null);
  return remember(session);
});

const lastToken = () => localStorage.getItem(TOKEN_KEY);

/** Keeps a copy of the token, so that the visitor stays who they are when the app's name changes. */
function remember(session: SessionReply): SessionReply {
  if (session.token) localStorage.setItem(TOKEN_KEY, session.token);
  signedInAs = session.auth.email;
  return shared(session);
}

export async function load({ onlyAsks = true } = {}): Promise<SessionReply> {
  await accounts.answered();
  const name = testUser();
  return name === null
    ? askAuth(base, "session", { last: lastToken(), onlyAsks }).then(remember)
    : asTestUser({ name });
}

/** As `load`, for a page that is opening. A live app's may go on to another address. */
export function open(): Promise<SessionReply> {
  if (isPreview) return load({ onlyAsks: false });
  // All of an app's names on the builder share one store, so nothing is added to it.
  const place = { base, appId, lastToken: lastToken(), readValues: readStorage, addValues: async () => {} };
  return settle(place).then(remember);
}

export async function signIn(returnTo: string): Promise<SessionReply> {
  if (!isPreview) return goToGoogle(base, returnTo);
  const name = await askForName();
  if (name === undefined) return load();
  const session = await asTestUser({ name, upgrade: testUser() === null });
  setTestUser(name);
  return session;
}

/** The frame gets no more of a new session than `load` would give it. */
export const account = (request: AccountRequest): Promise<AccountReply<SessionReply>> =>
  accounts.ask({ ...request, last: lastToken() });

export function signOut(): Promise<SessionReply> {
  setTestUser(null);
  return askAuth(base, "sign-out", { last: lastToken() }).then(remember);
}
