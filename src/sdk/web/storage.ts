import { MAX_STORAGE_CHARACTERS, type StorageChange } from "../../protocol/frame.ts";

/** What one storage area holds. */
export class Items {
  readonly values: Map<string, string>;
  #characters = 0;

  constructor(entries: Iterable<[string, string]> = []) {
    this.values = new Map(entries);
    for (const [key, value] of this.values) this.#characters += key.length + value.length;
  }

  /** Throws as a browser does when the change does not fit. */
  apply({ key, value }: StorageChange): void {
    const sizeOf = (text: string | null | undefined) =>
      key !== null && typeof text === "string" ? key.length + text.length : 0;
    const characters = key === null ? 0 : this.#characters - sizeOf(this.values.get(key)) + sizeOf(value);
    if (characters > MAX_STORAGE_CHARACTERS) {
      throw new DOMException(`Storage holds at most ${MAX_STORAGE_CHARACTERS} characters`, "QuotaExceededError");
    }
    this.#characters = characters;
    if (key === null) this.values.clear();
    else if (value === null) this.values.delete(key);
    else this.values.set(key, value);
  }
}

/** A `Storage`, whose items are its properties too. */
export function createStorage(items: Items, onChange: (change: StorageChange) => void): object {
  const { values } = items;
  function change(key: string | null, value: string | null): true {
    items.apply({ key, value });
    onChange({ key, value });
    return true;
  }
  const methods = {
    getItem: (key: unknown) => values.get(String(key)) ?? null,
    setItem: (key: unknown, value: unknown) => void change(String(key), String(value)),
    removeItem: (key: unknown) => void change(String(key), null),
    clear: () => void change(null, null),
    key: (index: number) => [...values.keys()][index] ?? null,
    get length() {
      return values.size;
    },
  };
  return new Proxy(Object.create(methods), {
    get: (target, name) => (name in target ? target[name] : values.get(String(name))),
    set: (_, name, value) => change(String(name), String(value)),
    deleteProperty: (_, name) => change(String(name), null),
    has: (target, name) => name in target || values.has(String(name)),
    ownKeys: () => [...values.keys()],
    getOwnPropertyDescriptor: (_, name) =>
      values.has(String(name))
        ? { value: values.get(String(name)), enumerable: true, configurable: true, writable: true }
        : undefined,
  });
}
