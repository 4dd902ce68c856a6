import { DurableObject } from "cloudflare:workers";
import { migrateAgent } from "../agent/records/schema.ts";
import { lakebedState } from "../deploy/lakebed/records.ts";
import type { CommandReport, DeployBody, DeployTarget, ExecResult, ProjectDetail } from "../protocol/api.ts";
import { MAIN_CHAT } from "../protocol/chat.ts";
import { ApiError } from "../protocol/errors.ts";
import type { Switched } from "../protocol/hosting.ts";
import type { LakebedState } from "../protocol/lakebed.ts";
import { prepareScratch } from "../runtime/scratch.ts";
import { hasPart, openSql } from "../storage/sql.ts";
import { migrateValues } from "../storage/values.ts";
import { migrateAttachments } from "../workspace/attachments.ts";
import { migrateVersions } from "../workspace/versions.ts";
import { Workspace } from "../workspace/workspace.ts";
import { Alarm } from "./alarm.ts";
import { Chats } from "./chats.ts";
import { deleteFile, listFiles, type Precondition, readFile, writeFile } from "./files.ts";
import { History } from "./history.ts";
import { rename, rollBack, takeDown } from "./live-app.ts";
import { OpenProject, type SessionEnv } from "./open-project.ts";
import { Pages } from "./pages.ts";
import { type ProjectFields, ProjectRecord } from "./project-record.ts";
import { changeSecrets, readSecrets } from "./secrets.ts";

const noSuchProject = () => new ApiError("not_found", "There is no such project");

/** One project. Routes call `admit` first; every other method trusts its caller. */
export class Session extends DurableObject<SessionEnv> {
  readonly #sql = openSql(this.ctx.storage);
  readonly #pages = new Pages(this.ctx);
  readonly #alarm = new Alarm(this.ctx.storage, this.#sql);
  #loaded: { project: OpenProject; history: History; chats: Chats } | undefined;

  constructor(state: DurableObjectState, env: SessionEnv) {
    super(state, env);
    state.blockConcurrencyWhile(async () => {
      if (!(await hasPart(this.#sql, "named_values"))) return;
      await migrateValues(this.#sql);
      const fields = await ProjectRecord.read(this.#sql);
      if (fields) await this.#load(fields);
    });
  }

  async #load(fields: ProjectFields): Promise<void> {
    const record = new ProjectRecord(this.#sql, fields, (project) => this.#pages.send({ type: "project", project }));
    await prepareScratch(this.#sql);
    for (const migratePart of [migrateVersions, migrateAttachments, migrateAgent]) await migratePart(this.#sql);
    const workspace = await Workspace.open(this.#sql, () => {
      this.#pages.send({ type: "files" });
      this.#parts.history.noteChange();
    });
    const project = new OpenProject(this.env, this.ctx.storage, this.#sql, record, workspace);
    const history: History = new History(project, this.#pages, this.#alarm, () => chats.runs.isUnderWay());
    const surroundings = { storage: this.ctx.storage, pages: this.#pages, alarm: this.#alarm };
    const chats: Chats = new Chats(project, history.versions, surroundings);
    this.#loaded = { project, history, chats };
  }

  get #parts() {
    if (!this.#loaded) throw noSuchProject();
    return this.#loaded;
  }

  get #project(): OpenProject {
    return this.#parts.project;
  }

  async create(fields: ProjectFields, files: Record<string, string>): Promise<void> {
    await migrateValues(this.#sql);
    await this.#load(fields);
    await this.#project.workspace.change(async (draft, transaction) => {
      for (const [path, text] of Object.entries(files)) draft.write(path, Buffer.from(text));
      await ProjectRecord.write(transaction, fields);
    });
    await this.#parts.history.versions.checkpoint("Created");
    this.ctx.waitUntil(this.build());
  }

  exists(): boolean {
    return this.#loaded !== undefined;
  }

  /** Needs no project. It runs here because builds do. */
  async selfCheck(part: "compiler" | "sandbox"): Promise<string> {
    return (await import("./self-check.ts")).SELF_CHECKS[part]();
  }

  /** Refuses anyone who is not a member, in the same words as for a project that does not exist. */
  async admit(accountId: string, origin: string): Promise<void> {
    const { record } = this.#project;
    if (record.fields.ownerId !== accountId) throw noSuchProject();
    if (record.fields.origin !== origin) await record.update({ origin });
  }

  async detail(accountId: string): Promise<ProjectDetail> {
    const { record, objects } = this.#project;
    const token = await objects.preview().previewToken(accountId);
    return { ...record.state, previewUrl: `/p/${record.fields.id}/${token}/` };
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

  async lakebed(accountId: string): Promise<LakebedState> {
    if (this.#project.record.fields.ownerId !== accountId)
      throw new ApiError("forbidden", "Only the project's owner can see its claim link");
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

  async exec(accountId: string, command: string): Promise<ExecResult> {
    await this.#parts.history.keepEdits();
    return this.#project.exec(accountId, command);
  }

  build(): Promise<CommandReport> {
    return this.#project.build();
  }

  deploy(options: DeployBody): Promise<CommandReport> {
    return this.#project.report(async (project) =>
      (await import("../shell/commands/deploy.ts")).deploy(project, options),
    );
  }

  /** Chats and their runs. */
  chats(): Chats {
    return this.#parts.chats;
  }

  /** Versions. */
  history(): History {
    return this.#parts.history;
  }

  override async alarm(): Promise<void> {
    this.#alarm.rang();
    await this.#loaded?.chats.wake();
    await this.#loaded?.history.keepEditsIfPaused();
  }

  /** Opens a page's socket. */
  override async fetch(request: Request): Promise<Response> {
    const chatId = new URL(request.url).searchParams.get("chat") ?? MAIN_CHAT;
    return this.#parts.chats.join(chatId);
  }

  /** Pages only listen. */
  override webSocketMessage(): void {}
}
