import { computed, effect, signal, untracked } from "@preact/signals";
import type { FileList } from "../../protocol/api.ts";
import type { Diagnostic } from "../../protocol/diagnostics.ts";
import { myId } from "../account/session.ts";
import { api, failedWith } from "../lib/api.ts";
import { coalesced } from "../lib/coalesced.ts";
import { Resource } from "../lib/resource.ts";
import { navigate, projectPath, route } from "../lib/router.ts";
import { type ProjectStore, perProject } from "../project/project-store.ts";
import type { Draft } from "./draft.ts";
import type { Place } from "./editor.ts";
import type { FileAddress } from "./file-content.ts";
import { OpenFile, type Surroundings } from "./open-file.ts";
import { isWithin } from "./paths.ts";
import { renamedTo, type Trace, traceOf } from "./renames.ts";
import { SetAside } from "./set-aside.ts";
import { TabDrafts } from "./tab-drafts.ts";
import type { Upload } from "./upload.ts";

/** A project's files, as the Code tab has them. */
export class CodeStore implements Surroundings {
  readonly list: Resource<FileList>;
  readonly diagnostics = signal<Diagnostic[]>([]);
  /** Where the editor is to put its cursor, once it shows that file. */
  readonly destination = signal<Place & { path: string }>();
  readonly upload = signal<Upload>();
  readonly drafts: TabDrafts;
  readonly setAside: SetAside;
  /** What earlier visits left unsaved is in the editor again. */
  readonly hasDraftsBack = signal(false);
  /** The file to show when the tab is opened again. */
  lastOpened: string | undefined;
  readonly #project: ProjectStore;
  readonly #accountId = myId() ?? "";
  readonly #open = signal<OpenFile[]>([]);
  readonly #recovery: Promise<void>;
  /** The paths with unsaved edits, whether or not there is still a file. */
  readonly unsaved = computed(() => this.#open.value.flatMap(({ path, isDirty }) => (isDirty.value ? path : [])));
  /** Those of them that will not save by themselves. */
  readonly stuck = computed(() => this.#open.value.flatMap(({ path, isStuck }) => (isStuck.value ? path : [])));

  constructor(project: ProjectStore) {
    this.#project = project;
    this.list = new Resource(
      () => api("GET /v1/projects/{id}/files", { id: project.id, query: { full: "true" } }) as Promise<FileList>,
    );
    this.drafts = new TabDrafts(project.draftPrefix, this.#accountId);
    this.setAside = new SetAside(project.id, this.#accountId);
    this.#recovery = this.#recover();
    project.saveEdits = () => this.#requireSaved();
    this.#attend();
  }

  async #recover(): Promise<void> {
    const drafts = await this.drafts.takeAbandoned();
    if (drafts.length > 0 && !(await this.isAuthorSignedIn().catch(() => true))) return;
    for (const draft of drafts) this.file(draft.path).resume(draft);
    this.hasDraftsBack.value = true;
  }

  /** Looks after unsaved edits, whichever tab shows, until their author leaves the project or signs out. */
  #attend(): void {
    const { id, revisions } = this.#project;
    const isHere = computed(() => route.value.projectId === id && myId() === this.#accountId);
    const warn = (event: Event) => this.drafts.unkept.value.length > 0 && event.preventDefault();
    addEventListener("beforeunload", warn);
    const refreshUnsaved = (_revision: number) =>
      untracked(() => {
        for (const path of this.unsaved.value) this.file(path).refresh();
      });
    const { drafts } = this;
    effect(function () {
      if (isHere.value) return refreshUnsaved(revisions.files.value);
      drafts.close();
      removeEventListener("beforeunload", warn);
      this.dispose();
    });
  }

  async #saveAll(): Promise<void> {
    await this.#recovery;
    const saved = new Set<OpenFile>();
    // A save that follows a rename leaves its edits with another file.
    const left = () => this.#open.value.filter((file) => file.isDirty.value && !saved.has(file));
    for (let files = left(); files.length > 0; files = left()) {
      for (const file of files) saved.add(file);
      await Promise.all(files.map((file) => file.save()));
    }
  }

  /** Edits to a file that is no longer in the project hold nothing up. */
  async #requireSaved(): Promise<void> {
    await this.#saveAll();
    const stuck = this.#open.value.find(({ isStuck, clash }) => isStuck.value && clash.value?.kind !== "missing");
    if (stuck) throw new Error(`Your edits to ${stuck.path} are not saved. Open it under Code, and settle that first.`);
  }

  file(path: string): OpenFile {
    const open = this.#open.peek();
    const file = open.find((other) => other.path === path) ?? new OpenFile(path, this);
    if (!open.includes(file)) this.#open.value = [...open, file];
    return file;
  }

  /** A path as the list spells it. Names from git may have an accent as a character of its own. */
  asListed(path: string): string {
    const alike = this.list.value.value?.files.filter((file) => file.path.normalize() === path.normalize()) ?? [];
    return (alike.find((file) => file.path === path) ?? alike[0])?.path ?? path;
  }

  get isInView(): boolean {
    return route.value.projectId === this.#project.id && route.value.tab === "code";
  }

  show(path?: string, options = {}): void {
    this.lastOpened = path;
    navigate(projectPath(this.#project.id, "code", path), options);
  }

  focus(path: string, { line, column }: Place): void {
    this.destination.value = { path: this.asListed(path), line, column };
  }

  /** A failure leaves the editor without marks, which is no reason to interrupt anyone. */
  readonly lint = coalesced(async () => {
    const report = await api("POST /v1/projects/{id}/commands/lint", { id: this.#project.id }).catch(() => undefined);
    this.diagnostics.value = report?.diagnostics ?? [];
  });

  addressOf(path: string): FileAddress {
    return { id: this.#project.id, path };
  }

  traceOf(path: string, hash: string): Trace | undefined {
    const files = this.list.value.peek()?.files ?? [];
    return files.some((file) => file.path === path) ? traceOf({ path, hash }, files) : undefined;
  }

  async renamedTo(path: string, trace: Trace): Promise<string | undefined> {
    await this.list.load();
    return renamedTo(path, trace, this.list.value.peek()?.files ?? []);
  }

  /** If someone else has signed in, in another tab, the page starts again as theirs. */
  async isAuthorSignedIn(): Promise<boolean> {
    const isSame = (await api("GET /v1/me")).accountId === this.#accountId;
    if (!isSame) location.reload();
    return isSame;
  }

  onSaved(): void {
    // A run builds for itself, and its files may be half written.
    if (!this.#project.chat.activeRun.value) this.#project.build();
  }

  onMoved({ path, editor }: OpenFile, to: string, drafts: Draft[]): void {
    for (const draft of drafts) this.file(to).resume(draft);
    const isTyping = editor?.view.hasFocus;
    if (isTyping) this.focus(to, editor.cursor);
    this.#followMove(path, to);
    if (isTyping) this.show(to, { replace: true });
  }

  /** Leads from a file or a folder to its new place, or away from it when it has none. */
  #followMove(from: string, to: string | undefined): void {
    if (to) this.setAside.move(from, to);
    if (!this.lastOpened || !isWithin(this.lastOpened, from)) return;
    this.lastOpened = to && to + this.lastOpened.slice(from.length);
    if (this.isInView && route.value.subject) this.show(this.lastOpened, { replace: true });
  }

  /** Edits that cannot be saved are safe in their drafts, so they hold none of this up. */
  async #change(request: () => Promise<unknown>): Promise<void> {
    await this.#saveAll();
    await request();
    await this.list.load();
    this.#project.build();
  }

  /** Moves or deletes what is at `path`, which may be no more than unsaved edits. Gives the files that have those. */
  async #vacate(path: string, request: () => Promise<unknown>): Promise<OpenFile[]> {
    const unsaved = () => this.#open.value.filter((file) => file.isDirty.value && isWithin(file.path, path));
    await this.#change(() =>
      request().catch((error) => {
        if (!failedWith(error, "not_found") || unsaved().length === 0) throw error;
      }),
    );
    return unsaved();
  }

  write(path: string, body: Blob, { replace = false } = {}): Promise<void> {
    const headers = replace ? {} : { "If-None-Match": "*" };
    return this.#change(() => api("PUT /v1/projects/{id}/files/{path}", { ...this.addressOf(path), body, headers }));
  }

  async move(from: string, to: string): Promise<void> {
    const unsaved = await this.#vacate(from, () =>
      api("POST /v1/projects/{id}/moves", { id: this.#project.id, body: { from, to } }),
    );
    await Promise.all(unsaved.map((file) => file.moveEditsTo(this.asListed(to + file.path.slice(from.length)))));
    this.#followMove(from, to);
  }

  async remove(path: string): Promise<void> {
    const unsaved = await this.#vacate(path, () => api("DELETE /v1/projects/{id}/files/{path}", this.addressOf(path)));
    await Promise.all(unsaved.map((file) => file.refresh().then(file.takeTheirs)));
    // The file stays in view while its edits can be brought back.
    if (unsaved.length === 0) this.#followMove(path, undefined);
  }
}

export const codeOf = perProject((project) => new CodeStore(project));
