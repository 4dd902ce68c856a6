import { LRUCache } from "lru-cache";

const MAX_CHARACTERS = 2_000_000;

/** Lets the reruns that follow one write make each of their common reads once. Nothing may change what it gives. */
export class SharedReads {
  /** A read is kept only once it has come twice, since many are one user's own. */
  readonly #answers = new LRUCache<string, { value?: unknown; isKept: boolean }>({ maxSize: MAX_CHARACTERS });

  /** `name` tells the read apart from all others, at this count of the store's commits. */
  async read<T>(store: { commits: number }, name: string, read: () => Promise<T>): Promise<T> {
    const { commits } = store;
    const key = `${commits} ${name}`;
    const found = this.#answers.get(key);
    if (found?.isKept) return found.value as T;
    const value = await read();
    const size = 100 + key.length;
    if (!found) this.#answers.set(key, { isKept: false }, { size });
    else if (commits === store.commits)
      this.#answers.set(key, { value, isKept: true }, { size: size + JSON.stringify(value ?? null).length });
    return value;
  }
}
