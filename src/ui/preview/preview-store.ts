import { signal } from "@preact/signals";
import type { PickedElement, PreviewCommand, PreviewNotice, TestRoles } from "../../protocol/preview-messages.ts";
import { isFromFrame } from "./app-frame.tsx";

const MAX_ERRORS = 10;

type AppError = Extract<PreviewNotice, { type: "error" }>;

interface Handlers {
  rebuild(): void;
  pick(element: PickedElement): void;
}

/** The page's side of the conversation with Preview's trusted page. */
export class PreviewStore {
  readonly frame: { current: HTMLIFrameElement | null } = { current: null };
  readonly path = signal("/");
  /** A test user's name, or `null` for the guest. */
  readonly user = signal<string | null>(null);
  readonly roles = signal<TestRoles>({ offered: [], given: [] });
  readonly account = signal<string | undefined>(undefined);
  readonly errors = signal<AppError[]>([]);
  readonly isPicking = signal(false);
  readonly #handlers: Handlers;
  #firstUser: string | undefined;
  #build: string | null = null;

  /** `firstUser` takes the guest's place when the frame first opens. */
  constructor(handlers: Handlers, firstUser?: string) {
    this.#firstUser = firstUser;
    this.#handlers = handlers;
  }

  readonly receive = (event: MessageEvent<PreviewNotice>): void => {
    if (!isFromFrame(event, this.frame.current)) return;
    const notice = event.data;
    if (notice.type === "rebuild") this.#handlers.rebuild();
    // An app can send this at any time, so it counts only in select mode.
    if (notice.type === "picked" && this.isPicking.value) {
      this.setPicking(false);
      if (notice.element) this.#handlers.pick(notice.element);
    }
    if (notice.type === "state") {
      this.path.value = notice.path;
      this.user.value = notice.user;
      this.roles.value = notice.roles;
      this.account.value = notice.account;
      if (this.#firstUser && notice.user === null) this.post({ type: "user", name: this.#firstUser });
      this.#firstUser = undefined;
    }
    if (notice.type === "running" && notice.build !== this.#build) {
      this.#build = notice.build;
      this.clearErrors();
    }
    if (notice.type === "error") {
      const known = this.errors.value;
      if (known.length === MAX_ERRORS || known.some(({ message }) => message === notice.message)) return;
      this.errors.value = [...known, notice];
    }
  };

  post(command: PreviewCommand): void {
    const frame = this.frame.current;
    // The pretend checkout is sandboxed and hears no command, so any of them brings the app back.
    if (frame?.contentDocument === null) frame.setAttribute("src", frame.src);
    else frame?.contentWindow?.postMessage(command, location.origin);
  }

  setPicking(on: boolean): void {
    this.isPicking.value = on;
    this.post({ type: "pick", on });
  }

  reload(): void {
    this.clearErrors();
    this.post({ type: "reload" });
  }

  clearErrors(): void {
    this.errors.value = [];
  }
}
