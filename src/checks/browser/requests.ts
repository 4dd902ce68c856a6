import type { Protocol } from "devtools-protocol";
import { clip } from "../../lib/words.ts";
import { HEADLESS_ORIGIN } from "../../protocol/headless.ts";
import { SOCKET_PATH, TAB_HEADER } from "../../protocol/real-page.ts";
import type { DevtoolsSession } from "./devtools.ts";
import type { Journal } from "./journal.ts";
import type { Answer, Site } from "./site.ts";

/** For one page, in one step. */
const MAX_OPEN_REQUESTS = 500;

/** A browser stays on its page when a link answers this. */
const STAY: Answer = { responseCode: 204, responseHeaders: [], body: "" };
const NOT_FOUND: Answer = { ...STAY, responseCode: 404 };

const FILE_TYPES: Protocol.Network.ResourceType[] = ["Image", "Media", "Font", "Script", "Stylesheet"];

function downloadIn({ responseHeaders, responseCode }: Answer, path: string): string | undefined {
  const header = (wanted: string) => responseHeaders.find(({ name }) => name === wanted)?.value ?? "";
  const isShown = /^$|^(?:text\/(?:html|plain)|image\/|application\/json)/.test(header("content-type"));
  if (responseCode !== 200 || (isShown && !header("content-disposition").startsWith("attachment"))) return undefined;
  return /filename="?([^";]+)/.exec(header("content-disposition"))?.[1] ?? path.replace(/\?.*/, "").split("/").at(-1);
}

/** Answers every request of a tab: from the app's host, or else with a failure. */
export class Requests {
  /** How many there have been, apart from the socket's. */
  count = 0;
  readonly #site: Site;
  readonly #journal: Journal;
  readonly #tabId: string;
  readonly #open = new Set<Promise<void>>();
  #failure: { error: unknown } | undefined;

  constructor(site: Site, journal: Journal, tabId: string) {
    this.#site = site;
    this.#journal = journal;
    this.#tabId = tabId;
  }

  handle(session: DevtoolsSession, paused: Protocol.Fetch.RequestPausedEvent): void {
    const { requestId, request } = paused;
    const answering = this.#open.size < MAX_OPEN_REQUESTS ? this.#answer(paused) : Promise.resolve(undefined);
    const done: Promise<void> = answering
      .catch((error: unknown) => {
        this.#failure ??= { error };
      })
      .then((answer) =>
        answer
          ? session.send("Fetch.fulfillRequest", { requestId, responsePhrase: " ", ...answer })
          : session.send("Fetch.failRequest", { requestId, errorReason: "BlockedByClient" }),
      )
      // The page may have gone meanwhile.
      .catch(() => {})
      .then(() => void this.#open.delete(done));
    this.#open.add(done);
    if (!request.url.includes(SOCKET_PATH)) this.count++;
  }

  /** Waits for those that are open now. It throws what the app's host has thrown. */
  async answered(): Promise<void> {
    await Promise.all(this.#open);
    if (this.#failure) throw this.#failure.error;
  }

  async #answer(paused: Protocol.Fetch.RequestPausedEvent): Promise<Answer | undefined> {
    const { request, resourceType, frameId } = paused;
    const journal = this.#journal;
    const { origin, host, pathname } = new URL(request.url);
    const isTabsPage = resourceType === "Document" && frameId === this.#tabId;
    if (origin !== HEADLESS_ORIGIN) {
      if (isTabsPage)
        journal.add({ events: [clip(`The page went to ${request.url}${request.urlFragment ?? ""}`, 300)] });
      else journal.add({ unchecked: [`requests to ${host}`] });
      journal.lacksScript ||= resourceType === "Script";
      return isTabsPage ? STAY : undefined;
    }

    if (pathname.endsWith(SOCKET_PATH)) request.headers[TAB_HEADER] = this.#tabId;
    const path = this.#site.pathOf(request.url);
    const answer = path === undefined ? NOT_FOUND : await this.#site.answer(path, paused);
    if (answer.responseCode === 404 && FILE_TYPES.includes(resourceType) && !pathname.includes("favicon."))
      journal.noteMissing(path ?? pathname);
    const name = isTabsPage && downloadIn(answer, pathname);
    if (!name) return answer;
    const start = Buffer.from(answer.body.slice(0, 1200), "base64");
    journal.add({ events: [clip(`Downloaded ${name}: ${start}`, 300)] });
    return STAY;
  }
}
