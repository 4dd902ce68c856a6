import { signal } from "@preact/signals";
import type { Me, OAuthFailure } from "../../protocol/accounts.ts";
import { api, apiEvents, failedWith, messageOf } from "../lib/api.ts";
import { navigate, projectPath, route } from "../lib/router.ts";
import { catalog } from "../models/catalog.ts";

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

/** It waits in this tab while its holder signs in. */
export const pendingInvite = (): string | null => sessionStorage.getItem(INVITE_KEY);

apiEvents.addEventListener("unauthorized", () => {
  if (session.value.status === "signed-in") session.value = { status: "signed-out" };
});

async function admit(me: Me): Promise<void> {
  const invite = pendingInvite();
  sessionStorage.removeItem(INVITE_KEY);
  try {
    if (invite) navigate(projectPath((await api<{ id: string }>("POST", "/join", { body: { invite } })).id));
  } catch (error) {
    arrivalProblem.value = messageOf(error).replace(/^invite: /, "");
  }
  session.value = { status: "signed-in", me };
  catalog.load();
}

export async function signIn(key: string): Promise<void> {
  const me = await api<Me>("POST", "/sign-in", { body: { key } });
  arrivalProblem.value = undefined;
  await admit(me);
}

/** Leaves for GitHub, to sign in or else to connect it to the signed-in account. */
export async function goToGitHub(): Promise<void> {
  const { projectId, tab } = route.value;
  const next = projectId ? projectPath(projectId, tab).replace(/\?.*/, "") : location.pathname;
  const path = session.value.status === "signed-in" ? "/me/github" : "/sign-in/github";
  location.assign((await api<{ url: string }>("POST", path, { body: { next } })).url);
}

export async function signOut(): Promise<void> {
  await api("POST", "/sign-out");
  session.value = { status: "signed-out" };
}

/** Signs in with the key in the address, or else finds out whether the cookie still holds. */
export async function startSession(): Promise<void> {
  const { key, invite, github = "" } = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  // These leave the address at once, so that they are not bookmarked or shared.
  if (key || invite || github) history.replaceState(null, "", location.pathname + location.search);
  if (invite) sessionStorage.setItem(INVITE_KEY, invite);
  arrivalProblem.value = Object.entries(GITHUB_FAILURES).find(([reason]) => reason === github)?.[1];
  try {
    await (key ? signIn(key) : api<Me>("GET", "/me").then(admit));
  } catch (error) {
    const isRefused = failedWith(error, "unauthorized");
    if (key || !isRefused) arrivalProblem.value = messageOf(error);
    session.value = { status: isRefused ? "signed-out" : "unreachable" };
  }
}
