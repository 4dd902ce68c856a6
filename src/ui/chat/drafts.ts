import { type Signal, signal } from "@preact/signals";
import { findKeys, type PastedKey, replaceKeys } from "../../lib/pasted-keys.ts";
import { storedForUser } from "../lib/stored.ts";

/** What the person has said is no secret, for as long as this page is open. */
export const notSecrets = new Set<string>();

/** The secret that the open chat's form asks for. Its value may have any shape. */
export const wantedSecret = signal<string>();

export const keysIn = (text: string): PastedKey[] =>
  findKeys(text, wantedSecret.peek()).filter(({ value }) => !notSecrets.has(value));

/** An unsent message. A key in it is held by this page alone, and is lost with a reload. */
export const storedDraft = (name: string): Signal<string> =>
  storedForUser(name, "", (text) => replaceKeys(text, keysIn(text), () => "[paste the key again]"));
