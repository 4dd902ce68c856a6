import type { LogLevel } from "./app.ts";

/** Where a page with no browser, and a test's `fetch`, take the app to be. */
export const HEADLESS_ORIGIN = "https://app.test";

/** The page's own time that each step takes, and for how long an element may take to appear. */
export const STEP_MS = 50;
export const PATIENCE_MS = 3000;

/** Text to look for: a regular expression when there are `flags`, and otherwise a part of the text, in any case. */
export interface TextPattern {
  text: string;
  flags?: string;
  exact?: boolean;
}

/** Each step narrows what the steps before it found. */
export type LocatorStep =
  | { by: "role"; role: string; name?: TextPattern }
  /** `control` is whatever a person would take that name to mean: a button, a link, a field, or else text. */
  | { by: "label" | "text" | "placeholder" | "testId" | "hasText" | "control"; pattern: TextPattern }
  /** What shows exactly that text, such as a card, or else a `control`. */
  | { by: "item"; pattern: TextPattern }
  | { by: "css"; selector: string }
  | { by: "nth"; index: number };

export type ElementAction =
  "click" | "dblclick" | "fill" | "type" | "press" | "check" | "uncheck" | "select" | "submit";

export type PageStep =
  /** With no `target`, it acts on what has the focus. */
  | { do: ElementAction; target?: LocatorStep[]; value?: string }
  | { do: "read"; target: LocatorStep[] }
  | { do: "goto"; path: string }
  | { do: "wait"; ms: number }
  | { do: "outline" };

export interface ElementState {
  text: string;
  value: string;
  checked: boolean;
  disabled: boolean;
  attributes: Record<string, string>;
}

export interface PageMessage {
  level: LogLevel;
  message: string;
  /** Set for an error that nothing in the app handled. */
  stack?: string;
}

/** The page after a step. `messages` and `events` hold what is new since the step before. */
export interface PageState {
  path: string;
  title: string;
  /** Why the step could not be done. */
  refusal?: string;
  /** A script from another site was blocked, so what fails in this page may not fail with a network. */
  lacksScript?: boolean;
  elements?: ElementState[];
  outline?: string;
  messages: PageMessage[];
  /** What a person would have seen outside the page, such as a dialog or a download. */
  events: string[];
  /** What the app used that only a browser has. */
  unchecked: string[];
}

/** What a page loads only when it reads a style sheet, or sets `innerHTML`. */
export type PageParser = "css" | "html";
