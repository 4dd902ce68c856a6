import { loggedText } from "../../lib/logged-errors.ts";
import { NOTE_FUNCTION, type PageNote } from "../../protocol/real-page.ts";
import { noteError, noteEvent, noteMessage, noteUnchecked, noteUnsent, takeJournal } from "../headless/journal.ts";

const sendNote: (json: string) => void = Reflect.get(globalThis, NOTE_FUNCTION);

export const tell = (note: PageNote): void => sendNote(JSON.stringify(note));

let uncheckedSent = 0;

export function sendJournal(): void {
  const { messages, events, unchecked } = takeJournal();
  if (messages.length + events.length > 0 || unchecked.length > uncheckedSent)
    tell({ type: "journal", messages, events, unchecked });
  uncheckedSent = unchecked.length;
}

/** A page that loads again loses its journal, so each entry leaves at once. */
const sent =
  <Args extends unknown[]>(note: (...args: Args) => void) =>
  (...args: Args): void => {
    note(...args);
    sendJournal();
  };

export const [tellError, tellEvent, tellUnchecked] = [sent(noteError), sent(noteEvent), sent(noteUnchecked)];
export const tellUnsent = sent(noteUnsent);

export function installJournal(): void {
  // An event with no error is a notice, such as that of a ResizeObserver that needs another frame.
  addEventListener("error", (event) => event.error !== null && tellError(event.error));
  addEventListener("unhandledrejection", (event) => tellError(event.reason));
  const levels = { log: "info", info: "info", debug: "info", warn: "warn", error: "error" } as const;
  for (const [method, level] of Object.entries(levels))
    Reflect.set(console, method, (...values: unknown[]) => sent(noteMessage)(level, values.map(loggedText).join(" ")));
}
