import { migrateAgent } from "../agent/records/schema.ts";
import { prepareScratch } from "../checks/scratch.ts";
import { migrateScreenshots } from "../checks/screenshots.ts";
import { releaseHeld } from "../packages/held.ts";
import { UNNAMED_PROJECT } from "../protocol/api.ts";
import { noSuchProject } from "../protocol/errors.ts";
import { slugNameOfHost } from "../protocol/objects.ts";
import { readAppsSettings } from "../protocol/settings.ts";
import { hasPart, type Sql } from "../storage/sql.ts";
import { migrateValues } from "../storage/values.ts";
import { migrateAttachments } from "../workspace/attachments.ts";
import { migrateVersions } from "../workspace/versions.ts";
import { Workspace } from "../workspace/workspace.ts";
import { Alarm } from "./alarm.ts";
import { Chats } from "./chats.ts";
import { type Contents, fill } from "./contents.ts";
import { History } from "./history.ts";
import { Members } from "./members.ts";
import { OpenProject, type SessionEnv } from "./open-project.ts";
import type { Pages } from "./pages.ts";
import { eraseElsewhere, type PendingErasure, storedErasure } from "./pending-erasure.ts";
import { type ProjectFields, ProjectRecord } from "./project-record.ts";
import { Repo } from "./repo.ts";

/** How soon the alarm erases what a crash left of a project that was being made or deleted. */
const ERASE_AFTER_MS = 5000;

export interface Parts {
  project: OpenProject;
  history: History;
  chats: Chats;
  members: Members;
  repo: Repo;
}

/** Renames it in each member's list too. */
export async function renameProject({ project, members }: Parts, name: string): Promise<void> {
  await project.record.update({ name });
  for (const { id, role } of members.list())
    await project.account(id).listProject({ id: project.record.fields.id, name, role });
}

/** Makes, opens and deletes a Session's project, so that a crash leaves it whole or gone. */
export class Lifecycle {
  readonly #env: SessionEnv;
  readonly #storage: DurableObjectStorage;
  readonly #sql: Sql;
  readonly #pages: Pages;
  readonly #alarm: Alarm;
  #loaded: Parts | undefined;
  #isBeingMade = false;
  #building: Promise<void> | undefined;

  constructor(env: SessionEnv, storage: DurableObjectStorage, sql: Sql, pages: Pages) {
    this.#env = env;
    this.#storage = storage;
    this.#sql = sql;
    this.#pages = pages;
    this.#alarm = new Alarm(storage, sql);
  }

  get loaded(): Parts | undefined {
    return this.#loaded;
  }

  get parts(): Parts {
    if (!this.#loaded) throw noSuchProject();
    return this.#loaded;
  }

  /** Loads the stored project, if there is one. */
  async open(): Promise<void> {
    if (!(await hasPart(this.#sql, "named_values"))) return;
    await migrateValues(this.#sql);
    const fields = await ProjectRecord.read(this.#sql);
    if (fields && !(await storedErasure.get(this.#sql))) this.#loaded = await this.#load(fields);
    await this.#loaded?.project.builds.resume();
  }

  async #load(fields: ProjectFields): Promise<Parts> {
    const pages = this.#pages;
    const record = new ProjectRecord(this.#sql, fields, readAppsSettings(this.#env), (project) =>
      pages.send({ type: "project", project }),
    );
    await prepareScratch(this.#sql);
    for (const migratePart of [migrateVersions, migrateAttachments, migrateScreenshots, migrateAgent])
      await migratePart(this.#sql);
    const workspace = await Workspace.open(this.#sql, (type) => {
      pages.send({ type });
      if (type !== "files") return;
      this.#loaded?.history.noteChange();
      this.#loaded?.project.builds.noteChange();
    });
    const project = new OpenProject(this.#env, this.#storage, this.#sql, record, workspace, pages, this.#alarm);
    const history: History = new History(project, this.#alarm, () => chats.runs.isUnderWay());
    const repo = new Repo(project, history);
    const chats: Chats = new Chats(project, history.versions, {
      storage: this.#storage,
      pages,
      alarm: this.#alarm,
      nameIfUnnamed: async (name) =>
        record.fields.name === UNNAMED_PROJECT ? renameProject(this.parts, name) : undefined,
      pushToNewRepo: (accountId, name) => repo.pushForRun(accountId, name),
    });
    const members = await Members.open(this.#sql, fields, () => pages.send({ type: "members" }));
    return { project, history, chats, members, repo };
  }

  async create(fields: ProjectFields, contents: Contents): Promise<void> {
    const { id, name, ownerId } = fields;
    this.#isBeingMade = true;
    try {
      await migrateValues(this.#sql);
      await this.#scheduleErasure({ id, accountIds: [ownerId], slugs: [] });
      const parts = await this.#load(fields);
      await fill(parts.project, parts.repo, contents);
      await parts.history.versions.checkpoint("Created");
      await parts.project.account(ownerId).listProject({ id, name, role: "owner" });
      await ProjectRecord.write(this.#sql, fields);
      await storedErasure.delete(this.#sql);
      this.#loaded = parts;
    } catch (error) {
      await this.eraseIfPending();
      throw error;
    } finally {
      this.#isBeingMade = false;
    }
  }

  /** Deletes the project, its Preview and its live app, with all that they store. */
  async destroy(): Promise<void> {
    const { project, chats, members } = this.parts;
    await chats.stopAll(() => true);
    await project.as("person").inTurn(async () => {
      const { id, live } = project.record.fields;
      const domains = live?.domains?.map(({ hostname }) => slugNameOfHost(hostname)) ?? [];
      const slugs = live ? [live.slug, ...(await project.objects.live().slugs()), ...domains] : [];
      await this.#scheduleErasure({ id, accountIds: members.list().map((member) => member.id), slugs });
      this.#loaded = undefined;
      this.#pages.close();
      await this.eraseIfPending();
    });
  }

  async #scheduleErasure(erasure: PendingErasure): Promise<void> {
    await this.#alarm.ringWithin(ERASE_AFTER_MS);
    await storedErasure.set(this.#sql, erasure);
  }

  async eraseIfPending(): Promise<void> {
    const erasure = (await hasPart(this.#sql, "named_values")) && (await storedErasure.get(this.#sql));
    if (!erasure) return;
    await eraseElsewhere(this.#env, erasure);
    await releaseHeld(this.#sql, this.#env.PACKAGES, erasure.id);
    await this.#storage.deleteAll();
    this.#alarm.forget();
  }

  async #catchUp(project: OpenProject): Promise<void> {
    await project.operations.catchUp();
    this.#building = undefined;
    await this.#loaded?.project.builds.resume();
  }

  async onAlarm(): Promise<void> {
    this.#alarm.forget();
    if (this.#isBeingMade) return this.#alarm.ringWithin(ERASE_AFTER_MS);
    if (!this.#loaded) return this.eraseIfPending();
    const { project, chats } = this.#loaded;
    await chats.wake();
    // The build may wait long for its turn, and the alarm must be free to ring meanwhile.
    if (await project.builds.isDue(await chats.runs.isUnderWay())) this.#building ??= this.#catchUp(project);
    await this.#loaded?.history.keepEditsIfPaused();
  }
}
