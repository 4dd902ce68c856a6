/** An element of the app, and the line of the project that made it. */
export interface PickedElement {
  path: string;
  line: number;
  tag: string;
  text: string;
}

/** The roles that the app declares, and those of the current test user. */
export type TestRoles = Record<"offered" | "given", string[]>;

/** What the builder's page posts to the trusted page of a Preview that it frames. */
export type PreviewCommand =
  | { type: "navigate"; path: string }
  | { type: "history"; delta: -1 | 1 }
  | { type: "reload" }
  | { type: "pick"; on: boolean }
  /** `name` is a signed-in test user, or `null` for the guest. Without `roles`, they keep those that they have. */
  | { type: "user"; name: string | null; roles?: string[] };

/** What that trusted page posts back. Every string in it may come from the app. */
export type PreviewNotice =
  /** `account` is the address of someone who has signed in through the app, and has the guest's place. */
  | { type: "state"; path: string; title: string; user: string | null; roles: TestRoles; account?: string }
  /** While it is on, the page has nothing to show. */
  | { type: "loading"; on: boolean }
  /** Errors that follow come from this build. */
  | { type: "running"; build: string | null }
  | { type: "error"; message: string; stack?: string }
  /** Select mode has ended, with an element or without. */
  | { type: "picked"; element: PickedElement | null }
  /** Ctrl/Cmd+Enter was pressed inside the app. */
  | { type: "rebuild" };
