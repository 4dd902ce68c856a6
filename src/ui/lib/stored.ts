import { batch, type Signal, signal } from "@preact/signals";

const PREFIX = "capsule-builder:";

/** What release 0.1.0 kept for the whole browser, and `storedForUser` keeps for each account. */
const ONCE_SHARED = /^(?:draft(?::[^:]+){1,2}|commands:[^:]+|model|custom-model|test-users)$/;

/** The `1` is this layout's version. */
const userKey = (accountId: string, name: string) => `${PREFIX}user:1:${accountId}:${name}`;

interface Entry {
  value: Signal<unknown>;
  /** Its place in localStorage, if it has one now. */
  key(): string | undefined;
  reload(): void;
}

const known = new Map<string, Entry>();
let user: string | undefined;

function reload(isWanted: (entry: Entry) => boolean): void {
  batch(() => {
    for (const entry of known.values()) if (isWanted(entry)) entry.reload();
  });
}

addEventListener("storage", ({ key }) => reload((entry) => key === null || key === entry.key()));
// A page that comes back from the browser's cache has heard nothing meanwhile.
addEventListener("pageshow", ({ persisted }) => reload(() => persisted));

function kept<Value>(id: string, key: Entry["key"], initial: Value, toStore = (value: Value) => value): Signal<Value> {
  const existing = known.get(id);
  if (existing) return existing.value as Signal<Value>;

  function read(): Value {
    try {
      const place = key();
      return JSON.parse((place && localStorage.getItem(place)) ?? "null") ?? initial;
    } catch {
      return initial;
    }
  }

  let inStorage = read();
  const value = signal(inStorage);
  value.subscribe((current) => {
    const place = key();
    // Writing back what was just read could undo another tab's next change.
    if (current === inStorage || !place) return;
    inStorage = current;
    try {
      if (current === initial) localStorage.removeItem(place);
      else localStorage.setItem(place, JSON.stringify(toStore(current)));
    } catch {
      // Storage is full or turned off.
    }
  });
  known.set(id, {
    value,
    key,
    reload() {
      inStorage = read();
      value.value = inStorage;
    },
  });
  return value;
}

/** A signal that is kept in localStorage and follows other tabs. Where storage is refused, it lasts for this page. */
export const stored = <Value>(name: string, initial: Value): Signal<Value> => kept(name, () => PREFIX + name, initial);

/** As `stored`, for what is one person's. It waits for them while someone else uses the browser. */
export const storedForUser = <Value>(name: string, initial: Value, toStore?: (value: Value) => Value): Signal<Value> =>
  kept(`user:${name}`, () => user && userKey(user, name), initial, toStore);

export function storedNames(start: string): string[] {
  try {
    return Object.keys(localStorage).flatMap((key) => (key.startsWith(PREFIX + start) ? key.slice(PREFIX.length) : []));
  } catch {
    return [];
  }
}

/** Erases what any account keeps in this browser about a project that has been deleted. */
export function forgetStored(id: string): void {
  for (const name of storedNames("")) if (name.split(":").includes(id)) localStorage.removeItem(PREFIX + name);
  reload((entry) => entry.key()?.split(":").includes(id) ?? false);
}

function adoptOnceShared(accountId: string): void {
  for (const name of storedNames("").filter((name) => ONCE_SHARED.test(name))) {
    const text = localStorage.getItem(PREFIX + name);
    if (text === null || localStorage.getItem(userKey(accountId, name)) !== null) continue;
    try {
      localStorage.setItem(userKey(accountId, name), text);
      localStorage.removeItem(PREFIX + name);
    } catch {
      // Storage is full, so it stays where it is until the next visit.
    }
  }
}

/** Says whose values `storedForUser` gives. */
export function setStorageUser(accountId: string | undefined): void {
  if (accountId === user) return;
  if (accountId) adoptOnceShared(accountId);
  const before = new Map([...known.values()].map((entry) => [entry, entry.key()]));
  user = accountId;
  reload((entry) => entry.key() !== before.get(entry));
}
