import { yieldNowAndThen } from "../yielding.ts";
import { reasonOf, ToolError, Unsupported } from "./errors.ts";
import type { Run } from "./tool.ts";

const MAX_CHARACTERS = 24_000_000;

/** Writes that wait until a tool has done all its work, so that one that is refused halfway changes nothing. */
export class Edits {
  /** Links that become files, where a write would otherwise go through them. */
  readonly replacedLinks = new Set<string>();
  readonly #texts = new Map<string, string>();
  readonly #run: Run;
  #size = 0;

  constructor(run: Run) {
    this.#run = run;
  }

  get(name: string): string | undefined {
    return this.#texts.get(name);
  }

  set(name: string, text: string): void {
    this.#size += text.length - (this.#texts.get(name)?.length ?? 0);
    if (this.#size > MAX_CHARACTERS) throw new Unsupported("changing more than 24 MB at once");
    this.#texts.set(name, text);
  }

  /**
   * An interrupt waits for the last write, since running `s/a/aa/` again would spoil the files that were done.
   * A failed write ends the rest, since it may be the backup of the next file.
   */
  async save(errorCode: number): Promise<void> {
    const run = this.#run;
    run.context.signal?.throwIfAborted();
    for (const [name, text] of this.#texts) {
      await yieldNowAndThen();
      try {
        if (this.replacedLinks.has(name)) await run.fs.rm(run.path(name));
        await run.write(name, text);
      } catch (error) {
        throw new ToolError(`couldn't write ${name}: ${reasonOf(error)}`, errorCode);
      }
    }
    this.#texts.clear();
    this.#size = 0;
  }
}
