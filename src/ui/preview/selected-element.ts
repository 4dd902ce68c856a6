import { type Signal, signal } from "@preact/signals";
import type { PickedElement } from "../../protocol/preview-messages.ts";
import { api, failedWith, request } from "../lib/api.ts";
import { coalesced } from "../lib/coalesced.ts";
import type { ProjectStore } from "../project/project-store.ts";
import { followLine, mayMake } from "./follow-line.ts";

/** How many files of the same size are read, to find one that was renamed. */
const MAX_LOOKALIKES = 5;

export interface Place {
  path: string;
  /** Absent when no line can be named for certain. */
  line?: number;
  /** What that line says. */
  code?: string;
}

/** An element that was picked in Preview, and where its source is as the files change. */
export class SelectedElement {
  readonly tag: string;
  readonly text: string;
  readonly place: Signal<Place>;
  readonly #projectId: string;
  /** The line, and its file as it was then. */
  readonly #picked: Promise<{ line: number; source: string } | undefined>;
  #lastSource: string | undefined;

  constructor(project: ProjectStore, { path, line, tag, text }: PickedElement) {
    this.tag = tag;
    this.text = text;
    this.#projectId = project.id;
    // After a failed build, Preview runs older files than the project has.
    const isCurrent = project.state.peek()?.build?.ok;
    this.place = signal(isCurrent ? { path, line } : { path });
    this.#picked = this.#read(path).then(
      // The file may also have been edited since the last build, as by an agent that is still at work.
      (source) => (isCurrent && source !== undefined && mayMake(source, line, tag) ? { line, source } : undefined),
      () => undefined,
    );
  }

  is({ path, line, tag, text }: PickedElement): boolean {
    const place = this.place.peek();
    return place.path === path && (place.line ? place.line === line : this.tag === tag && this.text === text);
  }

  /** Brings `place` up to date with the project's files. */
  readonly follow = coalesced(async () => {
    const picked = await this.#picked;
    if (!picked) {
      this.place.value = { path: this.place.peek().path };
      return;
    }
    const { path, source } = await this.#findFile(this.#lastSource ?? picked.source);
    this.#lastSource = source ?? this.#lastSource;
    const line = followLine(picked.source, source ?? "", picked.line, this.tag);
    this.place.value = { path, line, code: line ? source?.split("\n")[line - 1]?.trim() : undefined };
  });

  async #findFile(lastSource: string): Promise<{ path: string; source?: string }> {
    const { path } = this.place.peek();
    const source = await this.#read(path);
    if (source !== undefined) return { path, source };
    const { files } = await api("GET /v1/projects/{id}/files", { id: this.#projectId });
    const { size } = new Blob([lastSource]);
    for (const file of files.filter((file) => file.size === size).slice(0, MAX_LOOKALIKES))
      if ((await this.#read(file.path)) === lastSource) return { path: file.path, source: lastSource };
    return { path };
  }

  async #read(path: string): Promise<string | undefined> {
    // The path is the app's word, so it must not lead to another route.
    if (path.split("/").some((part) => /^\.{0,2}$/.test(part))) return undefined;
    try {
      return await (await request("GET /v1/projects/{id}/files/{path}", { id: this.#projectId, path })).text();
    } catch (error) {
      if (failedWith(error, "not_found")) return undefined;
      throw error;
    }
  }
}
