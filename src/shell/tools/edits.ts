import { Unsupported } from "./errors.ts";
import type { Run } from "./tool.ts";

const MAX_CHARACTERS = 24_000_000;

/** Writes that wait until a tool has done all its work, so that one that is refused halfway changes nothing. */
export class Edits {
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

  async save(errorCode: number): Promise<void> {
    for (const [name, text] of this.#texts)
      await this.#run.attempt(`couldn't write ${name}`, () => this.#run.write(name, text), errorCode);
    this.#texts.clear();
    this.#size = 0;
  }
}
