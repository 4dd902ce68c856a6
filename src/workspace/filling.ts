import { Pace } from "../lib/pace.ts";
import { msToStore } from "../storage/blobs.ts";
import type { FileAccess } from "./access.ts";
import type { Draft } from "./draft.ts";

const BATCH = { files: 100, bytes: 1_000_000 };

/** Fills a new project. Small files are stored together, since each change waits for the disk. */
export class Filling {
  readonly #files: Pick<FileAccess, "change">;
  readonly #steps: ((draft: Draft) => unknown)[] = [];
  #bytes = 0;

  constructor(files: Pick<FileAccess, "change">) {
    this.#files = files;
  }

  async add(size: number, step: (draft: Draft) => unknown): Promise<void> {
    this.#bytes += size;
    if (this.#steps.push(step) >= BATCH.files || this.#bytes >= BATCH.bytes) await this.flush();
    await new Pace().spend(2 * msToStore(size));
  }

  flush(): Promise<void> {
    const steps = this.#steps.splice(0);
    this.#bytes = 0;
    return this.#files.change((draft) => {
      for (const step of steps) step(draft);
    });
  }
}
