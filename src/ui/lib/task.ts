import { signal } from "@preact/signals";
import { useMemo } from "preact/hooks";
import { messageOf } from "./api.ts";

/** Work that a person starts and waits for: one run at a time, with its failure kept for showing. */
export class Task {
  readonly busy = signal(false);
  readonly error = signal<string>();

  async run(work: () => Promise<unknown>): Promise<void> {
    if (this.busy.peek()) return;
    this.busy.value = true;
    this.error.value = undefined;
    try {
      await work();
    } catch (error) {
      this.error.value = messageOf(error);
    } finally {
      this.busy.value = false;
    }
  }
}

export const useTask = (): Task => useMemo(() => new Task(), []);
