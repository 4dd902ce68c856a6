import * as z from "zod";
import { clip } from "../../lib/words.ts";
import type { PageMessage, PageState } from "../../protocol/headless.ts";

const MAX_ENTRIES = 50;

const texts = z.array(z.string().transform((text) => clip(text, 300)));

export const JournalEntries = z.object({
  messages: z.array(
    z.object({
      level: z.enum(["info", "warn", "error"]),
      message: z.string().transform((text) => clip(text, 1000)),
      stack: z.optional(z.string().transform((text) => text.slice(0, 4000))),
    }),
  ),
  events: texts,
  unchecked: texts,
});

/** A stack with its modules named as the sandbox names them. */
const withModuleNames = (stack: string) =>
  stack
    .replace(/https:\S+?\/__lakebed\/files\/\w+\//g, "")
    .replace(/(?:%[0-9A-F]{2})+/g, (encoded) => Buffer.from(encoded.replaceAll("%", ""), "hex").toString());

/** What has happened in a tab, through all its page loads. */
export class Journal {
  lacksScript = false;
  /** The app's own pictures, styles and scripts that it does not serve. */
  readonly missingFiles = new Set<string>();
  readonly #messages: PageMessage[] = [];
  readonly #events: string[] = [];
  readonly #unchecked = new Set<string>();

  add({ messages = [], events = [], unchecked = [] }: Partial<z.infer<typeof JournalEntries>>): void {
    for (const { stack, ...message } of messages) {
      // An error counts for more than any console line, so it is kept even in a flood of those.
      if (stack !== undefined) this.#messages.splice(MAX_ENTRIES - 1);
      if (this.#messages.length < MAX_ENTRIES)
        this.#messages.push({ ...message, stack: stack && withModuleNames(stack) });
    }
    this.#events.push(...events.slice(0, MAX_ENTRIES - this.#events.length));
    for (const feature of unchecked) if (this.#unchecked.size < MAX_ENTRIES) this.#unchecked.add(feature);
  }

  noteMissing(path: string): void {
    if (this.missingFiles.size < MAX_ENTRIES) this.missingFiles.add(clip(path, 300));
  }

  /** Forgets all that has happened so far. */
  startAnew(): void {
    this.take();
    this.lacksScript = false;
    this.missingFiles.clear();
    this.#unchecked.clear();
  }

  take(): Pick<PageState, "messages" | "events" | "unchecked" | "lacksScript"> {
    return {
      messages: this.#messages.splice(0),
      events: this.#events.splice(0),
      unchecked: [...this.#unchecked],
      lacksScript: this.lacksScript,
    };
  }
}
