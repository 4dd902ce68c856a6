import { reasonOf, ToolError, Unsupported } from "./errors.ts";
import type { Run } from "./tool.ts";

const MAX_BYTES = 24_000_000;

/** Writes that wait until a tool has done all its work, so that one that is refused halfway changes nothing. */
export class Edits {
  /** Links that become files, where a write would otherwise go through them. */
  readonly replacedLinks = new Set<string>();
  readonly #contents = new Map<string, string>();
  readonly #run: Run;
  #size = 0;

  constructor(run: Run) {
    this.#run = run;
  }

  get(name: string): string | undefined {
    return this.#contents.get(name);
  }

  set(name: string, bytes: string): void {
    const growth = bytes.length - (this.#contents.get(name)?.length ?? 0);
    this.#size += growth;
    this.#run.work.held += growth;
    if (this.#size > MAX_BYTES) throw new Unsupported("changing more than 24 MB at once");
    this.#contents.set(name, bytes);
  }

  /**
   * An interrupt waits for the last write, since running `s/a/aa/` again would spoil the files that were done.
   * A failed write ends the rest, since it may be the backup of the next file.
   */
  async save(errorCode: number): Promise<void> {
    const run = this.#run;
    run.context.signal?.throwIfAborted();
    for (const [name, bytes] of this.#contents) {
      try {
        if (this.replacedLinks.has(name)) await run.fs.rm(run.path(name));
        await run.write(name, bytes);
      } catch (error) {
        throw new ToolError(`couldn't write ${name}: ${reasonOf(error)}`, errorCode);
      }
    }
    this.#contents.clear();
    run.work.held -= this.#size;
    this.#size = 0;
  }
}
