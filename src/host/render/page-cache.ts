import { LRUCache } from "lru-cache";
import { type Commit, ReadIndex } from "../../database/read-index.ts";
import { clock, msSince } from "../../lib/clock.ts";
import { randomId } from "../../lib/digest.ts";
import { droppable, MIB } from "../../lib/memory.ts";
import type { RenderedPage } from "./page.ts";

const PAGE_LIFETIME_MS = 60_000;

/** One app may take half of what the isolate keeps. */
const MAX_BYTES = { isolate: 16 * MIB, app: 8 * MIB, reads: MIB / 2 };
const MAX_PAGES = 500;
/** A visitor chooses the `Host`, and so how many addresses a page seems to have. */
const MAX_DOCUMENTS = 3;

/** A response that is ready to send. */
export interface PageDocument {
  status: number;
  headers: Record<string, string> & { etag: string };
  body: Uint8Array<ArrayBuffer>;
}

export interface CachedPage {
  /** Unset after a render that failed. */
  page: RenderedPage | undefined;
  at: number;
  /** By the app's URL as a request has it. */
  documents: Map<string, PageDocument>;
}

function bytesOf({ page, documents }: CachedPage): number {
  const texts = page ? [page.html, page.outline, page.handover, JSON.stringify([page.head, page.links])] : [];
  const sent = [...documents.values()].reduce((sum, { body }) => sum + body.length, 0);
  return 2000 + sent + 2 * texts.reduce((sum, { length }) => sum + length, 0);
}

const pages = droppable(new LRUCache<string, CachedPage>({ maxSize: MAX_BYTES.isolate }));

/** One app's rendered pages, by path. */
export class PageCache {
  readonly #prefix = randomId(6);
  readonly #reads = new ReadIndex<string>(MAX_BYTES.reads);
  /** The isolate may have dropped any of these. */
  readonly #paths = new LRUCache<string, true>({
    max: MAX_PAGES,
    maxSize: MAX_BYTES.app,
    noDisposeOnSet: true,
    dispose: (_, path) => {
      pages.delete(this.#prefix + path);
      this.#reads.delete(path);
    },
  });

  get(path: string): CachedPage | undefined {
    const cached = this.#paths.get(path) && pages.get(this.#prefix + path);
    return cached && msSince(cached.at) < PAGE_LIFETIME_MS ? cached : undefined;
  }

  set(path: string, page: RenderedPage | undefined, reads: string[], at = clock.now()): CachedPage {
    const cached = { page, at, documents: new Map() };
    this.#reads.set(path, reads);
    this.#keep(path, cached);
    return cached;
  }

  addDocument(path: string, cached: CachedPage, base: string, document: PageDocument): void {
    if (this.get(path) !== cached) return;
    if (cached.documents.size >= MAX_DOCUMENTS) cached.documents.clear();
    cached.documents.set(base, document);
    this.#keep(path, cached);
  }

  /** Drops the pages that a commit touches, or all of them. */
  invalidate(commit: Commit | undefined): void {
    if (!commit) this.#paths.clear();
    else for (const path of this.#reads.take(commit)) this.#paths.delete(path);
  }

  #keep(path: string, cached: CachedPage): void {
    const size = bytesOf(cached);
    // A cache measures a value anew only when it is a new one.
    const reads = this.#reads.namesOf(path) ?? [];
    this.#paths.delete(path);
    if (size > MAX_BYTES.app) return;
    this.#paths.set(path, true, { size });
    this.#reads.set(path, reads);
    pages.set(this.#prefix + path, cached, { size });
  }
}
