import { findCapsuleRoot } from "../../compiler/layout.ts";
import { type ServerUses, usesOf } from "../../compiler/server-uses.ts";
import { usesGoogle } from "../../deploy/builtin.ts";
import type { AppGrants } from "../../protocol/app.ts";
import { GOOGLE_CALLBACK_PATH } from "../../protocol/hosting.ts";
import { hasGoogle } from "../../protocol/settings.ts";
import type { Setup, SetupItem } from "../../protocol/setup.ts";
import { CONNECTION_NAMES, type ConnectionName, titleOfItem } from "../../protocol/setup-names.ts";
import { isAmong } from "../../sandbox/fetch.ts";
import type { Candidate, Loaded } from "../candidate.ts";
import type { Passed } from "../report.ts";
import { connectedServices } from "./connected.ts";

const MAX_ITEMS = 200;
const MAX_PLACES = 5;

const NOTES: Record<ConnectionName, [ready: string, missing: string]> = {
  mail: [
    "The live app sends through this builder's mail server.",
    "The live app's mail waits, unsent, until the builder has a mail server for it (SMTP_URL and MAIL_FROM).",
  ],
  payments: ["The live app's checkouts go to Stripe.", "Nobody can pay in the live app until Stripe is connected."],
  ai: ["A model and its key are set.", "The live app's calls of ctx.ai fail until a model and a key are set."],
};

function item(kind: SetupItem["kind"], isReady: boolean, [ready, missing]: [string, string], rest = {}): SetupItem {
  return { kind, name: kind, state: isReady ? "ready" : "missing", note: isReady ? ready : missing, ...rest };
}

async function signInItems({ project }: Candidate, { capsule, manifest }: Loaded, hasMail: boolean) {
  const items: SetupItem[] = [];
  const byEmail = manifest.auth?.email === true;
  if (byEmail)
    items.push(
      item("accounts", hasMail, [
        "Visitors sign in with a password, or with a code by mail.",
        "Passwords work. With no mail server no code is sent, so nobody can verify an address, and only the owner can reset a password.",
      ]),
    );
  if (byEmail || usesGoogle(capsule, manifest)) {
    const isSet = hasGoogle(project.settings());
    const google = item("google", isSet, [
      "This builder has a Google OAuth client.",
      `${byEmail ? "Visitors sign in by email alone" : 'Only the owner can sign in, with "Open as owner"'}. ` +
        "For Google, set GOOGLE_CLIENT_ID and GOOGLE_CLIENT_SECRET on the builder, " +
        `from a Google OAuth client with the redirect URI ${await project.origin()}${GOOGLE_CALLBACK_PATH}`,
    ]);
    items.push(byEmail && !isSet ? { ...google, state: "optional" } : google);
  }
  return items;
}

function secretItems({ secrets }: ServerUses, { env }: AppGrants): SetupItem[] {
  return [...secrets].map(([name, { at: usedAt, hasDefault }]) => {
    const isSet = Object.hasOwn(env, name);
    if (!isSet && hasDefault)
      return { kind: "secret", name, state: "optional", note: "The app has a value to use in its place.", usedAt };
    return item("secret", isSet, ["It is set.", `ctx.env.${name} is undefined until it is set.`], { name, usedAt });
  });
}

/** The address that a secret holds, if it holds one. */
export function addressIn({ env }: AppGrants, name: string): URL | undefined {
  const url = Object.hasOwn(env, name) ? URL.parse(env[name] ?? "") : null;
  return url && /^https?:$/.test(url.protocol) ? url : undefined;
}

function hostItems({ hosts, addresses }: ServerUses, grants: AppGrants): SetupItem[] {
  const notes: [string, string] = ["It is allowed.", "Each call to it fails until it is allowed."];
  const of = (kind: SetupItem["kind"], name: string, url: URL, usedAt: string) =>
    item(kind, isAmong(url, grants.allowedHosts), notes, { name, usedAt });
  return [
    ...[...hosts].map(([name, { at, origin }]) => of("host", name, new URL(origin), at)),
    // The host is a part of the secret, so it is not named.
    ...[...addresses].flatMap(([name, at]) => {
      const url = addressIn(grants, name);
      return url ? of("secret_host", name, url, at) : [];
    }),
  ];
}

function computedNote(places: Set<string>, what: string): string[] {
  const more = places.size > MAX_PLACES ? ` and ${places.size - MAX_PLACES} more` : "";
  const where = [...places].slice(0, MAX_PLACES).join(", ");
  return places.size > 0 ? [`${what} is computed at ${where}${more}, so this list may lack it.`] : [];
}

/** What the app's server uses, and which of that a person has yet to provide. */
export async function setupOf(candidate: Candidate): Promise<Setup> {
  const { project } = candidate;
  const { dialect, lakebed } = await candidate.profile();
  const loaded = findCapsuleRoot(candidate.source) === undefined ? undefined : (await candidate.load()).loaded;
  const connected = await connectedServices(project);
  // The live app may still spend or charge with it, so there must be a place to disconnect it.
  const unused = (name: ConnectionName) =>
    name !== "mail" && connected[name] ? [item(name, true, ["It is connected, and no use of it was found.", ""])] : [];
  if (!loaded) return { dialect, builds: false, items: CONNECTION_NAMES.flatMap(unused), notes: [] };

  const uses = await usesOf(loaded.capsule.server);
  const grants = await project.grants();
  const isUsed = (name: ConnectionName) =>
    dialect === "capsule" && (uses.services.has(name) || (name === "payments" && "payments" in loaded.manifest));
  const items = [
    ...(lakebed ? [] : await signInItems(candidate, loaded, connected.mail)),
    ...CONNECTION_NAMES.flatMap((name) =>
      isUsed(name) ? item(name, connected[name], NOTES[name], { usedAt: uses.services.get(name) }) : unused(name),
    ),
    ...secretItems(uses, grants),
    // Lakebed has rules of its own for the hosts that an app may call.
    ...(lakebed ? [] : hostItems(uses, grants)),
  ];
  const notes = [
    ...computedNote(uses.computedSecrets, "A secret's name"),
    ...(lakebed ? [] : computedNote(uses.computedHosts, "A host")),
    ...(items.length > MAX_ITEMS ? [`Only the first ${MAX_ITEMS} of ${items.length} are listed.`] : []),
  ];
  return { dialect, builds: true, items: items.slice(0, MAX_ITEMS), notes };
}

/** What is missing fails nothing, since only a person can provide it. */
export async function listSetup(candidate: Candidate): Promise<Passed<Setup>> {
  const data = await setupOf(candidate);
  const lines = data.items.map(
    (each) => `${each.state.padEnd(8)} ${titleOfItem(each)}${each.usedAt ? ` (${each.usedAt})` : ""}. ${each.note}`,
  );
  if (!data.builds) lines.push("The app does not build, so what it uses is not known. Run `build`.");
  return {
    ok: true,
    data,
    text: [...lines, ...data.notes].join("\n") || "The app uses nothing that needs setting up.",
  };
}
