import { DurableObject } from "cloudflare:workers";
import { dumpRows, loadRows } from "../database/dump.ts";
import { type Caller, principalOf } from "../protocol/accounts.ts";
import type { AppAddress } from "../protocol/addresses.ts";
import type { AppGrants } from "../protocol/app.ts";
import type { CompiledCapsule } from "../protocol/capsule.ts";
import type { RowValues, StoredLogEntry, TableInfo } from "../protocol/data.ts";
import type { Row, RowPage } from "../protocol/database.ts";
import type { Backup, Consent, ExportFormat, Release, Replaced, Switched, Unconfirmed } from "../protocol/hosting.ts";
import { HERE_PATH } from "../protocol/moves.ts";
import {
  type Accounts,
  APP_BASE_HEADER,
  type AppHostApi,
  CALLER_HEADER,
  PREVIEW_TOKEN_HEADER,
  type SessionApi,
  type SlugApi,
  slugNameOfHost,
} from "../protocol/objects.ts";
import { readSettings } from "../protocol/settings.ts";
import { changeRow, countNewer, countRows, describeTables, readRows } from "../runtime/inspect.ts";
import { hasBlob, putBlob } from "../storage/blobs.ts";
import { hasPart, openSql } from "../storage/sql.ts";
import { deleteBackup, listBackups, readBackup, spaceOfBackup } from "./backups.ts";
import { addBlobRef } from "./blob-refs.ts";
import { kindOfBase } from "./context.ts";
import { exportSpace } from "./data-export.ts";
import { HostedApp } from "./hosted-app.ts";
import { readLogs } from "./logs.ts";
import { previewTokenFor, principalOfPreviewToken, revokePreviewTokens } from "./preview-tokens.ts";
import { isValidPrincipal } from "./principals.ts";
import { INCOMING, listReleases } from "./releases.ts";
import { appIsDown, hereIs, noSuchApp } from "./responses.ts";
import { restoreBackup } from "./restore.ts";
import { appRoutes } from "./routes.ts";
import { HOST_PART } from "./schema.ts";
import { storedSlugs } from "./slug.ts";

interface HostEnv {
  ACCOUNTS: Accounts;
  SESSIONS: { getByName(projectId: string): SessionApi };
  SLUGS: { getByName(name: string): SlugApi };
}

/** Their addresses cannot be guessed, so a Preview serves them without its token, as a style sheet needs. */
const UNGUESSABLE = /^\/(?:__lakebed\/assets|storage\/public)\//;

/** One Preview or one live app. */
export class AppHost extends DurableObject<HostEnv> implements AppHostApi {
  readonly #sql = openSql(this.ctx.storage);
  #opened: Promise<HostedApp> | undefined;

  #app(): Promise<HostedApp> {
    this.#opened ??= this.ctx.blockConcurrencyWhile(() =>
      HostedApp.open(this.ctx, this.#sql, readSettings(this.env), {
        addressOfProject: () => this.env.SESSIONS.getByName(this.ctx.id.name?.split(":")[1] ?? "").liveAddress(),
        isBuildersHost: async (hostname) =>
          (await this.env.SLUGS.getByName(slugNameOfHost(hostname)).status()).isBuilders,
        isValid: (principal) => isValidPrincipal(this.env.ACCOUNTS, principal),
      }),
    );
    return this.#opened;
  }

  async #exists(): Promise<boolean> {
    return this.#opened !== undefined || hasPart(this.#sql, HOST_PART);
  }

  async missingAssets(hashes: string[]): Promise<string[]> {
    const { sql } = await this.#app();
    const missing: string[] = [];
    for (const hash of hashes) if (!(await hasBlob(sql, hash))) missing.push(hash);
    return missing;
  }

  async putAsset(bytes: Uint8Array): Promise<void> {
    const { sql } = await this.#app();
    await sql.transaction(async (transaction) => addBlobRef(transaction, INCOMING, await putBlob(transaction, bytes)));
  }

  async activate(capsule: CompiledCapsule, grants: AppGrants, confirmed: string[]): Promise<Switched> {
    const app = await this.#app();
    await app.setGrants(grants);
    return app.activate(capsule, confirmed);
  }

  async releases(): Promise<Release[]> {
    return listReleases((await this.#app()).sql);
  }

  async rollBack(release: number, confirmed: string[]): Promise<Switched> {
    return (await this.#app()).rollBack(release, confirmed);
  }

  async takeDown(): Promise<void> {
    await (await this.#app()).takeDown();
  }

  async slugs(): Promise<string[]> {
    return (await storedSlugs.get((await this.#app()).sql)) ?? [];
  }

  async setSlugs(slugs: string[]): Promise<void> {
    await storedSlugs.set((await this.#app()).sql, slugs);
  }

  async setAddress(address: AppAddress): Promise<void> {
    await (await this.#app()).setAddress(address);
  }

  async publicId(): Promise<string> {
    return (await this.#app()).keys.id;
  }

  async ownerTicket(principal: string, expiresAt: number): Promise<string> {
    return (await this.#app()).ownerPasses.issueTicket(principal, expiresAt);
  }

  async backups(): Promise<Backup[]> {
    return listBackups((await this.#app()).sql);
  }

  async deleteBackup(backup: number): Promise<void> {
    const { sql } = await this.#app();
    await sql.transaction(async (transaction) => deleteBackup(transaction, (await readBackup(transaction, backup)).id));
  }

  /** The app's data as JSON, or a backup's. */
  async exportFile(format: ExportFormat, backup?: number): Promise<ReadableStream<Uint8Array>> {
    const { sql, store } = await this.#app();
    const space = backup === undefined ? store.space : spaceOfBackup((await readBackup(sql, backup)).id);
    return exportSpace(sql, space, format);
  }

  async importFile(body: ReadableStream<Uint8Array>, consent: Consent): Promise<Replaced | Unconfirmed> {
    return (await import("./data-import.ts")).importExport(await this.#app(), body, consent);
  }

  async restoreBackup(backup: number, consent: Consent): Promise<Replaced | Unconfirmed> {
    return restoreBackup(await this.#app(), backup, consent);
  }

  async setGrants(grants: AppGrants): Promise<void> {
    await (await this.#app()).setGrants(grants);
  }

  async resetData(): Promise<void> {
    await (await this.#app()).resetData();
  }

  async exportData(maxBytes: number): Promise<Uint8Array | null> {
    return dumpRows((await this.#app()).store, maxBytes);
  }

  async importData(bytes: Uint8Array): Promise<void> {
    const app = await this.#app();
    await loadRows(app.store, bytes);
    app.sockets.watches.invalidate();
  }

  async previewToken(principal: string): Promise<string> {
    return previewTokenFor((await this.#app()).sql, principal);
  }

  async revoke(principal: string): Promise<void> {
    if (!(await this.#exists())) return;
    const { sql, sockets, ownerPasses } = await this.#app();
    const passes = await ownerPasses.revoke(principal);
    await sockets.closeWhere(({ pass }) => pass !== undefined && passes.includes(pass));
    await revokePreviewTokens(sql, principal);
    await sockets.close(principal);
  }

  async erase(): Promise<void> {
    if (!(await this.#exists())) return;
    await (await this.#app()).takeDown();
    await this.ctx.blockConcurrencyWhile(async () => {
      await this.ctx.storage.deleteAll();
      this.#opened = undefined;
    });
  }

  async logs(after: number, limit: number): Promise<StoredLogEntry[]> {
    return readLogs((await this.#app()).sql, after, limit);
  }

  async tables(): Promise<{ name: string; rows: number }[]> {
    return countRows((await this.#app()).store);
  }

  async describeTables(): Promise<TableInfo[]> {
    return describeTables((await this.#app()).store);
  }

  async changeRow(table: string, id: string, values: RowValues | null): Promise<void> {
    await changeRow((await this.#app()).capsule, table, id, values);
  }

  async rows(table: string, cursor: string | null, limit: number): Promise<RowPage> {
    return readRows((await this.#app()).store, table, cursor, limit);
  }

  async countNewer(table: string, row: Row): Promise<number> {
    return countNewer((await this.#app()).store, table, row);
  }

  override async fetch(request: Request): Promise<Response> {
    if (!(await this.#exists())) return noSuchApp();
    const app = await this.#app();
    const { pathname } = new URL(request.url);
    const isHere = pathname === `/${HERE_PATH}`;
    const base = request.headers.get(APP_BASE_HEADER);
    // Every visitor's request has a base, so this is a member who watches the rows and the log.
    if (base === null) {
      const caller: Caller = JSON.parse(request.headers.get(CALLER_HEADER) ?? "");
      return app.sockets.events.accept(principalOf(caller), caller.expiresAt);
    }
    const hasOwnHost = kindOfBase(base) === "origin";
    if (!app.isPreview) {
      // A name that was taken before the builder came to be under the apps' domain.
      if (hasOwnHost && (await app.addresses.isBuilders(base))) return noSuchApp();
      if (isHere) return hereIs(app.keys.id);
      return app.build ? appRoutes.fetch(request, { app, principal: "" }) : appIsDown();
    }
    if (isHere && hasOwnHost) return hereIs(app.keys.id);
    const principal = await principalOfPreviewToken(
      app.sql,
      this.env.ACCOUNTS,
      request.headers.get(PREVIEW_TOKEN_HEADER),
    );
    const isOpen = hasOwnHost && request.method === "GET" && UNGUESSABLE.test(pathname);
    return principal || isOpen ? appRoutes.fetch(request, { app, principal: principal ?? "" }) : noSuchApp();
  }

  override async webSocketMessage(socket: WebSocket, message: string | ArrayBuffer): Promise<void> {
    if (await this.#exists()) await (await this.#app()).sockets.receive(socket, message);
  }

  override async webSocketClose(socket: WebSocket): Promise<void> {
    if (await this.#exists()) await (await this.#app()).sockets.closed(socket);
  }

  override webSocketError(socket: WebSocket): Promise<void> {
    return this.webSocketClose(socket);
  }
}
