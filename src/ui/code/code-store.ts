import { effect, signal } from "@preact/signals";
import type { CommandReport } from "../../protocol/api.ts";
import type { Diagnostic } from "../../protocol/diagnostics.ts";
import { api } from "../lib/api.ts";
import { coalesced } from "../lib/coalesced.ts";
import { Resource } from "../lib/resource.ts";
import { encodePath, navigate, projectPath, route } from "../lib/router.ts";
import { storedNames } from "../lib/stored.ts";
import { type ProjectStore, perProject } from "../project/project-store.ts";
import { OpenFile } from "./open-file.ts";

/** A project's files, as the Code tab has them. */
export class CodeStore {
  readonly list: Resource<{ files: { path: string }[] }>;
  readonly diagnostics = signal<Diagnostic[]>([]);
  /** Where the editor is to put its cursor, once it shows that file. */
  readonly destination = signal<Diagnostic>();
  readonly #project: ProjectStore;
  readonly #open = new Map<string, OpenFile>();

  constructor(project: ProjectStore) {
    this.#project = project;
    this.list = new Resource(`${project.path}/files`);
    for (const name of storedNames(project.draftPrefix)) this.file(name.slice(project.draftPrefix.length));
    project.saveEdits = () => this.#saveAll();
    effect(() => void (project.offline.value || queueMicrotask(() => this.#saveAll().catch(() => {}))));
  }

  async #saveAll(): Promise<void> {
    const files = [...this.#open.values()];
    await Promise.all(files.map((file) => file.save()));
    const stuck = files.find(({ isDirty, theirs, problem }) => isDirty.value && (theirs.value || problem.value));
    if (stuck) throw new Error(`Your edits to ${stuck.path} are not saved. Open it under Code, and settle that first.`);
  }

  file(path: string): OpenFile {
    const file = this.#open.get(path) ?? new OpenFile(this.#project, path);
    this.#open.set(path, file);
    return file;
  }

  show(path?: string, options = {}): void {
    navigate(projectPath(this.#project.id, "code", path), options);
  }

  /** A failure leaves the editor without marks, which is no reason to interrupt anyone. */
  readonly lint = coalesced(async () => {
    const report = await api<CommandReport>("POST", `${this.#project.path}/commands/lint`).catch(() => undefined);
    this.diagnostics.value = report?.diagnostics ?? [];
  });

  #route(path: string): string {
    return `${this.#project.path}/files/${encodePath(path)}`;
  }

  /** The part of the shown path that follows `path`, when it is that file or in that folder. */
  #shownBelow(path: string): string | undefined {
    const { subject } = route.value;
    return `${subject}/`.startsWith(`${path}/`) ? subject.slice(path.length) : undefined;
  }

  async #change(request: () => Promise<unknown>): Promise<void> {
    await this.#project.saveEdits();
    await request();
    await this.list.load();
    this.#project.build();
  }

  async write(path: string, body: Blob, { replace = false } = {}): Promise<void> {
    await this.#change(() => api("PUT", this.#route(path), { body, headers: replace ? {} : { "if-none-match": "*" } }));
    this.show(path);
  }

  async move(from: string, to: string): Promise<void> {
    const rest = this.#shownBelow(from);
    await this.#change(() => api("POST", `${this.#project.path}/moves`, { body: { from, to } }));
    if (rest !== undefined) this.show(to + rest, { replace: true });
  }

  async remove(path: string): Promise<void> {
    await this.#change(() => api("DELETE", this.#route(path)));
    if (this.#shownBelow(path) !== undefined) this.show(undefined, { replace: true });
  }
}

export const codeOf = perProject((project) => new CodeStore(project));
