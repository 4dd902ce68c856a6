import { type Signal, signal } from "@preact/signals";

const PREFIX = "capsule-builder:";
const known = new Map<string, { value: Signal<unknown>; reload(): void }>();

addEventListener("storage", ({ key }) => {
  for (const [name, entry] of known) if (key === null || key === name) entry.reload();
});

/** A signal that is kept in localStorage and follows other tabs. Where storage is refused, it lasts for this page. */
export function stored<Value>(name: string, initial: Value): Signal<Value> {
  const key = PREFIX + name;
  const existing = known.get(key);
  if (existing) return existing.value as Signal<Value>;

  function read(): Value {
    try {
      return JSON.parse(localStorage.getItem(key) ?? "null") ?? initial;
    } catch {
      return initial;
    }
  }

  const value = signal(read());
  value.subscribe((current) => {
    try {
      if (current === initial) localStorage.removeItem(key);
      else localStorage.setItem(key, JSON.stringify(current));
    } catch {
      // Storage is full or turned off.
    }
  });
  known.set(key, {
    value,
    reload() {
      value.value = read();
    },
  });
  return value;
}

export function storedNames(start: string): string[] {
  try {
    return Object.keys(localStorage).flatMap((key) => (key.startsWith(PREFIX + start) ? key.slice(PREFIX.length) : []));
  } catch {
    return [];
  }
}
