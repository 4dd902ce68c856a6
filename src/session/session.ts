import { retryable } from "cloudflare:durable-objects";
import { DurableObject } from "cloudflare:workers";
import pLimit from "p-limit";
import { lakebedState } from "../deploy/lakebed/records.ts";
import { slugOf } from "../lib/words.ts";
import { type Caller, type Person, principalOf, type Role } from "../protocol/accounts.ts";
import type { AppAddress } from "../protocol/addresses.ts";
import type { AppUrls, DeployBody, DeployTarget, ProjectDetail, ProjectState } from "../protocol/api.ts";
import type { AppRun } from "../protocol/app-runs.ts";
import { MAIN_CHAT } from "../protocol/chat-rules.ts";
import type { Domain } from "../protocol/domains.ts";
import { noSuchProject } from "../protocol/errors.ts";
import type { Consent, Replaced, Switched, Unconfirmed } from "../protocol/hosting.ts";
import type { LakebedState } from "../protocol/lakebed.ts";
import { CALLER_HEADER, type SessionApi } from "../protocol/objects.ts";
import type { BuildReply, DeployReply, LintReply } from "../protocol/operations.ts";
import { readSettings } from "../protocol/settings.ts";
import type { SetupTestBody } from "../protocol/setup.ts";
import { openSql } from "../storage/cloudflare.ts";
import { type Original, originalOf } from "../workspace/copy.ts";
import { AiSettings } from "./ai-settings.ts";
import type { NameRequest, Unclaimed } from "./app-names.ts";
import { type AppRequest, admitAppRequest, readAppRun, startOrResume } from "./app-run.ts";
import type { Chats } from "./chats.ts";
import { changeConnections, readConnections } from "./connections.ts";
import type { Contents } from "./contents.ts";
import { attachDomain, detachDomain, listDomains } from "./domains.ts";
import { type JsonBody, jsonBodyOf } from "./exec-reply.ts";
import { deleteFile, listFiles, moveFile, type Precondition, readFile, writeFile } from "./files.ts";
import type { History } from "./history.ts";
import { Lifecycle, type Parts, renameProject } from "./lifecycle.ts";
import { rename, restoreBackup, rollBack, takeDown } from "./live-app.ts";
import { type Members, spentInvite } from "./members.ts";
import { NamedCommands } from "./named-commands.ts";
import type { OpenProject, SessionEnv } from "./open-project.ts";
import { Pages } from "./pages.ts";
import type { ProjectFields } from "./project-record.ts";
import type { Repo } from "./repo.ts";
import type { IsWaiting } from "./running-command.ts";
import { changeSecrets, readSecrets } from "./secrets.ts";

/** One project. Routes call `admit` first; every other method trusts its caller. */
export class Session extends DurableObject<SessionEnv> implements SessionApi {
  readonly #sql = openSql(this.ctx.storage);
  readonly #pages = new Pages(this.ctx);
  readonly #life = new Lifecycle(this.env, this.ctx.storage, this.#sql, this.#pages);
  /** Repeats of one `POST /v1/apps` take turns. */
  readonly #appRequests = pLimit(1);
  readonly #commands = new NamedCommands();

  // What other requests ask on their way, and is safe to ask twice.
  static {
    const { admit, state, liveAddress, isBusyFor, disconnect } = Session.prototype;
    retryable(admit, state, liveAddress, isBusyFor, disconnect);
  }

  constructor(state: DurableObjectState, env: SessionEnv) {
    super(state, env);
    state.blockConcurrencyWhile(() => this.#life.open());
  }

  get #parts(): Parts {
    return this.#life.parts;
  }

  get #project(): OpenProject {
    return this.#parts.project;
  }

  async create(fields: ProjectFields, contents: Contents): Promise<void> {
    await this.#life.create(fields, contents);
    this.ctx.waitUntil(this.#project.operations.refreshPreview());
  }

  /** Makes the project and starts its pipeline run, or finds both. A refused request leaves nothing. */
  startApp(fields: ProjectFields, starter: string, request: AppRequest): Promise<string> {
    return this.#appRequests(async () => {
      const account = () => this.env.ACCOUNTS.getByName(request.caller.id);
      if (!this.#life.loaded) {
        await admitAppRequest(request, account(), readSettings(this.env));
        await account().claimRunSlot(fields.id);
        await this.#life.eraseIfPending();
        await this.create(fields, { kind: "starter", id: starter });
      }
      await account().markAppRun(fields.id);
      return startOrResume(this.#project, this.#parts.chats, request);
    });
  }

  async appRun(accountId: string): Promise<AppRun | undefined> {
    const parts = this.#life.loaded;
    return parts?.members.roleOf(accountId) && readAppRun(parts.project, parts.chats);
  }

  destroy(): Promise<void> {
    return this.#life.destroy();
  }

  exists(): boolean {
    return this.#life.loaded !== undefined;
  }

  /** Needs no project. It runs here because builds do. */
  async selfCheck(part: "compiler" | "sandbox"): Promise<string> {
    return (await import("./self-check.ts")).SELF_CHECKS[part]();
  }

  /** Refuses anyone who is not a member, in the same words as for a project that does not exist. */
  async admit(accountId: string, origin: string): Promise<Role> {
    const role = this.#roleOf(accountId);
    const { record } = this.#project;
    if (record.fields.origin === origin) return role;
    await record.reachedAt(origin);
    await this.#project.sendAddress();
    await this.#project.objects.preview().setGrants(await this.#project.grants());
    return role;
  }

  builderOrigin(): string | undefined {
    return this.#life.loaded?.project.record.fields.origin;
  }

  async liveAddress(): Promise<AppAddress | undefined> {
    return this.#life.loaded?.project.record.address;
  }

  #roleOf(accountId: string): Role {
    const role = this.#parts.members.roleOf(accountId);
    if (!role) throw noSuchProject();
    return role;
  }

  ownerId(): string {
    return this.#project.record.fields.ownerId;
  }

  state(): ProjectState {
    return this.#project.record.state;
  }

  async detail(caller: Caller): Promise<ProjectDetail> {
    const { record, objects } = this.#project;
    const token = await objects.preview().previewToken(principalOf(caller));
    return { ...record.state, role: this.#roleOf(caller.id), previewUrl: `/p/${record.fields.id}/${token}/` };
  }

  rename(name: string): Promise<void> {
    return renameProject(this.#parts, name);
  }

  async exportZip(): Promise<ReadableStream<Uint8Array>> {
    const { exportZip } = await import("../workspace/zip-export.ts");
    return exportZip(this.#project.workspace, slugOf(this.state().name));
  }

  original(): Promise<Original> {
    return originalOf(this.#project.workspace);
  }

  async join(person: Person, secret: string): Promise<void> {
    if (!this.#life.loaded) throw spentInvite();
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

  async disconnect(principal: string): Promise<void> {
    this.#pages.close(principal);
    const project = this.#life.loaded?.project;
    await project?.objects.live().revoke(principal);
    await project?.objects.preview().revoke(principal);
    await project?.versionPreview(principal.replace(/\/.*/, "")).revoke(principal);
  }

  async isBusyFor(accountId: string): Promise<boolean> {
    if (this.#appRequests.activeCount > 0) return true;
    return (await this.#life.loaded?.chats.isBusyFor(accountId)) ?? false;
  }

  async setAllowedHosts(allowedHosts: string[]): Promise<void> {
    const project = this.#project;
    await project.record.update({ allowedHosts: [...new Set(allowedHosts)] });
    await project.sendGrants();
  }

  async secretNames(): Promise<string[]> {
    return Object.keys(await readSecrets(this.#sql)).sort();
  }

  async stripeKey(): Promise<string | undefined> {
    return (await readConnections(this.#sql)).payments?.key;
  }

  async setStripeKey(key: string | undefined): Promise<void> {
    await changeConnections(this.#sql, { payments: key ? { key } : undefined });
    await this.#project.sendGrants();
  }

  /** `null` deletes it. */
  async setSecret(name: string, value: string | null): Promise<void> {
    await this.#sql.transaction((transaction) => changeSecrets(transaction, [[name, value]]));
    await this.#project.sendGrants();
  }

  rollBack(release: number, confirmed: string[]): Promise<Switched> {
    return rollBack(this.#project.as("person"), release, confirmed);
  }

  restoreBackup(backup: number, consent: Consent): Promise<Replaced | Unconfirmed> {
    return restoreBackup(this.#project.as("person"), backup, consent);
  }

  takeDown(): Promise<void> {
    return takeDown(this.#project.as("person"));
  }

  renameLive(slug: string, request: NameRequest): Promise<AppUrls | Unclaimed> {
    return rename(this.#project, slug, request);
  }

  domains(): Domain[] {
    return listDomains(this.#project);
  }

  attachDomain(hostname: string, request: NameRequest): Promise<Domain | Unclaimed> {
    return attachDomain(this.#project, hostname, request);
  }

  detachDomain(hostname: string): Promise<void> {
    return detachDomain(this.#project, hostname);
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
    return writeFile(this.#project.personFiles(), path, bytes, expected);
  }

  async deleteFile(path: string, expected: Precondition): Promise<void> {
    await this.#parts.history.keepEdits();
    return deleteFile(this.#project.personFiles(), path, expected);
  }

  moveFile(from: string, to: string): Promise<void> {
    return moveFile(this.#project.personFiles(), from, to);
  }

  /** Gives the result as JSON. A command with an `id` can be interrupted. */
  async exec(accountId: string, command: string, id: string | undefined, isWaiting: IsWaiting): Promise<JsonBody> {
    const exec = async (interrupt: AbortSignal, onOpenEnded: () => void) => {
      await this.#parts.history.keepEdits();
      return this.#project.exec(accountId, command, interrupt, onOpenEnded);
    };
    return jsonBodyOf(await this.#commands.run(accountId, id, exec, isWaiting));
  }

  async execResult(accountId: string, id: string, isWaiting: IsWaiting): Promise<JsonBody> {
    return jsonBodyOf(await this.#commands.resultOf(accountId, id, isWaiting));
  }

  interruptExec(accountId: string, id: string): void {
    this.#commands.interrupt(accountId, id);
  }

  build(): Promise<BuildReply> {
    return this.#project.operations.build();
  }

  lint(): Promise<LintReply> {
    return this.#project.operations.lint();
  }

  deploy(accountId: string, options: DeployBody): Promise<DeployReply> {
    return this.#project.operations.deploy(accountId, options);
  }

  setup() {
    return this.#project.operations.setup();
  }

  testSetup(body: SetupTestBody) {
    return this.#project.operations.testSetup(body);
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

  ai(): AiSettings {
    return new AiSettings(this.#project);
  }

  repo(): Repo {
    return this.#parts.repo;
  }

  override alarm(): Promise<void> {
    return this.#life.onAlarm();
  }

  /** Opens a page's socket. */
  override async fetch(request: Request): Promise<Response> {
    const chatId = new URL(request.url).searchParams.get("chat") ?? MAIN_CHAT;
    const caller: Caller = JSON.parse(request.headers.get(CALLER_HEADER) ?? "");
    const response = await this.#parts.chats.join(chatId, caller);
    // They may have been removed since they were admitted.
    if (!this.#life.loaded?.members.roleOf(caller.id)) this.#pages.close(caller.id);
    return response;
  }

  /** Pages only listen. */
  override webSocketMessage(): void {}
}
