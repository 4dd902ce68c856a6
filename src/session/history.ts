import { RpcTarget } from "cloudflare:workers";
import { clock, msSince } from "../lib/clock.ts";
import type { Caller } from "../protocol/accounts.ts";
import { ApiError } from "../protocol/errors.ts";
import { formatMegabytes } from "../protocol/limits.ts";
import {
  type FileDiff,
  MAX_VERSION_DATA_BYTES,
  type RestoreBody,
  type UndoEffects,
  type Version,
  type VersionDiffQuery,
} from "../protocol/versions.ts";
import { undoneRuns } from "../workspace/history/lineage.ts";
import { draftTree } from "../workspace/stored-tree.ts";
import { MANUAL_EDITS, type Versions } from "../workspace/versions.ts";
import type { Alarm } from "./alarm.ts";
import type { OpenProject } from "./open-project.ts";

/** How long files must rest before a person's edits become a version. */
const PAUSE_MS = 3000;
const MAX_PLANS = 3;

const whyNotKept = (state: Version["data"]): string =>
  state === "too_large" ? `it held more than ${formatMegabytes(MAX_VERSION_DATA_BYTES)}` : "it could not be read";

/** When versions are made, and what restoring one does. A run makes its own. */
export class History extends RpcTarget {
  readonly versions: Versions;
  readonly #project: OpenProject;
  readonly #alarm: Alarm;
  readonly #isRunUnderWay: () => Promise<boolean>;
  #changedAt = 0;
  /** Starts true: a restart may have come between an edit and its version. */
  #mayHaveEdits = true;

  constructor(project: OpenProject, alarm: Alarm, isRunUnderWay: () => Promise<boolean>) {
    super();
    this.#project = project;
    this.#alarm = alarm;
    this.#isRunUnderWay = isRunUnderWay;
    this.versions = project.versions;
  }

  noteChange(): void {
    this.#changedAt = clock.now();
    this.#mayHaveEdits = true;
    this.#alarm.ringWithin(PAUSE_MS).catch(console.error);
  }

  async keepEditsIfPaused(): Promise<void> {
    const wait = PAUSE_MS - msSince(this.#changedAt);
    if (wait > 0) return this.#alarm.ringWithin(wait);
    await this.keepEdits();
    await this.#project.workspace.collect();
  }

  /** Makes a version of a person's edits now, as before a step that could destroy them. */
  async keepEdits(): Promise<void> {
    if (!this.#mayHaveEdits) return;
    if (await this.#isRunUnderWay()) return this.versions.keepEditsDuringRun();
    this.#mayHaveEdits = false;
    await this.versions.checkpoint(MANUAL_EDITS);
  }

  list(): Promise<Version[]> {
    return this.versions.list();
  }

  async undoneRuns(): Promise<string[]> {
    return undoneRuns(await this.versions.steps());
  }

  async bookmark(id: string, name: string | null, currentData: boolean): Promise<Version> {
    return this.versions.rename(currentData ? await this.versions.withCurrentData(id) : id, name);
  }

  /** What a version changed: since `from`, or else since the one before it. */
  async diff(id: string, { from, run }: VersionDiffQuery): Promise<FileDiff[]> {
    if (from && run) {
      const { runChanges } = await import("../workspace/history/run-changes.ts");
      return runChanges(this.versions, run, from, (await this.versions.get(id)).id);
    }
    const { diffTrees } = await import("../workspace/diff.ts");
    return diffTrees(
      await (from ? this.versions.source(from) : this.versions.sourceBefore(id)),
      await this.versions.source(id),
    );
  }

  async refuseDuringRun(): Promise<void> {
    if (await this.#isRunUnderWay()) throw new ApiError("conflict", "A run is under way. Stop it, or wait for its end");
  }

  /** Makes a version of the files and of Preview's data as they are now. */
  async save(name: string | null): Promise<Version> {
    await this.refuseDuringRun();
    return this.versions.rename(await this.versions.checkpoint("Saved", { always: true }), name);
  }

  async #dataOf({ id, data: state }: Version): Promise<Uint8Array[]> {
    const data = await this.versions.data(id);
    if (data) return data;
    throw new ApiError(
      "limit_reached",
      `Preview's data was not kept with this version: ${whyNotKept(state)}. Restore the files alone`,
    );
  }

  /** Data that is about to be replaced needs a version of its own, even when the files have one. */
  async #keepBeforeReplacing(mustKeepRows: boolean): Promise<void> {
    const { data } = await this.versions.get(await this.versions.checkpoint("Before a restore", { always: true }));
    if (data === "kept" || !mustKeepRows) return;
    throw new ApiError(
      "limit_reached",
      `Preview's present data would be lost. No version could keep it: ${whyNotKept(data)}. ` +
        "Restore the files alone, or reset Preview's data first",
    );
  }

  async preview(caller: Caller, id: string, withData: boolean): Promise<string> {
    const data = withData ? await this.#dataOf(await this.versions.get(id)) : undefined;
    return (await import("./version-preview.ts")).previewVersion(this.#project, this.versions, caller, id, data);
  }

  async #planUndo(id: string) {
    const { planUndo } = await import("../workspace/history/undo.ts");
    const { workspace } = this.#project;
    // Planning pauses, and a plan made before someone's edit would take that edit back.
    for (let tries = 0; tries < MAX_PLANS; tries++) {
      const planned = await workspace.source();
      const undo = await planUndo(this.versions, workspace.tree, id);
      if (workspace.isCurrent(planned)) return undo;
    }
    throw new ApiError("conflict", "The files keep changing. Try again once they rest");
  }

  async undoEffects(id: string): Promise<UndoEffects> {
    const { turns, kept, lost } = await this.#planUndo(id);
    return { turns, kept, lost };
  }

  /** Gives the version that it adds. */
  async restore(id: string, { data: withData, keepEdits, keepRows }: RestoreBody): Promise<Version> {
    const { versions } = this;
    const version = await versions.get(id);
    const data = withData ? await this.#dataOf(version) : undefined;
    await this.refuseDuringRun();
    await (data ? this.#keepBeforeReplacing(keepRows) : versions.checkpoint(MANUAL_EDITS));

    const undo = keepEdits ? await this.#planUndo(id) : undefined;
    const tree = undo?.tree ?? (await versions.tree(id));
    await this.#project.personFiles().change((draft) => {
      draftTree(draft, tree);
      for (const [hash, bytes] of undo?.contents ?? []) draft.contents.set(hash, bytes);
    });
    const label = `Restored version ${version.id}${undo?.kept.length ? ", keeping later edits" : ""}`;
    const refresh = () => this.#project.operations.refreshPreview();
    // The build comes first, so that the rows meet the schema that they were written for.
    const replaceData = data && (() => refresh().then(() => this.#project.objects.preview().loadRows(data)));
    const added = await versions.checkpoint(label, { always: true, restores: version.id, replaceData });
    if (!data) await refresh();
    return versions.get(added);
  }
}
