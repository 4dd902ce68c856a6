import { computed } from "@preact/signals";
import { stored } from "../lib/stored.ts";
import { Draft } from "./draft.ts";
import { isWithin } from "./paths.ts";

const MAX_SET_ASIDE = 20;

const NONE: unknown[] = [];

/** The drafts that a person gave up in a project, newest first. Any of their tabs can bring one back. */
export class SetAside {
  readonly #stored;
  readonly #drafts;

  constructor(projectId: string, accountId: string) {
    this.#stored = stored(`set-aside:${projectId}:${accountId}`, NONE);
    this.#drafts = computed(() => [this.#stored.value].flat().flatMap((draft) => Draft.safeParse(draft).data ?? []));
  }

  #store(drafts: Draft[]): void {
    this.#stored.value = drafts.length > 0 ? drafts.slice(0, MAX_SET_ASIDE) : NONE;
  }

  newestOf(path: string): Draft | undefined {
    return this.#drafts.value.find((draft) => draft.path === path);
  }

  add(draft: Draft): void {
    this.#store([draft, ...this.#drafts.value]);
  }

  remove({ id }: Draft): void {
    this.#store(this.#drafts.value.filter((draft) => draft.id !== id));
  }

  /** Follows a file or a folder. */
  move(from: string, to: string): void {
    const moved = (path: string) => (isWithin(path, from) ? to + path.slice(from.length) : path);
    this.#store(this.#drafts.value.map((draft) => ({ ...draft, path: moved(draft.path) })));
  }
}
