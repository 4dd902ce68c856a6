import type { SourceTree } from "../protocol/capsule.ts";

/** The contents that a snapshot may yet read. Nobody says when they are done with one, so that is when it is garbage. */
export class Pins {
  /** The number of the newest snapshot that holds each. */
  readonly #newest = new Map<string, number>();
  /** Oldest first. A snapshot's `read` holds its `files`. */
  readonly #snapshots = new Map<number, WeakRef<SourceTree["files"]>>();
  #count = 0;

  add(files: SourceTree["files"]): void {
    this.#snapshots.set(++this.#count, new WeakRef(files));
    for (const { hash } of files.values()) this.#newest.set(hash, this.#count);
  }

  has(hash: string): boolean {
    return this.#newest.has(hash);
  }

  forgetUnreachable(): void {
    for (const [number, files] of this.#snapshots) if (!files.deref()) this.#snapshots.delete(number);
    const [oldest = Number.POSITIVE_INFINITY] = this.#snapshots.keys();
    for (const [hash, number] of this.#newest) if (number < oldest) this.#newest.delete(hash);
  }
}
