import pLimit from "p-limit";
import { recordSaves } from "../agent/records/unread-saves.ts";
import { withoutSecrets } from "../lib/redact.ts";
import type { Project } from "../operations/project.ts";
import { previewLinkOf } from "../protocol/addresses.ts";
import type { ExecResult } from "../protocol/api.ts";
import { APP_OWNER, type AppGrants } from "../protocol/app.ts";
import type { AppHostApi } from "../protocol/app-host.ts";
import type { BrowserSource } from "../protocol/browser.ts";
import { noLiveApp } from "../protocol/hosting.ts";
import {
  type AccountApi,
  type Accounts,
  appHostName,
  type ProjectObjects,
  type SlugApi,
  versionHostName,
} from "../protocol/objects.ts";
import type { Packages } from "../protocol/packages.ts";
import { profileOf } from "../protocol/profile.ts";
import { readSettings, type Settings, settingsFor } from "../protocol/settings.ts";
import { MAX_VERSION_DATA_BYTES } from "../protocol/versions.ts";
import type { Shell } from "../shell/shell.ts";
import { yieldingSql } from "../shell/yielding.ts";
import type { Sql } from "../storage/sql.ts";
import { type FileAccess, observedAccess } from "../workspace/access.ts";
import { Versions } from "../workspace/versions.ts";
import type { Workspace } from "../workspace/workspace.ts";
import type { Alarm } from "./alarm.ts";
import { readConnections } from "./connections.ts";
import { Operations } from "./operations.ts";
import type { Pages } from "./pages.ts";
import { PreviewBuilds } from "./preview-builds.ts";
import type { ProjectRecord } from "./project-record.ts";
import { readSecrets, takingEnvFiles } from "./secrets.ts";

export interface SessionEnv {
  ACCOUNTS: Accounts;
  APP_HOSTS: { getByName(name: string): AppHostApi };
  SLUGS: { getByName(name: string): SlugApi };
  PACKAGES: Packages;
  /** Only on Cloudflare. */
  BROWSER?: BrowserSource;
  APPS_DOMAIN?: string;
}

const MAX_BUILD_ERROR_CHARACTERS = 20_000;

/** A project in memory: its files, its record and its shells, and the view of them that commands are given. */
export class OpenProject {
  readonly sql: Sql;
  readonly record: ProjectRecord;
  readonly workspace: Workspace;
  readonly versions: Versions;
  readonly builds: PreviewBuilds;
  readonly objects: ProjectObjects;
  readonly operations: Operations;
  readonly #env: SessionEnv;
  readonly #storage: DurableObjectStorage;
  readonly #pages: Pages;
  readonly #shells = new Map<string, Promise<Shell>>();
  readonly #turns = pLimit(1);
  readonly #gitTurns = pLimit(1);

  constructor(
    env: SessionEnv,
    storage: DurableObjectStorage,
    sql: Sql,
    record: ProjectRecord,
    workspace: Workspace,
    pages: Pages,
    alarm: Alarm,
  ) {
    const { id } = record.fields;
    this.#env = env;
    this.#storage = storage;
    this.#pages = pages;
    this.sql = sql;
    this.record = record;
    this.workspace = workspace;
    this.versions = new Versions(sql, workspace, {
      exportData: (known) => this.objects.preview().dumpRows(MAX_VERSION_DATA_BYTES, known),
      onChange: () => pages.send({ type: "versions" }),
    });
    this.builds = new PreviewBuilds(sql, workspace, alarm);
    const projectFor = (accountId = record.fields.ownerId) => this.as("person", () => accountId);
    this.operations = new Operations(projectFor, this.builds);
    // A stub breaks for good when its object is reset, so each use takes a new one.
    this.objects = {
      preview: () => env.APP_HOSTS.getByName(appHostName(id, "preview")),
      live: () => env.APP_HOSTS.getByName(appHostName(id, "live")),
      checked: () => env.APP_HOSTS.getByName(appHostName(id, "check")),
      slug: (name) => env.SLUGS.getByName(name),
    };
  }

  /** The workspace for one request or shell of a person's. What is saved through it, the agent must read before it overwrites. */
  personFiles(): FileAccess {
    const files = observedAccess(this.versions.filesFor("person"), {
      onChange: (draft, transaction) => {
        this.builds.notePersonsEdit();
        return recordSaves(draft, transaction);
      },
    });
    return takingEnvFiles(files, () => this.sendGrants());
  }

  async grants(): Promise<AppGrants> {
    const env = { ...(await readSecrets(this.sql)), OWNER_USER_ID: APP_OWNER.userId };
    const { id, ownerId, origin, allowedHosts } = this.record.fields;
    return {
      env,
      allowedHosts,
      ownerId,
      previewLink: previewLinkOf(origin, id),
      connections: await readConnections(this.sql),
    };
  }

  /** Tells open pages, Preview and the live app of changed secrets or hosts. */
  async sendGrants(): Promise<void> {
    this.#pages.send({ type: "grants" });
    await this.objects.preview().setGrants(await this.grants());
    if (this.record.fields.live) await this.objects.live().setGrants(await this.grants());
  }

  /** Tells the live app where it is. */
  async sendAddress(): Promise<void> {
    const { address } = this.record;
    if (address) await this.objects.live().setAddress(address);
  }

  get settings(): Settings {
    return readSettings(this.#env);
  }

  account(accountId: string): AccountApi {
    return this.#env.ACCOUNTS.getByName(accountId);
  }

  versionPreview(accountId: string): AppHostApi {
    return this.#env.APP_HOSTS.getByName(versionHostName(this.record.fields.id, accountId));
  }

  /** `accountId` gives the user who asks, or for whom the agent works at that moment. */
  as(actor: Project["actor"], accountId = () => this.record.fields.ownerId): Project {
    const { sql, objects, record } = this;
    const account = () => this.account(accountId());
    const lakebedToken = async () =>
      (await this.account(record.fields.ownerId).lakebedToken()) ??
      settingsFor({ isTrusted: await account().isTrusted() }, this.settings).LAKEBED_TOKEN;
    return {
      id: record.fields.id,
      actor,
      account,
      isOwnerTrusted: () => this.account(record.fields.ownerId).isTrusted(),
      sql: yieldingSql(sql),
      flush: () => sql.get("SELECT 1").then(() => this.#storage.sync()),
      objects,
      settings: () => this.settings,
      browser: () => {
        const url = this.settings.BROWSER_CDP_URL;
        return url === "none" ? undefined : (url ?? this.#env.BROWSER);
      },
      inTurn: this.#turns,
      inGitTurn: this.#gitTurns,
      files: () => (actor === "person" ? this.personFiles() : this.versions.filesFor(actor)),
      source: () => this.workspace.source(),
      packageStore: () => ({
        projectId: record.fields.id,
        open: async (id) =>
          (await import("../packages/store.ts")).openPackage(this.#env.PACKAGES, sql, record.fields.id, id),
      }),
      name: async () => record.fields.name,
      target: async () => record.fields.target,
      setTarget: (target) => record.update({ target }),
      profile: async (source, target = record.fields.target) =>
        profileOf({
          target,
          dialect: await (await import("../compiler/dialect.ts")).dialectOf(source),
          hasLakebedToken: target === "lakebed" && Boolean(await lakebedToken()),
          settings: this.settings,
          origin: record.fields.origin,
        }),
      lakebedToken,
      recordLakebed: (lakebed) => record.update({ lakebed }),
      showDeployStep: (step, state) => this.#pages.send({ type: "deploy", step, state }),
      secrets: () => readSecrets(sql),
      grants: () => this.grants(),
      origin: async () => record.fields.origin,
      slug: async () => record.fields.live?.slug,
      recordLive: async (live) => {
        await record.update({ live: { ...record.fields.live, ...live } });
        await this.sendAddress();
      },
      liveUrls: () => {
        if (!record.urls) throw noLiveApp();
        return record.urls;
      },
      recordBuild: async (source, outcome) => {
        const {
          ok,
          error,
          serving = record.fields.build?.serving ?? null,
        } = withoutSecrets(outcome, await readSecrets(sql));
        await record.update({ build: { ok, error: error?.slice(0, MAX_BUILD_ERROR_CHARACTERS), serving } });
        await this.builds.noteBuild(source);
      },
    };
  }

  /** Runs a person's command line. Each person has their own working directory and variables. */
  async exec(accountId: string, command: string, interrupt: AbortSignal, onOpenEnded: () => void): Promise<ExecResult> {
    const shell =
      this.#shells.get(accountId) ??
      import("../shell/shell.ts").then(
        ({ Shell }) =>
          new Shell(
            `person:${accountId}`,
            this.as("person", () => accountId),
            this.personFiles(),
          ),
      );
    this.#shells.set(accountId, shell);
    return (await shell).execInterruptibly(command, interrupt, onOpenEnded);
  }
}
