import type { Signal } from "@preact/signals";
import { MAIN_CHAT } from "../../protocol/chat-rules.ts";
import { newId } from "../lib/new-id.ts";
import { storedForUser } from "../lib/stored.ts";

const MAX_KEPT = 5;

interface Send {
  /** What tells one message from another. */
  subject: string;
  key: string;
}

const NONE: Send[] = [];

/** The `Idempotency-Key` of each message to a chat that no reply has confirmed. They outlast a reload, and tabs share them. */
export class UnconfirmedSends {
  readonly #sends: Signal<Send[]>;

  constructor(projectId: string, chatId = MAIN_CHAT) {
    this.#sends = storedForUser(`unconfirmed-sends:v1:${projectId}:${chatId}`, NONE);
  }

  /** The key of an earlier try, if there was one. */
  find(subject: string): string | undefined {
    return this.#sends.peek().find((send) => send.subject === subject)?.key;
  }

  add(subject: string): string {
    const key = newId();
    this.#sends.value = [...this.#sends.peek(), { subject, key }].slice(-MAX_KEPT);
    return key;
  }

  forget(key: string): void {
    const others = this.#sends.peek().filter((send) => send.key !== key);
    this.#sends.value = others.length > 0 ? others : NONE;
  }

  forgetAll(): void {
    this.#sends.value = NONE;
  }
}
