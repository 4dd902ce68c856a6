import * as z from "zod";
import { REAL_PAGE_SCRIPT } from "../../generated/real-page.ts";
import { clock, msSince } from "../../lib/clock.ts";
import { ApiError } from "../../protocol/errors.ts";
import { STEP_MS } from "../../protocol/headless.ts";
import { CALLS_GLOBAL, NOTE_FUNCTION, type PageCalls } from "../../protocol/real-page.ts";
import type { Devtools, DevtoolsSession } from "./devtools.ts";
import { CommandFailed } from "./errors.ts";
import { Journal, JournalEntries } from "./journal.ts";
import { Requests } from "./requests.ts";
import type { Site } from "./site.ts";

const SETTLE_SECONDS = 20;
const POLL_MS = 10;
/** A page that goes on asking for things, as one that polls does, is taken as it is after this many rounds. */
const MAX_BUSY_ROUNDS = 8;
const MAX_NOTE_CHARACTERS = 400_000;

const Note = z.discriminatedUnion("type", [
  z.object({ type: z.enum(["document", "app"]) }),
  JournalEntries.extend({ type: z.literal("journal") }),
]);

function noteIn(payload: string): z.infer<typeof Note> | undefined {
  try {
    return payload.length > MAX_NOTE_CHARACTERS ? undefined : Note.parse(JSON.parse(payload));
  } catch {
    // The app's own code can call the function too.
    return undefined;
  }
}

/** One document, in which the checks' script runs. */
interface Place {
  session: DevtoolsSession;
  contextId: number;
}

export const heightAt = (width: number): number => (width < 768 ? 740 : 800);

/** One tab of the real browser. The app is its page, or in a frame there. */
export class Tab {
  /** For the tab's own page, which takes the mouse and the keyboard. */
  readonly session: DevtoolsSession;
  readonly journal = new Journal();
  width = 0;
  readonly #devtools: Devtools;
  readonly #requests: Requests;
  readonly #id: string;
  readonly #frames = new Set<DevtoolsSession>();
  #serverTime: number | undefined;
  #top: Place | undefined;
  #app: Place | undefined;
  #isLoading = false;
  #hasCrashed = false;

  private constructor(devtools: Devtools, site: Site, targetId: string, sessionId: string) {
    this.#devtools = devtools;
    this.#id = targetId;
    this.session = devtools.session(sessionId);
    this.#requests = new Requests(site, this.journal, targetId);
  }

  static async open(devtools: Devtools, site: Site, browserContextId: string, width: number): Promise<Tab> {
    const { send } = devtools.session();
    const { targetId } = await send("Target.createTarget", { url: "about:blank", browserContextId });
    const { sessionId } = await send("Target.attachToTarget", { targetId, flatten: true });
    const tab = new Tab(devtools, site, targetId, sessionId);
    await Promise.all([
      tab.#watch(tab.session),
      tab.resize(width),
      tab.session.send("Emulation.setFocusEmulationEnabled", { enabled: true }),
    ]);
    return tab;
  }

  get isFramed(): boolean {
    return this.#app !== undefined && this.#app !== this.#top;
  }

  async resize(width: number, height = heightAt(width)): Promise<void> {
    this.width = width;
    await this.session.send("Emulation.setDeviceMetricsOverride", {
      width,
      height,
      deviceScaleFactor: 1,
      mobile: false,
    });
  }

  /** For the documents that it has, and those to come. */
  async setServerTime(time: number): Promise<void> {
    this.#serverTime = time;
    // A frame may go meanwhile.
    await Promise.allSettled([this.session, ...this.#frames].map((session) => this.#tellTime(session)));
  }

  async #tellTime(session: DevtoolsSession): Promise<void> {
    if (this.#serverTime === undefined) return;
    const source = `globalThis.${CALLS_GLOBAL}?.setServerTime(${this.#serverTime})`;
    await session.send("Page.addScriptToEvaluateOnNewDocument", { source, runImmediately: true });
  }

  /** Loads it anew, also when it differs from the current address only in its fragment. */
  async load(url: string): Promise<void> {
    const { loaderId } = await this.session.send("Page.navigate", { url });
    if (!loaderId) await this.reload();
  }

  reload(): Promise<void> {
    this.#isLoading = true;
    return this.session.send("Page.reload", {});
  }

  /** Calls the checks' script in the app's document. The app could answer in its place, so `reply` parses that. */
  async call<Name extends keyof PageCalls, Reply>(
    name: Name,
    reply: z.ZodType<Reply>,
    ...args: Parameters<PageCalls[Name]>
  ): Promise<Reply> {
    const ask = () => this.#callIn(this.#app ?? this.#top, name, args);
    // A page can set out for the next one just as a step ends.
    const answer = await ask().catch((error) =>
      error instanceof CommandFailed ? this.settle(0).then(ask) : Promise.reject(error),
    );
    const parsed = reply.safeParse(answer);
    if (!parsed.success) throw new ApiError("refused", "The page could not be read");
    return parsed.data;
  }

  /** Lets `ms` of the page's time pass, and waits for all that follows from that, a new page load included. */
  async settle(ms: number, movesDate = false): Promise<void> {
    const began = clock.now();
    let [time, busyRounds] = [ms, 0];
    while (msSince(began) < SETTLE_SECONDS * 1000) {
      await this.#requests.answered();
      const [count, top, app] = [this.#requests.count, this.#top, this.#app];
      const isStarted = !this.#isLoading && (await this.#settleIn(app ?? top, time, movesDate));
      // A frame has its holder load the next page.
      const isReady = isStarted && (app === top || (await this.#settleIn(top, 0)));
      if (
        !isReady ||
        this.#isLoading ||
        top !== this.#top ||
        app !== this.#app ||
        (!app && (await this.#awaitsApp()))
      ) {
        // A new page's time starts anew.
        time = Math.min(Math.max(time, POLL_MS), STEP_MS);
        await clock.wait(POLL_MS);
      } else if (count === this.#requests.count || ++busyRounds > MAX_BUSY_ROUNDS) {
        return;
      } else {
        time = 0;
      }
    }
    throw new ApiError("refused", `The page was still loading after ${SETTLE_SECONDS} s`);
  }

  close(): Promise<unknown> {
    return this.#devtools.session().send("Target.closeTarget", { targetId: this.#id });
  }

  async #settleIn(place: Place | undefined, ms: number, movesDate = false): Promise<boolean> {
    try {
      return (await this.#callIn(place, "settle", [ms, movesDate])) === true;
    } catch (error) {
      if (error instanceof CommandFailed) return false;
      throw error;
    }
  }

  #awaitsApp(): Promise<boolean> {
    return this.#callIn(this.#top, "isHostsPage", []).then(Boolean, () => true);
  }

  async #callIn(place: Place | undefined, name: keyof PageCalls, args: unknown[]): Promise<unknown> {
    if (this.#hasCrashed) throw new ApiError("refused", "The page crashed, as one does that runs out of memory");
    if (!place) throw new CommandFailed("The page is between two loads");
    const { result, exceptionDetails } = await place.session.send("Runtime.callFunctionOn", {
      functionDeclaration: `(name, args) => globalThis.${CALLS_GLOBAL}[name](...args)`,
      executionContextId: place.contextId,
      arguments: [{ value: name }, { value: args }],
      awaitPromise: true,
      returnByValue: true,
    });
    if (!exceptionDetails) return result.value;
    throw new ApiError(
      "refused",
      (exceptionDetails.exception?.description ?? exceptionDetails.text).replace(/\n.*/s, ""),
    );
  }

  #forget(test: (place: Place) => boolean): void {
    if (this.#top && test(this.#top)) this.#top = undefined;
    if (this.#app && test(this.#app)) this.#app = undefined;
  }

  /** A frame in a process of its own has a session of its own. */
  async #watch(session: DevtoolsSession): Promise<void> {
    const frames = new Map<string, DevtoolsSession>();
    session.on("Target.attachedToTarget", ({ sessionId }) => {
      const frame = this.#devtools.session(sessionId);
      frames.set(sessionId, frame);
      this.#frames.add(frame);
      Promise.all([this.#watch(frame), frame.send("Runtime.runIfWaitingForDebugger")]).catch(() => {});
    });
    session.on("Target.detachedFromTarget", ({ sessionId }) => {
      this.#forget((place) => place.session === frames.get(sessionId));
      const gone = frames.get(sessionId);
      if (gone) this.#frames.delete(gone);
      frames.delete(sessionId);
    });
    session.on("Inspector.targetCrashed", () => {
      this.#hasCrashed = true;
    });
    session.on("Runtime.executionContextsCleared", () => this.#forget((place) => place.session === session));
    session.on("Runtime.executionContextDestroyed", ({ executionContextId }) =>
      this.#forget((place) => place.session === session && place.contextId === executionContextId),
    );
    session.on("Runtime.bindingCalled", ({ payload, executionContextId: contextId }) => {
      const note = noteIn(payload);
      if (note?.type === "journal") this.journal.add(note);
      if (note?.type === "document") [this.#top, this.#app] = [{ session, contextId }, undefined];
      const isTop = this.#top?.session === session && this.#top.contextId === contextId;
      if (note?.type === "app") this.#app = isTop ? this.#top : { session, contextId };
    });
    const setLoading =
      (isLoading: boolean) =>
      ({ frameId }: { frameId: string }) => {
        if (frameId === this.#id) this.#isLoading = isLoading;
      };
    session.on("Page.frameStartedLoading", setLoading(true));
    session.on("Page.frameStoppedLoading", setLoading(false));
    // Only the question before leaving a page gets this far.
    session.on("Page.javascriptDialogOpening", () => {
      session.send("Page.handleJavaScriptDialog", { accept: true }).catch(() => {});
    });
    session.on("Fetch.requestPaused", (paused) => this.#requests.handle(session, paused));
    await Promise.all([
      session.send("Fetch.enable", {}),
      session.send("Page.enable", {}),
      session.send("Runtime.enable"),
      // As the simulated page has them. A process whose other page has set the locale refuses that.
      session.send("Emulation.setTimezoneOverride", { timezoneId: "UTC" }).catch(() => {}),
      session
        .send("Emulation.setLocaleOverride", { locale: new Intl.NumberFormat().resolvedOptions().locale })
        .catch(() => {}),
      // As on a phone, so that they take no width.
      session.send("Emulation.setScrollbarsHidden", { hidden: true }).catch(() => {}),
      session.send("Runtime.addBinding", { name: NOTE_FUNCTION }),
      session.send("Page.addScriptToEvaluateOnNewDocument", { source: REAL_PAGE_SCRIPT }),
      this.#tellTime(session),
      session.send("Target.setAutoAttach", {
        autoAttach: true,
        waitForDebuggerOnStart: true,
        flatten: true,
        filter: [{ type: "iframe" }],
      }),
    ]);
  }
}
