import { retryable } from "cloudflare:durable-objects";
import { DurableObject } from "cloudflare:workers";
import type { AppHostApi } from "../../protocol/app-host.ts";
import { ApiError } from "../../protocol/errors.ts";
import { openSql } from "../../storage/cloudflare.ts";
import { hasPart, untilAborted } from "../../storage/sql.ts";
import { accessApi } from "../api/access.ts";
import { addressesApi } from "../api/addresses.ts";
import { aiApi } from "../api/ai.ts";
import { backupsApi } from "../api/backups.ts";
import { jobsApi } from "../api/jobs.ts";
import { logsApi } from "../api/logs.ts";
import { mailApi } from "../api/mail.ts";
import type { Methods } from "../api/methods.ts";
import { paymentsApi } from "../api/payments.ts";
import { previewDataApi } from "../api/preview-data.ts";
import { releasesApi } from "../api/releases.ts";
import { tablesApi } from "../api/tables.ts";
import { testCallsApi } from "../api/test-calls.ts";
import { usersApi } from "../api/users.ts";
import { visitsApi } from "../api/visits.ts";
import { HostedApp } from "../hosted-app.ts";
import { noSuchApp } from "../responses.ts";
import { HOST_PART } from "../schema.ts";
import { type HostEnv, portsOf } from "./ports.ts";

const { revoke, ...grantAccess } = accessApi;

/** Each of these makes the app if there is none. The class's own methods store nothing for a name that has no app. */
const METHODS: Methods<Omit<AppHostApi, keyof AppHost>> = {
  ...releasesApi,
  ...addressesApi,
  ...tablesApi,
  ...previewDataApi,
  ...backupsApi,
  ...grantAccess,
  ...jobsApi,
  ...paymentsApi,
  ...mailApi,
  ...aiApi,
  ...usersApi,
  ...logsApi,
  ...testCallsApi,
};

/** What a build or a deploy asks on its way, and is safe to ask twice. */
const RETRYABLE: (keyof AppHostApi)[] = [
  "missingAssets",
  "putAsset",
  "setGrants",
  "setAddress",
  "slugs",
  "publicId",
  "logs",
  "revoke",
  "erase",
];

/** One Preview, live app or checked copy, as a Durable Object. */
export class AppHost extends DurableObject<HostEnv> {
  readonly #sql = openSql(this.ctx.storage);
  #opened: Promise<HostedApp> | undefined;
  /** An erased app's calls and imports may still be running, and must not reach the next app of this name. */
  #erasure = new AbortController();

  // Other objects can call only what is on the prototype.
  static {
    for (const [name, method] of Object.entries(METHODS)) {
      Reflect.set(AppHost.prototype, name, async function (this: AppHost, ...args: unknown[]) {
        return Reflect.apply(method, undefined, [await this.#app(), ...args]);
      });
    }
    retryable(...RETRYABLE.map((name) => Reflect.get(AppHost.prototype, name)));
  }

  #app(): Promise<HostedApp> {
    this.#opened ??= this.ctx.blockConcurrencyWhile(() =>
      HostedApp.open(portsOf(this.ctx, this.env, untilAborted(this.#sql, this.#erasure.signal))),
    );
    return this.#opened;
  }

  async #exists(): Promise<boolean> {
    return this.#opened !== undefined || hasPart(this.#sql, HOST_PART);
  }

  async revoke(principal: string): Promise<void> {
    if (await this.#exists()) await revoke(await this.#app(), principal);
  }

  async erase(): Promise<void> {
    if (!(await this.#exists())) return;
    const app = await this.#app();
    await app.takeDown();
    await app.data.close();
    await app.payments.webhook.remove();
    await this.ctx.blockConcurrencyWhile(async () => {
      this.#erasure.abort(new ApiError("not_found", "This app has been deleted"));
      this.#erasure = new AbortController();
      await this.ctx.storage.deleteAll();
      this.#opened = undefined;
    });
  }

  override async fetch(request: Request): Promise<Response> {
    return (await this.#exists()) ? visitsApi.fetch(await this.#app(), request) : noSuchApp();
  }

  override async alarm(): Promise<void> {
    if (await this.#exists()) await (await this.#app()).alarm.ring();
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
