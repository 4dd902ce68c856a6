import { clip } from "../../lib/words.ts";
import { errorData } from "../../protocol/guest.ts";
import type { PageMessage, PageState } from "../../protocol/headless.ts";

const MAX_ENTRIES = 50;

const messages: PageMessage[] = [];
const events: string[] = [];
const unchecked = new Set<string>();

function add<Entry>(list: Entry[], entry: Entry): void {
  if (list.length < MAX_ENTRIES) list.push(entry);
}

export const noteMessage = (level: PageMessage["level"], message: string) =>
  add(messages, { level, message: clip(message, 1000) });
export const noteEvent = (event: string) => add(events, clip(event, 300));
export const noteUnchecked = (feature: string) => void unchecked.add(feature);

/** A browser stops a form with no more than a bubble, so the step was done and yet did nothing. */
export const noteUnsent = (reason: string): void => noteEvent(`The form was not sent: ${reason}`);

/** The step cannot be done on this page. */
export class Refusal extends Error {}

/** The failure of something that only a browser could do, which is no fault of the app's. */
export class NeedsBrowser extends TypeError {}

export function noteError(error: unknown): void {
  if (error instanceof NeedsBrowser) return;
  const { name, message, stack = "" } = errorData(error);
  // An error counts for more than any console line, so it is kept even in a flood of those.
  if (messages.length >= MAX_ENTRIES) messages.pop();
  messages.push({ level: "error", message: clip(`${name === "Error" ? "" : `${name}: `}${message}`, 1000), stack });
}

/** Runs the app's code as a browser's event loop does: what it throws or rejects with is reported. */
export function guarded(callback: () => unknown): void {
  try {
    const result = callback();
    if (result instanceof Promise) result.catch(noteError);
  } catch (error) {
    noteError(error);
  }
}

export const takeJournal = (): Pick<PageState, "messages" | "events" | "unchecked"> => ({
  messages: messages.splice(0),
  events: events.splice(0),
  unchecked: [...unchecked],
});
