import { batch, computed, signal } from "@preact/signals";
import type { Me, OAuthFailure } from "../../protocol/accounts.ts";
import { api, apiEvents, failedWith, messageOf } from "../lib/api.ts";
import { withoutField } from "../lib/refusal.ts";
import { announceMove, navigate, projectPath, route } from "../lib/router.ts";
import { setStorageUser, stored } from "../lib/stored.ts";
import { catalog } from "../models/catalog.ts";
import { forgetKeys, hasKeys } from "../models/keys.ts";

type Session = { status: "checking" | "signed-out" } | { status: "signed-in"; me: Me } | { status: "unreachable" };

const INVITE_KEY = "capsule-builder:invite";

const GITHUB_FAILURES: Record<OAuthFailure, string> = {
  denied: "You cancelled at GitHub.",
  expired: "That visit to GitHub has expired, or began in another browser. Try again.",
  not_allowed: "That GitHub account is not on this builder's list. Ask its owner to add it to ALLOWED_GITHUB_USERS.",
  failed: "GitHub did not complete the sign-in. Try again, or tell this builder's owner.",
};

export const session = signal<Session>({ status: "checking" });

/** What went wrong with the link, or the trip, that led here. */
export const arrivalProblem = signal<string>();

export const myId = (): string | undefined =>
  session.value.status === "signed-in" ? session.value.me.accountId : undefined;

// A question that one user left open, with the work that waits on it, is not put to the next.
computed(myId).subscribe(announceMove);

/** It waits in this tab while the person signs in. */
export const pendingInvite = (): string | null => sessionStorage.getItem(INVITE_KEY);

/** Whose sign-in this browser has, as the last of its tabs to learn of a change saw it. Release 0.1.0 did not note it. */
const browserAccount = stored<string | null>("account", null);

/** Call it whenever the server has said who is signed in. Model keys never pass from one sign-in to the next. */
function noteSignIn(me: Me | undefined): void {
  batch(() => {
    if (!me || (browserAccount.value ?? me.accountId) !== me.accountId) forgetKeys();
    browserAccount.value = me?.accountId ?? null;
    setStorageUser(me?.accountId);
    if (me) session.value = { status: "signed-in", me };
    else if (myId()) session.value = { status: "signed-out" };
  });
}

apiEvents.addEventListener("unauthorized", () => noteSignIn(undefined));

// Tabs share the cookie, so this one follows when another signs in or out.
browserAccount.subscribe((accountId) => {
  if (session.value.status === "checking" || accountId === (myId() ?? null)) return;
  session.value = { status: "checking" };
  startSession();
});

async function admit(me: Me): Promise<void> {
  const invite = pendingInvite();
  sessionStorage.removeItem(INVITE_KEY);
  try {
    if (invite) navigate(projectPath((await api("POST /v1/join", { body: { invite } })).id));
  } catch (error) {
    arrivalProblem.value = withoutField(messageOf(error));
  }
  noteSignIn(me);
  catalog.load();
}

/** `undefined` when the cookie no longer holds. */
const whoIsSignedIn = () =>
  api("GET /v1/me").catch((error) => (failedWith(error, "unauthorized") ? undefined : Promise.reject(error)));

export async function signIn(key: string): Promise<void> {
  // A link signs in at once, so nothing has yet looked whether the sign-in that left these keys has ended.
  const keyOwner = hasKeys() ? await whoIsSignedIn() : undefined;
  const me = await api("POST /v1/sign-in", { body: { key } });
  if (keyOwner && keyOwner.accountId !== me.accountId) forgetKeys();
  arrivalProblem.value = undefined;
  await admit(me);
}

/** Leaves for GitHub, to sign in or else to connect it to the signed-in account. */
export async function goToGitHub(): Promise<void> {
  const { projectId, tab } = route.value;
  const next = projectId ? projectPath(projectId, tab).replace(/\?.*/, "") : location.pathname;
  const start = session.value.status === "signed-in" ? "POST /v1/me/github" : "POST /v1/sign-in/github";
  location.assign((await api(start, { body: { next } })).url);
}

export async function signOut(): Promise<void> {
  // Whoever presses this may walk away, whether or not the builder answers.
  forgetKeys();
  await api("POST /v1/sign-out");
  noteSignIn(undefined);
}

/** Signs in with the key in the address, or else finds out whether the cookie still holds. */
export async function startSession(): Promise<void> {
  const { key, invite, github = "" } = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  // These leave the address at once, so that they are not bookmarked or shared.
  if (key || invite || github) history.replaceState(null, "", location.pathname + location.search);
  if (invite) sessionStorage.setItem(INVITE_KEY, invite);
  arrivalProblem.value = Object.entries(GITHUB_FAILURES).find(([reason]) => reason === github)?.[1];
  try {
    await (key ? signIn(key) : api("GET /v1/me").then(admit));
  } catch (error) {
    const isRefused = failedWith(error, "unauthorized");
    if (key || !isRefused) arrivalProblem.value = messageOf(error);
    session.value = { status: isRefused ? "signed-out" : "unreachable" };
  }
}
