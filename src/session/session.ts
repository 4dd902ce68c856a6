import { DurableObject } from "cloudflare:workers";
import pLimit from "p-limit";
import { migrateAgent } from "../agent/records/schema.ts";
import { lakebedState } from "../deploy/lakebed/records.ts";
import { type Caller, holderOf, type Person, type Role } from "../protocol/accounts.ts";
import type {
  CommandReport,
  DeployBody,
  DeployTarget,
  ExecResult,
  ProjectDetail,
  ProjectState,
} from "../protocol/api.ts";
import { UNNAMED_PROJECT } from "../protocol/api.ts";
import type { AppRun } from "../protocol/app-runs.ts";
import { MAIN_CHAT } from "../protocol/chat.ts";
import { noSuchProject } from "../protocol/errors.ts";
import type { Switched } from "../protocol/hosting.ts";
import type { LakebedState } from "../protocol/lakebed.ts";
import { CALLER_HEADER, type SessionApi } from "../protocol/objects.ts";
import { readSettings } from "../protocol/settings.ts";
import { slugOf } from "../protocol/words.ts";
import { prepareScratch } from "../runtime/scratch.ts";
import { hasPart, openSql } from "../storage/sql.ts";
import { migrateValues } from "../storage/values.ts";
import { migrateAttachments } from "../workspace/attachments.ts";
import { migrateVersions } from "../workspace/versions.ts";
import { Workspace } from "../workspace/workspace.ts";
import { Alarm } from "./alarm.ts";
import { type AppRequest, admitAppRequest, readAppRun, startOrResume } from "./app-run.ts";
import { Chats } from "./chats.ts";
import { type Contents, fill } from "./contents.ts";
import { deleteFile, listFiles, moveFile, type Precondition, readFile, writeFile } from "./files.ts";
import { History } from "./history.ts";
import { rename, rollBack, takeDown } from "./live-app.ts";
import { Members, spentInvite } from "./members.ts";
import { OpenProject, type SessionEnv } from "./open-project.ts";
import { Pages } from "./pages.ts";
import { type ProjectFields, ProjectRecord } from "./project-record.ts";
import { eraseRemains, type Remains, storedRemains } from "./remains.ts";
import { Repo } from "./repo.ts";
import { changeSecrets, readSecrets } from "./secrets.ts";

/** How soon the alarm erases what a crash left of a project that was being made or deleted. */
const ERASE_AFTER_MS = 5000;

interface Parts {
  project: OpenProject;
  history: History;
  chats: Chats;
  members: Members;
  repo: Repo;
}

/** One project. Routes call `admit` first; every other method trusts its caller. */
export class Session extends DurableObject<SessionEnv> implements SessionApi {
  readonly #sql = openSql(this.ctx.storage);
  readonly #pages = new Pages(this.ctx);
  readonly #alarm = new Alarm(this.ctx.storage, this.#sql);
  #loaded: Parts | undefined;
  #isBeingMade = false;
  /** Repeats of one `POST /v1/apps` take turns. */
  readonly #appRequests = pLimit(1);

  constructor(state: DurableObjectState, env: SessionEnv) {
    super(state, env);
    state.blockConcurrencyWhile(async () => {
      if (!(await hasPart(this.#sql, "named_values"))) return;
      await migrateValues(this.#sql);
      const fields = await ProjectRecord.read(this.#sql);
      if (fields && !(await storedRemains.get(this.#sql))) this.#loaded = await this.#load(fields);
    });
  }

  async #load(fields: ProjectFields): Promise<Parts> {
    const pages = this.#pages;
    const record = new ProjectRecord(this.#sql, fields, (project) => pages.send({ type: "project", project }));
    await prepareScratch(this.#sql);
    for (const migratePart of [migrateVersions, migrateAttachments, migrateAgent]) await migratePart(this.#sql);
    const workspace = await Workspace.open(this.#sql, (type) => {
      pages.send({ type });
      if (type === "files") this.#loaded?.history.noteChange();
    });
    const project = new OpenProject(this.env, this.ctx.storage, this.#sql, record, workspace, pages);
    const history: History = new History(project, pages, this.#alarm, () => chats.runs.isUnderWay());
    const repo = new Repo(project, history);
    const chats: Chats = new Chats(project, history.versions, {
      storage: this.ctx.storage,
      pages,
      alarm: this.#alarm,
      nameIfUnnamed: async (name) => (record.fields.name === UNNAMED_PROJECT ? this.rename(name) : undefined),
      pushToNewRepo: (accountId, name) => repo.pushForRun(accountId, name),
    });
    const members = await Members.open(this.#sql, fields, () => pages.send({ type: "members" }));
    return { project, history, chats, members, repo };
  }

  get #parts(): Parts {
    if (!this.#loaded) throw noSuchProject();
    return this.#loaded;
  }

  get #project(): OpenProject {
    return this.#parts.project;
  }

  async create(fields: ProjectFields, contents: Contents): Promise<void> {
    const { id, name, ownerId } = fields;
    this.#isBeingMade = true;
    try {
      await migrateValues(this.#sql);
      await this.#doom({ id, accountIds: [ownerId], slugs: [] });
      const parts = await this.#load(fields);
      await fill(parts.project, parts.repo, contents);
      await parts.history.versions.checkpoint("Created");
      await parts.project.account(ownerId).listProject({ id, name, role: "owner" });
      await ProjectRecord.write(this.#sql, fields);
      await storedRemains.delete(this.#sql);
      this.#loaded = parts;
    } catch (error) {
      await this.#eraseIfDoomed();
      throw error;
    } finally {
      this.#isBeingMade = false;
    }
    this.ctx.waitUntil(this.build());
  }

  /** Makes the project and starts its pipeline run, or finds both. A refused request leaves nothing. */
  startApp(fields: ProjectFields, files: Record<string, string>, request: AppRequest): Promise<string> {
    return this.#appRequests(async () => {
      const account = () => this.env.ACCOUNTS.getByName(request.caller.id);
      if (!this.#loaded) {
        await admitAppRequest(request, account(), readSettings(this.env));
        await account().claimRunSlot(fields.id);
        await this.#eraseIfDoomed();
        await this.create(fields, { kind: "files", files });
      }
      await account().markAppRun(fields.id);
      return startOrResume(this.#project, this.#parts.chats, request);
    });
  }

  async appRun(accountId: string): Promise<AppRun | undefined> {
    const parts = this.#loaded;
    return parts?.members.roleOf(accountId) && readAppRun(parts.project, parts.chats);
  }

  /** Deletes the project, its Preview and its live app, with all that they store. */
  async destroy(): Promise<void> {
    const { project, chats, members } = this.#parts;
    await chats.stopAll(() => true);
    await project.as("person").inTurn(async () => {
      const { id, live } = project.record.fields;
      const slugs = live ? [live.slug, ...(await project.objects.live().slugs())] : [];
      await this.#doom({ id, accountIds: members.list().map((member) => member.id), slugs });
      this.#loaded = undefined;
      this.#pages.close();
      await this.#eraseIfDoomed();
    });
  }

  async #doom(remains: Remains): Promise<void> {
    await this.#alarm.ringWithin(ERASE_AFTER_MS);
    await storedRemains.set(this.#sql, remains);
  }

  async #eraseIfDoomed(): Promise<void> {
    const remains = (await hasPart(this.#sql, "named_values")) && (await storedRemains.get(this.#sql));
    if (!remains) return;
    await eraseRemains(this.env, remains);
    await this.ctx.storage.deleteAll();
    this.#alarm.forget();
  }

  exists(): boolean {
    return this.#loaded !== undefined;
  }

  /** Needs no project. It runs here because builds do. */
  async selfCheck(part: "compiler" | "sandbox"): Promise<string> {
    return (await import("./self-check.ts")).SELF_CHECKS[part]();
  }

  /** Refuses anyone who is not a member, in the same words as for a project that does not exist. */
  async admit(accountId: string, origin: string): Promise<Role> {
    const role = this.#roleOf(accountId);
    const { record } = this.#project;
    if (record.fields.origin !== origin) await record.update({ origin });
    return role;
  }

  #roleOf(accountId: string): Role {
    const role = this.#parts.members.roleOf(accountId);
    if (!role) throw noSuchProject();
    return role;
  }

  state(): ProjectState {
    return this.#project.record.state;
  }

  async detail(caller: Caller): Promise<ProjectDetail> {
    const { record, objects } = this.#project;
    const token = await objects.preview().previewToken(holderOf(caller));
    return { ...record.state, role: this.#roleOf(caller.id), previewUrl: `/p/${record.fields.id}/${token}/` };
  }

  async rename(name: string): Promise<void> {
    const { project, members } = this.#parts;
    await project.record.update({ name });
    for (const { id, role } of members.list())
      await project.account(id).listProject({ id: project.record.fields.id, name, role });
  }

  async exportZip(): Promise<ReadableStream<Uint8Array>> {
    const { exportZip } = await import("../workspace/zip-export.ts");
    return exportZip(this.#project.workspace, slugOf(this.state().name));
  }

  async join(person: Person, secret: string): Promise<void> {
    if (!this.#loaded) throw spentInvite();
    const role = await this.#parts.members.join(person, secret);
    const { id, name } = this.state();
    await this.#project.account(person.id).listProject({ id, name, role });
  }

  async removeMember(accountId: string): Promise<void> {
    await this.#parts.members.remove(accountId);
    await this.disconnect(accountId);
    await this.#project.versionPreview(accountId).erase();
    await this.#project.account(accountId).unlistProject(this.state().id);
    await this.#parts.chats.stopAll(({ author }) => author.id === accountId);
  }

  async disconnect(holder: string): Promise<void> {
    this.#pages.close(holder);
    const project = this.#loaded?.project;
    await project?.objects.preview().revokePreview(holder);
    await project?.versionPreview(holder.replace(/\/.*/, "")).revokePreview(holder);
  }

  async isBusyFor(accountId: string): Promise<boolean> {
    if (this.#appRequests.activeCount > 0) return true;
    return (await this.#loaded?.chats.isBusyFor(accountId)) ?? false;
  }

  async setAllowedHosts(allowedHosts: string[]): Promise<void> {
    const project = this.#project;
    await project.record.update({ allowedHosts: [...new Set(allowedHosts)] });
    await project.sendGrants();
  }

  async secretNames(): Promise<string[]> {
    return Object.keys(await readSecrets(this.#sql)).sort();
  }

  /** `null` deletes it. */
  async setSecret(name: string, value: string | null): Promise<void> {
    await this.#sql.transaction((transaction) => changeSecrets(transaction, [[name, value]]));
    await this.#project.sendGrants();
  }

  rollBack(release: number, confirmed: string[]): Promise<Switched> {
    return rollBack(this.#project.as("person"), release, confirmed);
  }

  takeDown(): Promise<void> {
    return takeDown(this.#project.as("person"));
  }

  renameLive(slug: string): Promise<void> {
    return rename(this.#project.as("person"), slug);
  }

  setTarget(target: DeployTarget): Promise<void> {
    return this.#project.record.update({ target });
  }

  lakebed(): Promise<LakebedState> {
    return lakebedState(this.#sql);
  }

  resetPreview(): Promise<void> {
    return this.#project.objects.preview().resetData();
  }

  listFiles() {
    return listFiles(this.#project.workspace);
  }

  readFile(path: string) {
    return readFile(this.#project.workspace, path);
  }

  writeFile(path: string, bytes: Uint8Array, expected: Precondition): Promise<string> {
    return writeFile(this.#project.personFiles, path, bytes, expected);
  }

  async deleteFile(path: string, expected: Precondition): Promise<void> {
    await this.#parts.history.keepEdits();
    return deleteFile(this.#project.personFiles, path, expected);
  }

  moveFile(from: string, to: string): Promise<void> {
    return moveFile(this.#project.personFiles, from, to);
  }

  async exec(accountId: string, command: string): Promise<ExecResult> {
    await this.#parts.history.keepEdits();
    return this.#project.exec(accountId, command);
  }

  build(): Promise<CommandReport> {
    return this.#project.build();
  }

  lint(): Promise<CommandReport> {
    return this.#project.report(async (project) =>
      (await import("../shell/commands/lint.ts")).lint(project, await project.source(), await project.target()),
    );
  }

  deploy(accountId: string, options: DeployBody): Promise<CommandReport> {
    return this.#project.report(
      async (project) => (await import("../shell/commands/deploy.ts")).deploy(project, options),
      accountId,
    );
  }

  chats(): Chats {
    return this.#parts.chats;
  }

  history(): History {
    return this.#parts.history;
  }

  members(): Members {
    return this.#parts.members;
  }

  repo(): Repo {
    return this.#parts.repo;
  }

  override async alarm(): Promise<void> {
    this.#alarm.forget();
    if (this.#isBeingMade) return this.#alarm.ringWithin(ERASE_AFTER_MS);
    if (!this.#loaded) return this.#eraseIfDoomed();
    await this.#loaded.chats.wake();
    await this.#loaded?.history.keepEditsIfPaused();
  }

  /** Opens a page's socket. */
  override async fetch(request: Request): Promise<Response> {
    const chatId = new URL(request.url).searchParams.get("chat") ?? MAIN_CHAT;
    const caller: Caller = JSON.parse(request.headers.get(CALLER_HEADER) ?? "");
    const response = await this.#parts.chats.join(chatId, caller);
    // They may have been removed since they were admitted.
    if (!this.#loaded?.members.roleOf(caller.id)) this.#pages.close(caller.id);
    return response;
  }

  /** Pages only listen. */
  override webSocketMessage(): void {}
}
