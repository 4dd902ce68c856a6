import { signal } from "@preact/signals";
import { newId } from "../lib/new-id.ts";
import { Draft, upgradeDraft } from "./draft.ts";
import { announce, isPresent } from "./presence.ts";

/** Storage may be full or turned off, and may hold anything. */
function attempt<Value>(use: () => Value): Value | undefined {
  try {
    return use();
  } catch {
    return undefined;
  }
}

/**
 * The drafts of one visit to a project, in one tab. Each is in localStorage under `<prefix>/<account>/<visit>/<id>`,
 * which no other visit writes. Once the visit is over, the account's next one takes them.
 */
export class TabDrafts {
  /** The ids of drafts for which the browser had no room. */
  readonly unkept = signal<string[]>([]);
  readonly #prefix: string;
  readonly #accountId: string;
  readonly #visit = newId();
  readonly #leave = announce(this.#visit);
  #isOver = false;

  constructor(prefix: string, accountId: string) {
    this.#prefix = `capsule-builder:${prefix}`;
    this.#accountId = accountId;
  }

  #keyOf({ id }: Draft): string {
    return `${this.#prefix}/${this.#accountId}/${this.#visit}/${id}`;
  }

  #note({ id }: Draft, isUnkept: boolean): void {
    const ids = this.unkept.peek();
    if (ids.includes(id) !== isUnkept)
      this.unkept.value = isUnkept ? [...ids, id] : ids.filter((other) => other !== id);
  }

  keep(draft: Draft): void {
    const store = (value: Draft) =>
      attempt(() => {
        localStorage.setItem(this.#keyOf(draft), JSON.stringify(value));
        return true;
      });
    this.#note(draft, !store(draft) && !store({ ...draft, base: undefined, sent: undefined }));
  }

  drop(draft: Draft): void {
    attempt(() => localStorage.removeItem(this.#keyOf(draft)));
    this.#note(draft, false);
  }

  /** Makes the draft under `key` this visit's. One that cannot be read stays where it is. */
  #take(key: string): Draft | undefined {
    const name = key.slice(this.#prefix.length);
    const stored: unknown = attempt(() => JSON.parse(localStorage.getItem(key) ?? ""));
    const found = name.startsWith("/") ? Draft.safeParse(stored).data : upgradeDraft(name, stored);
    if (!found) return undefined;
    const draft = { ...found, id: newId() };
    localStorage.removeItem(key);
    this.keep(draft);
    return draft;
  }

  /** Takes the account's drafts that no open tab holds, those from before this tab's reload first. */
  async takeAbandoned(): Promise<Draft[]> {
    // A duplicated tab has a copy of this, so it does not prove that the visit is over.
    const lastVisit = attempt(() => sessionStorage.getItem(this.#prefix));
    const keys = attempt(() => Object.keys(localStorage))?.filter((key) => key.startsWith(this.#prefix)) ?? [];
    const abandoned = await Promise.all(
      keys.map(async (key) => {
        const [path, accountId, visit = ""] = key.slice(this.#prefix.length).split("/");
        const isOwn = visit === lastVisit;
        const isFree = path !== "" || (accountId === this.#accountId && !(await isPresent(visit, isOwn)));
        return isFree ? { key, isOwn } : [];
      }),
    );
    if (this.#isOver) return [];
    attempt(() => sessionStorage.setItem(this.#prefix, this.#visit));
    return abandoned
      .flat()
      .sort((a, b) => Number(b.isOwn) - Number(a.isOwn))
      .flatMap(({ key }) => this.#take(key) ?? []);
  }

  /** Ends the visit. Its drafts stay. */
  close(): void {
    this.#isOver = true;
    this.#leave();
  }
}
