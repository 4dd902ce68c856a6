// What a visitor would lose with this page: writes that the server has not confirmed, and what they are typing.
import { setNotice } from "./notice.ts";

/** A short break, as when the builder restarts, is not worth a notice. */
const QUIET_BREAK_MS = 1500;

/** No person leaves this soon after a write. Code does, and then the write is on its way already. */
const IN_FLIGHT_MS = 100;

/** A new build waits this long after the last reason to wait, so that a confirmation can be read. */
const CALM_MS = 3000;
const RECHECK_MS = 500;

const TICKED = /^(?:checkbox|radio|range|color|select-)/;

export class Unsaved {
  /** When each was made. */
  readonly #writes = new Map<Promise<unknown>, number>();
  /** The fields that the visitor has changed, and whether that was since their last write. */
  readonly #edited = new Map<HTMLElement, boolean>();
  #runningActions = 0;
  #isConnected = false;
  #isLost = false;
  #breakTimer: number | undefined;
  #isWaiting = false;

  constructor() {
    addEventListener("input", (event) => this.#noteInput(event), true);
    this.noteConnection(false);
  }

  noteConnection(isConnected: boolean): void {
    this.#isConnected = isConnected;
    if (isConnected) {
      clearTimeout(this.#breakTimer);
      this.#breakTimer = undefined;
      this.#isLost = false;
    } else {
      this.#breakTimer ??= setTimeout(() => {
        this.#isLost = true;
        this.#showConnection();
      }, QUIET_BREAK_MS);
    }
    this.#showConnection();
  }

  noteWrite(write: Promise<unknown>): void {
    this.#writes.set(write, performance.now());
    // A listener that stayed would keep some browsers from caching the page for Back.
    addEventListener("beforeunload", this.#ask);
    this.#showConnection();
    const edited = [...this.#edited.keys()];
    void write
      .then(
        () => {
          for (const field of edited) field.isConnected ? this.#edited.set(field, false) : this.#edited.delete(field);
        },
        () => {},
      )
      .then(() => {
        this.#writes.delete(write);
        if (this.#writes.size === 0) removeEventListener("beforeunload", this.#ask);
        this.#showConnection();
      });
  }

  /** It holds back a new build, and not the visitor: an action may only be reading. */
  noteAction(action: Promise<unknown>): void {
    this.#runningActions++;
    void Promise.allSettled([action]).then(() => this.#runningActions--);
  }

  /** For a frame that is replaced, of which the browser does not ask. */
  mayLeave(): boolean {
    return !this.#risksWrites() || confirm("Some changes are not saved yet. Leave anyway?");
  }

  /** Reloads now if that loses nothing. Otherwise it offers to, and does once the visitor has finished. */
  reloadWhenSafe(reload: () => void): void {
    if (this.#isWaiting) return;
    if (!this.#isBusy()) {
      reload();
      return;
    }
    this.#isWaiting = true;
    setNotice("update", { text: "A new version of this app is ready.", action: { label: "Reload", run: reload } });
    let calmMs = 0;
    const timer = setInterval(() => {
      calmMs = this.#isBusy() || !this.#isConnected ? 0 : calmMs + RECHECK_MS;
      if (calmMs < CALM_MS) return;
      clearInterval(timer);
      reload();
    }, RECHECK_MS);
  }

  readonly #ask = (event: BeforeUnloadEvent): void => {
    if (this.#risksWrites()) event.preventDefault();
  };

  #risksWrites(): boolean {
    return [...this.#writes.values()].some((at) => !this.#isConnected || performance.now() - at > IN_FLIGHT_MS);
  }

  #noteInput(event: Event): void {
    const [field] = event.composedPath();
    if (!(field instanceof HTMLElement)) return;
    // One field that has left the page says as much as many.
    const gone = [...this.#edited].filter(([other]) => !other.isConnected && this.#holdsInput(other));
    for (const [other] of this.#edited) if (!other.isConnected && other !== gone[0]?.[0]) this.#edited.delete(other);
    this.#edited.set(field, true);
  }

  /** A field that has gone unsaved may be an earlier step of a form, whose values the app still holds. */
  #holdsInput(field: HTMLElement): boolean {
    const isSinceWrite = this.#edited.get(field) ?? false;
    if (TICKED.test(Reflect.get(field, "type") ?? "")) return isSinceWrite;
    const text: string = field.isContentEditable ? field.textContent : (Reflect.get(field, "value") ?? "");
    return text !== "" && (field.isConnected || isSinceWrite);
  }

  #isBusy(): boolean {
    return (
      this.#writes.size + this.#runningActions > 0 || [...this.#edited.keys()].some((field) => this.#holdsInput(field))
    );
  }

  #showConnection(): void {
    const waiting = this.#writes.size > 0 ? "Your changes are not saved yet. Keep this page open." : "Trying again…";
    setNotice("connection", this.#isLost ? { text: `Connection lost. ${waiting}` } : undefined);
  }
}
