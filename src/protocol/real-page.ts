// What the checks and their script in a real browser's page say to each other.
import type { ElementAction, ElementState, LocatorStep, PageState } from "./headless.ts";

/** The global that holds a page's `PageCalls`, and the function through which it sends a `PageNote` as JSON. */
export const CALLS_GLOBAL = "__LAKEBED_CHECKS__";
export const NOTE_FUNCTION = "__LAKEBED_NOTE__";

/** Where a page's socket is, under the app's base. A check's host takes the frames as POST requests. */
export const SOCKET_PATH = "__lakebed/ws";

/** `document` is sent by each new document of a tab, and `app` by the one in which the app then starts. */
export type PageNote =
  { type: "document" | "app" } | ({ type: "journal" } & Pick<PageState, "messages" | "events" | "unchecked">);

export interface Point {
  x: number;
  y: number;
}

/** `centre` finds the middle of what is seen of an element, whatever lies over it. */
export type PreparedAction = ElementAction | "centre";

/** A step, once the page has done its part. What is left is for the mouse or the keyboard. */
export interface Prepared {
  refusal?: string;
  /** The element may yet appear, be enabled or be uncovered. */
  mayChange?: boolean;
  point?: Point;
  needsKeys?: boolean;
}

export interface ChosenFile {
  name: string;
  type: string;
  base64: string;
}

/** What a page shows at one width. */
export interface Survey {
  text: string;
  isBlank: boolean;
  height: number;
  /** How far it scrolls sideways, and what sticks out. */
  overflow?: { pixels: number; elements: string[] };
  /** Those within the app. `hasTarget` is whether this page has the element that a fragment names. */
  links: { path: string; name: string; hasTarget: boolean }[];
  /** The sources of the app's own that did not load. */
  brokenPictures: string[];
  /** What each `Routes` on the page has matched, or `null` for nothing. */
  patterns: (string | null)[];
}

export interface AccessibilityFinding {
  rule: string;
  help: string;
  example: string;
}

export interface PageCalls {
  /** Lets `ms` of the page's time pass. `Date` moves only with `movesDate`. False while the app has yet to start. */
  settle(ms: number, movesDate: boolean): Promise<boolean>;
  /** `Date` goes by this time, and by the page's own waits. */
  setServerTime(time: number): void;
  /** It is one of the pages in which the host starts an app, and not an endpoint's answer. */
  isHostsPage(): boolean;
  /** The whole address, as the app sees it. */
  place(): { href: string; title: string };
  read(target: LocatorStep[]): ElementState[];
  outline(): string;
  prepare(action: PreparedAction, target: LocatorStep[] | null, value: string): Prepared;
  /** A route of the app is shown without a page load. */
  visit(href: string, isRoute: boolean): void;
  /** The next file input that opens is given this file. */
  offerFile(file: ChosenFile): void;
  /** Gives the file to the element last prepared, unless an input has taken it. False when nothing takes it. */
  dropFile(): boolean;
  survey(): Survey;
  /** `source` is axe-core. */
  audit(source: string): Promise<AccessibilityFinding[]>;
}

/** On a request for a socket, it names the tab that asks. */
export const TAB_HEADER = "x-checked-tab";
