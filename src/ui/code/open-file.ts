import { signal } from "@preact/signals";
import { failedWith, messageOf, request } from "../lib/api.ts";
import { encodePath } from "../lib/router.ts";
import { stored } from "../lib/stored.ts";
import type { ProjectStore } from "../project/project-store.ts";
import { Editor } from "./editor.ts";
import { encodeText, type FileContent, fetchContent } from "./file-content.ts";

const SAVE_AFTER_MS = 500;

type Text = Extract<FileContent, { kind: "text" }>;

/** A file in the editor. It saves by itself, and only over the content that it was read with. */
export class OpenFile {
  readonly path: string;
  readonly route: string;
  /** What the editor's text builds on. */
  readonly content = signal<FileContent>();
  readonly isDirty = signal(false);
  /** What the file became while there were unsaved edits. Nothing is saved until the person chooses. */
  readonly theirs = signal<FileContent>();
  readonly problem = signal<string>();
  editor: Editor | undefined;
  readonly #project: ProjectStore;
  /** Unsaved edits, kept in this browser so that they outlast a reload or a lost connection. */
  readonly #draft;
  /** Reads and saves take turns, so that a read never mistakes this editor's save for someone else's. */
  #lastTurn = Promise.resolve();
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(project: ProjectStore, path: string) {
    this.#project = project;
    this.path = path;
    this.route = `${project.path}/files/${encodePath(path)}`;
    this.#draft = stored<Text | null>(project.draftPrefix + path, null);
    const draft = this.#draft.value;
    if (!draft) return;
    this.#adopt(draft);
    this.#edited();
  }

  #inTurn(work: () => Promise<void>): Promise<void> {
    this.#lastTurn = this.#lastTurn
      .then(work)
      .then(() => undefined, messageOf)
      .then((problem) => {
        this.problem.value = problem;
      });
    return this.#lastTurn;
  }

  #adopt(content: FileContent): void {
    if (content.kind === "text") {
      this.editor ??= new Editor(this.path, content.text, () => this.#edited());
      this.editor.follow(content.text);
    }
    this.#settle(content, false);
  }

  #settle(content: FileContent, isDirty: boolean): void {
    // A draft that this editor did not write is another tab's.
    if (isDirty || this.isDirty.value)
      this.#draft.value = isDirty && content.kind === "text" ? { ...content, text: this.editor?.text ?? "" } : null;
    this.content.value = content;
    this.isDirty.value = isDirty;
  }

  #edited(): void {
    if (this.content.value) this.#settle(this.content.value, true);
    clearTimeout(this.#timer);
    this.#timer = setTimeout(this.save, SAVE_AFTER_MS);
  }

  #contest(theirs: FileContent | undefined): void {
    this.theirs.value = theirs;
    this.editor?.compareWith(theirs?.kind === "text" ? theirs.text : undefined);
  }

  async #read(): Promise<void> {
    const latest = await fetchContent(this.route);
    const known = this.theirs.value ?? this.content.value;
    if (known && latest.etag === known.etag) return;
    const isContested = this.isDirty.value && !(latest.kind === "text" && latest.text === this.editor?.text);
    this.#contest(isContested ? latest : undefined);
    if (!isContested) this.#adopt(latest);
  }

  async #write(): Promise<void> {
    const base = this.content.value;
    if (!this.isDirty.value || this.theirs.value || base?.kind !== "text" || !this.editor) return;
    const { text } = this.editor;
    const headers: HeadersInit = base.etag ? { "if-match": base.etag } : { "if-none-match": "*" };
    try {
      const response = await request("PUT", this.route, { body: encodeText(text, base.style), headers });
      this.#settle({ ...base, text, etag: response.headers.get("etag") ?? "" }, this.editor.text !== text);
      // A run builds for itself, and its files may be half written.
      if (!this.#project.chat.activeRun.value) this.#project.build();
    } catch (error) {
      if (!failedWith(error, "stale")) throw error;
      await this.#read();
    }
  }

  /** Follows the stored file, and saves what a lost connection left. */
  readonly refresh = (): Promise<void> =>
    this.#inTurn(async () => {
      await this.#read();
      if (this.problem.value) await this.#write();
    });

  readonly save = (): Promise<void> => this.#inTurn(() => this.#write());

  /** Saves the editor's text over theirs. */
  readonly keepMine = (): Promise<void> => {
    const [base, theirs] = [this.content.value, this.theirs.value];
    if (base?.kind === "text") this.#settle({ ...base, etag: theirs?.etag ?? "" }, true);
    this.#contest(undefined);
    return this.save();
  };

  readonly takeTheirs = (): void => {
    const theirs = this.theirs.value;
    this.#contest(undefined);
    if (theirs) this.#adopt(theirs);
  };
}
