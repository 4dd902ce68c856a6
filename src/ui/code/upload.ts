import { signal } from "@preact/signals";
import { isEnvFile } from "../../protocol/env-file.ts";
import { failedWith, messageOf } from "../lib/api.ts";
import type { CodeStore } from "./code-store.ts";
import { checkedPath } from "./paths.ts";

interface Picked {
  path: string;
  file: File;
}

/** Files on their way into a project. Each one arrives, or is skipped, whatever becomes of the others. */
export class Upload {
  /** Those that would replace a file, or perhaps secrets. The person is asked about the first. */
  readonly undecided = signal<Picked[]>([]);
  readonly skipped: { path: string; reason: string }[] = [];
  readonly arrived: string[] = [];
  readonly #code: CodeStore;
  #replacing: Picked | undefined;

  private constructor(code: CodeStore) {
    this.#code = code;
  }

  /** Sends the files that replace nothing. Throws when all of them fail, as they do for a wrong folder. */
  static async start(code: CodeStore, files: File[], folder: string): Promise<Upload> {
    const upload = new Upload(code);
    const into = folder.replace(/\/*$/, "/");
    for (const file of files) await upload.#send({ path: checkedPath(into + file.name), file }, false);
    if (upload.skipped.length === files.length)
      throw new Error([...new Set(upload.skipped.map(({ reason }) => reason))].join("\n"));
    upload.#showNewest();
    return upload;
  }

  async #send({ path, file }: Picked, replace: boolean): Promise<void> {
    const ask = () => {
      this.undecided.value = [...this.undecided.value, { path, file }];
    };
    if (isEnvFile(path) && !replace) return ask();
    try {
      await this.#code.write(path, file, { replace });
      this.arrived.push(path);
    } catch (error) {
      if (failedWith(error, "stale")) ask();
      else this.skipped.push({ path, reason: messageOf(error) });
    }
  }

  /** Whoever has gone elsewhere meanwhile stays there. */
  #showNewest(options = {}): void {
    if (this.arrived.length > 0 && this.#code.isInView) this.#code.show(this.arrived.at(-1), options);
  }

  async decide(picked: Picked, replace: boolean): Promise<void> {
    if (!this.undecided.value.includes(picked)) return;
    if (replace) {
      this.#replacing = picked;
      await this.#send(picked, true);
      this.#showNewest({ replace: true });
    } else this.skipped.push({ path: picked.path, reason: "You kept what was there" });
    this.undecided.value = this.undecided.value.filter((other) => other !== picked);
  }

  /** Asks about no more files, and replaces none of them. */
  skipRest(): void {
    for (const picked of this.undecided.value) if (picked !== this.#replacing) this.decide(picked, false);
  }
}
