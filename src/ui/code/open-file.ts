import { computed, signal } from "@preact/signals";
import { merge } from "../../lib/merge.ts";
import { failedWith, messageOf } from "../lib/api.ts";
import { newId } from "../lib/new-id.ts";
import type { Draft } from "./draft.ts";
import { Editor } from "./editor.ts";
import { type FileAddress, type FileContent, fetchContent, storeText, type TextContent } from "./file-content.ts";
import type { Trace } from "./renames.ts";
import type { SetAside } from "./set-aside.ts";
import type { TabDrafts } from "./tab-drafts.ts";

const SAVE_AFTER_MS = 500;
/** How often one save merges and tries again, while someone else keeps writing. */
const MAX_TRIES = 5;

/** What an open file needs of the project around it. */
export interface Surroundings {
  drafts: TabDrafts;
  setAside: SetAside;
  addressOf(path: string): FileAddress;
  /** Undefined while the list of files lacks this one. */
  traceOf(path: string, hash: string): Trace | undefined;
  renamedTo(path: string, trace: Trace): Promise<string | undefined>;
  isAuthorSignedIn(): Promise<boolean>;
  onSaved(): void;
  onMoved(file: OpenFile, to: string, drafts: Draft[]): void;
}

/** What the file became, against unsaved edits. `text` is the editor's, with their side of each overlap. */
type Clash = { kind: "text"; text: string } | { kind: "missing" | "picture" | "other" };

/** With no base, the two texts overlap wherever they differ. */
const mergeOn = (base: string | undefined, mine: string, theirs: string) =>
  base === undefined ? { base, mine, theirs } : merge(base, mine, theirs);

/** A file in the editor. It saves by itself, and merges with what others have saved since it was read. */
export class OpenFile {
  readonly path: string;
  readonly address: FileAddress;
  /** The stored file, as it was last read or written. */
  readonly content = signal<FileContent>();
  /** Nothing is saved until the person chooses. */
  readonly clash = signal<Clash>();
  readonly problem = signal<string>();
  /** Further drafts of this file, such as those of closed tabs. Each has its turn when the one before is settled. */
  readonly waiting = signal<Draft[]>([]);
  readonly #draft = signal<Draft>();
  readonly isDirty = computed(() => this.#draft.value !== undefined);
  /** It has edits that will not save by themselves. */
  readonly isStuck = computed(() => this.isDirty.value && Boolean(this.clash.value || this.problem.value));
  editor: Editor | undefined;
  readonly #around: Surroundings;
  #trace: Trace | undefined;
  /** Reads and saves take turns, so that a read never mistakes this editor's save for someone else's. */
  #lastTurn = Promise.resolve();
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(path: string, around: Surroundings) {
    this.path = path;
    this.address = around.addressOf(path);
    this.#around = around;
  }

  #inTurn(work: () => Promise<void> | void): Promise<void> {
    this.#lastTurn = this.#lastTurn
      .then(work)
      .then(() => undefined, messageOf)
      .then((problem) => {
        this.problem.value = problem;
      });
    return this.#lastTurn;
  }

  #show(text: string): void {
    this.editor ??= new Editor(this.path, text, (edited) => this.#edited(edited));
    this.editor.follow(text);
  }

  #contest(clash: Clash | undefined): void {
    this.clash.value = clash;
    this.editor?.compareWith(clash?.kind === "text" ? clash.text : undefined);
  }

  #keep(draft: Draft): void {
    this.#draft.value = { ...draft, trace: this.#trace };
    this.#around.drafts.keep(this.#draft.value);
  }

  #dropDraft(): void {
    if (this.#draft.value) this.#around.drafts.drop(this.#draft.value);
    this.#draft.value = undefined;
    this.#contest(undefined);
  }

  #draftOn({ hash, style, text: base }: TextContent, text: string): Draft {
    return { version: 1, id: this.#draft.value?.id ?? newId(), path: this.path, text, style, hash, base };
  }

  /** From here on, `text` counts as an edit of `stored`. */
  #rebase(stored: TextContent, text: string): void {
    if (text === stored.text) this.#dropDraft();
    else this.#keep(this.#draftOn(stored, text));
  }

  #edited(text: string): void {
    const [draft, content] = [this.#draft.value, this.content.value];
    if (draft) this.#keep({ ...draft, text });
    else if (content?.kind === "text") this.#rebase(content, text);
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      this.#timer = undefined;
      this.save();
    }, SAVE_AFTER_MS);
  }

  #retrace(hash: string): void {
    if (hash) this.#trace = this.#around.traceOf(this.path, hash) ?? { hash, twins: this.#trace?.twins ?? [] };
    else if (!this.#draft.value) this.#trace = undefined;
  }

  #mergeWith(latest: TextContent, draft: Draft): void {
    const isBase = latest.text === draft.sent || (draft.base === undefined && latest.hash === draft.hash);
    const merged = mergeOn(isBase ? latest.text : draft.base, draft.text, latest.text);
    const isClash = merged.mine !== merged.theirs;
    this.#show(merged.mine);
    if (isClash) this.#keep({ ...draft, text: merged.mine, base: merged.base, sent: undefined });
    else this.#rebase(latest, merged.mine);
    this.#contest(isClash ? { kind: "text", text: merged.theirs } : undefined);
  }

  async #read(): Promise<void> {
    const latest = await fetchContent(this.address);
    const to = latest.kind === "missing" && this.#trace && (await this.#around.renamedTo(this.path, this.#trace));
    if (to) return this.#handOver(to);
    this.#retrace(latest.hash);
    if (latest.hash === this.content.value?.hash) return;
    const draft = this.#draft.value;
    if (latest.kind !== "text") this.#contest(draft && draft.hash !== latest.hash ? { kind: latest.kind } : undefined);
    else if (draft) this.#mergeWith(latest, draft);
    else this.#show(latest.text);
    this.content.value = latest;
  }

  async #write(triesLeft = MAX_TRIES): Promise<void> {
    const draft = this.#draft.value;
    if (!draft || this.clash.value) return;
    const { text, style } = draft;
    this.#keep({ ...draft, sent: text });
    try {
      const stored = await storeText(this.address, text, style, draft.hash);
      this.content.value = stored;
      this.#retrace(stored.hash);
      this.#rebase(stored, this.#draft.value?.text ?? text);
      this.#around.onSaved();
    } catch (error) {
      if (!failedWith(error, "stale") || triesLeft === 1) throw error;
      await this.#read();
      await this.#write(triesLeft - 1);
    }
  }

  #startNextDraft(): boolean {
    const [next, ...rest] = this.waiting.value;
    if (!next || this.#draft.value) return false;
    this.waiting.value = rest;
    this.#show(next.text);
    this.#trace = next.trace;
    this.#draft.value = next;
    this.content.value = undefined;
    return true;
  }

  async #saveDrafts(): Promise<void> {
    do {
      const draft = this.#draft.value;
      if (!draft) continue;
      // A second try may come long after the first.
      if (this.problem.value && !(await this.#around.isAuthorSignedIn()))
        throw new Error("Someone else has signed in here. Your edits are kept until you sign in again.");
      if (!this.content.value || draft.sent !== undefined) await this.#read();
      await this.#write();
    } while (this.#startNextDraft());
  }

  /** The editor's text goes on under another path, even if all of it is saved, so that typing can go on too. */
  #handOver(path: string, changes: Partial<Draft> = {}): void {
    const content = this.content.value;
    const current = this.#draft.value ?? (content?.kind === "text" ? this.#draftOn(content, content.text) : []);
    const drafts = [current, this.waiting.value].flat().map((draft) => ({ ...draft, ...changes, path }));
    this.#dropDraft();
    this.waiting.value = [];
    this.#trace = undefined;
    this.#around.onMoved(this, path, drafts);
    this.content.value = { kind: "missing", hash: "" };
  }

  /** Follows the stored file, and saves what a merge or a lost connection left. */
  readonly refresh = (): Promise<void> =>
    this.#inTurn(async () => {
      await this.#read();
      if (!this.#timer) await this.#saveDrafts();
    });

  readonly save = (): Promise<void> => this.#inTurn(() => this.#saveDrafts());

  /** Takes up edits that were made earlier, or under another path. */
  resume(draft: Draft): void {
    this.#around.drafts.keep(draft);
    this.waiting.value = [...this.waiting.value, draft];
    this.#startNextDraft();
    this.save();
  }

  /** Unsaved edits are merged into the file at `path`, or make it. */
  moveEditsTo(path: string): Promise<void> {
    return this.#inTurn(() => {
      if (this.#draft.value) this.#handOver(path, { hash: "", trace: undefined });
    });
  }

  /** Saves the editor's text, which has their other edits in it already. */
  readonly keepMine = (): Promise<void> => {
    const [draft, content] = [this.#draft.value, this.content.value];
    if (draft && content?.kind === "text") this.#rebase(content, draft.text);
    else if (draft && content) this.#keep({ ...draft, hash: content.hash });
    this.#contest(undefined);
    return this.save();
  };

  /** Gives up the edits that clash, or all of them when none can be saved. They are set aside, for an undo. */
  readonly takeTheirs = (): Promise<void> => {
    const id = this.#draft.value?.id;
    this.#inTurn(() => {
      const [draft, clash, content] = [this.#draft.value, this.clash.value, this.content.value];
      if (!draft || draft.id !== id) return;
      this.#dropDraft();
      this.#around.setAside.add({ ...draft, sent: undefined });
      if (content?.kind !== "text") return;
      // Typing may have gone on since the clash was found.
      const text = clash ? mergeOn(draft.base, draft.text, content.text).theirs : content.text;
      this.#show(text);
      this.#rebase(content, text);
    });
    return this.refresh();
  };
}
