/** An element of the app, and the line of the project that made it. */
export interface PickedElement {
  path: string;
  line: number;
  tag: string;
  text: string;
}

/** What the builder's page posts to the trusted page of a Preview that it frames. */
export type PreviewCommand =
  | { type: "navigate"; path: string }
  | { type: "history"; delta: -1 | 1 }
  | { type: "reload" }
  | { type: "pick"; on: boolean }
  /** `name` is a signed-in test user, or `null` for the guest. */
  | { type: "user"; name: string | null };

/** What that trusted page posts back. Every string in it may come from the app. */
export type PreviewNotice =
  | { type: "state"; path: string; title: string; user: string | null }
  /** While it is on, the page has nothing to show. */
  | { type: "loading"; on: boolean }
  /** Errors that follow come from this build. */
  | { type: "running"; build: string | null }
  | { type: "error"; message: string; stack?: string }
  /** Select mode has ended, with an element or without. */
  | { type: "picked"; element: PickedElement | null }
  /** Ctrl/Cmd+Enter was pressed inside the app. */
  | { type: "rebuild" };
