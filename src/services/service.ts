import type { Database } from "../database/database.ts";
import type { AiAnswer, AiRequest } from "../protocol/ai-calls.ts";
import type { AppGrants, Identity } from "../protocol/app.ts";
import type { ServiceData, ServiceName } from "../protocol/handler-calls.ts";
import type { Manifest } from "../protocol/manifest.ts";
import type { Dialect } from "../protocol/sdk.ts";
import type { UploadInfo } from "../protocol/uploads.ts";
import type { Visitor } from "../protocol/visitor.ts";
import type { SqlExecutor } from "../storage/sql.ts";

/**
 * An endpoint counts as a query when it is read-only, and as an action when it says so. Any other counts as a mutation, as
 * do `onGuestUpgrade` and what runs in `ctx.transaction`. A cron counts as a job.
 */
export type HandlerKind = "query" | "mutation" | "action" | "job";

/** A request of `ctx.ai` that has been checked, with its pictures. */
export interface AiCall {
  request: AiRequest;
  imageBytes: number;
  /** A cron has none, and nor has a job that a cron or a payment's hook adds. */
  visitor: Visitor | undefined;
  /** A visitor waits for it, as they do not for a job. */
  isAwaited: boolean;
  /** Aborts when the handler ends. */
  signal: AbortSignal;
}

export type AskAi = (call: AiCall) => Promise<AiAnswer>;

/** The app whose handler is called. */
export interface ServedApp {
  dialect: Dialect;
  manifest: Manifest;
  grants: AppGrants;
  /** The address to give people, ending in a slash. */
  url: string | undefined;
  /** Scratch data has no uploads. */
  findUpload?(key: string): Promise<UploadInfo | undefined>;
  /** Throws unless this user could download that file. */
  checkUploadRead?(file: UploadInfo, who: Identity | null): Promise<void>;
  /** Without it, `ctx.ai` gives pretend replies. */
  askAi?: AskAi;
}

/** One call of a handler. */
export interface HandlerCall {
  who: Identity | null;
  /** For an action or a job. */
  visitor?: Visitor;
  database: Pick<Database, "request" | "reads" | "finish" | "abandon">;
  /** Set in a transaction. */
  writes?: { request(service: ServiceName, argument: unknown): Promise<unknown>; finish(): Promise<void> };
  /** Set for an action or a job. `signal` aborts when it ends. */
  transactions?: { request(argument: unknown): Promise<unknown>; signal: AbortSignal };
  job?: ServiceData["job"];
}

/** What one service writes in one transaction. As with rows, it is held until the end. */
export interface HeldWrites {
  readonly isEmpty: boolean;
  /** Parses it, and throws every refusal. It is not called again before it has settled. */
  request(argument: unknown): Promise<unknown>;
  /** Refuses nothing. */
  save(transaction: SqlExecutor): Promise<void>;
  committed(): void;
}

/** The host's side of one member of `ctx`. A request comes from the app's code, so it must be parsed. */
export interface Service<Data> {
  /** Which apps and which of their handlers get it. The host answers no others, whatever their guest sends. */
  dialects: readonly Dialect[];
  handlers: readonly HandlerKind[];
  /** What the guest is sent with each call. With `undefined`, `ctx` lacks the service. */
  data(app: ServedApp, call?: HandlerCall): Data | undefined;
  /** Answers the guest's `callHost` of the service's name. */
  answer?(call: HandlerCall, request: unknown, app: ServedApp): Promise<unknown>;
  /** Answers its `askHost`, while the guest waits. It must not enter a guest. */
  answerAtOnce?(call: HandlerCall, request: unknown, app: ServedApp): unknown;
}
