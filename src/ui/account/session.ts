import { signal } from "@preact/signals";
import type { Me } from "../../protocol/accounts.ts";
import { api, apiEvents, failedWith, messageOf } from "../lib/api.ts";
import { catalog } from "../models/catalog.ts";

type Session =
  | { status: "checking" | "signed-in" }
  | { status: "signed-out"; problem?: string }
  | { status: "unreachable"; problem: string };

export const session = signal<Session>({ status: "checking" });

apiEvents.addEventListener("unauthorized", () => {
  if (session.value.status === "signed-in") session.value = { status: "signed-out" };
});

function admit(): void {
  session.value = { status: "signed-in" };
  catalog.load();
}

export async function signIn(key: string): Promise<void> {
  await api<Me>("POST", "/sign-in", { body: { key } });
  admit();
}

export async function signOut(): Promise<void> {
  await api("POST", "/sign-out");
  session.value = { status: "signed-out" };
}

/** The key leaves the address at once, so that it is not bookmarked or shared. */
function takeKeyFromAddress(): string | null {
  const key = new URLSearchParams(location.hash.slice(1)).get("key");
  if (key !== null) history.replaceState(null, "", location.pathname + location.search);
  return key;
}

/** Signs in with the key in the address, or else finds out whether the cookie still holds. */
export async function startSession(): Promise<void> {
  const key = takeKeyFromAddress();
  try {
    await (key ? signIn(key) : api<Me>("GET", "/me").then(admit));
  } catch (error) {
    session.value = failedWith(error, "unauthorized")
      ? { status: "signed-out", problem: key ? messageOf(error) : undefined }
      : { status: "unreachable", problem: messageOf(error) };
  }
}
