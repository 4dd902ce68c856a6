// What an AppHost can be asked, by job. Each job's methods are in the file of its name in host/api/.

import type { Activity } from "./activity.ts";
import type { AddressKind, AppAddress } from "./addresses.ts";
import type { AiSpend } from "./ai.ts";
import type { AiRequest, CheckedAiAnswer } from "./ai-calls.ts";
import type { AppGrants, Identity } from "./app.ts";
import type { TimePassed, TimeRequest } from "./app-time.ts";
import type { CompiledCapsule } from "./capsule.ts";
import type { ListedCheckout } from "./checkouts.ts";
import type { StoredLogEntry } from "./data.ts";
import type { ListedMail } from "./email.ts";
import type { EndpointInput, EndpointOutput } from "./handler-calls.ts";
import type { BackupList, Consent, ExportFormat, Release, Replaced, Switched, Unconfirmed } from "./hosting.ts";
import type { JobFilter, JobsOverview } from "./jobs.ts";
import type { ListedJob } from "./listed-job.ts";
import type { AttachmentInfo, MailMessage, MailOverview, MailQuery, MailState } from "./mail.ts";
import type { Asked, OutsideAnswer, OutsideRequest } from "./outside-calls.ts";
import type { PaymentsFilter, PaymentsOverview, PretendBody, WebhookInfo } from "./payments.ts";
import type { TablesApi } from "./tables-api.ts";
import type { NewUpload } from "./uploads.ts";
import type { UsersApi } from "./users.ts";
import type { ChunkTree } from "./versions.ts";

export interface ReleasesApi {
  /** Which of these assets it has yet to be sent. */
  missingAssets(hashes: string[]): Promise<string[]>;
  putAsset(bytes: Uint8Array): Promise<void>;
  /** Serves this build from now on, on the same data. Unless it gives a release, the build before goes on serving. */
  activate(capsule: CompiledCapsule, grants: AppGrants, confirmed: string[]): Promise<Switched>;
  /** Changes the secrets and allowed hosts of the build that it serves. */
  setGrants(grants: AppGrants): Promise<void>;
  /** Newest first. */
  releases(): Promise<Release[]>;
  /** As `activate`, for a release that it has kept. */
  rollBack(release: number, confirmed: string[]): Promise<Switched>;
  /** Serves nothing, and keeps its releases and data. */
  takeDown(): Promise<void>;
}

export interface AddressesApi {
  /** The names that it has had, the current one first. There are none before a rename. */
  slugs(): Promise<string[]>;
  setSlugs(slugs: string[]): Promise<void>;
  setAddress(address: AppAddress): Promise<void>;
  /** What it answers at `HERE_PATH`. */
  publicId(): Promise<string>;
}

/** These replace rows with no backup and no question, so a live app is never asked. */
export interface PreviewDataApi {
  /** Empties every table, then runs `seed`. */
  resetData(): Promise<void>;
  /** Every row, or `null` when they hold more than `maxBytes`. If its root is `known`, it may come without blobs. */
  dumpRows(maxBytes: number, known?: string): Promise<ChunkTree | null>;
  /** Replaces every row with those of a dump's chunks. */
  loadRows(chunks: Uint8Array[]): Promise<void>;
}

export interface BackupsApi {
  backups(): Promise<BackupList>;
  deleteBackup(backup: number): Promise<void>;
  /** Replaces its data with a backup's, and may roll back with it. */
  restoreBackup(backup: number, consent: Consent): Promise<Replaced | Unconfirmed>;
  /** The app's data as JSON, or a backup's. */
  exportFile(format: ExportFormat, backup?: number): Promise<ReadableStream<Uint8Array>>;
  importFile(body: ReadableStream<Uint8Array>, consent: Consent): Promise<Replaced | Unconfirmed>;
}

/** `principalOf` makes a principal. */
export interface AccessApi {
  /** The secret in this principal's Preview URL. */
  previewToken(principal: string): Promise<string>;
  /** A secret that signs one browser in as the live app's owner, until the principal's sign-in ends at `expiresAt`. */
  ownerTicket(principal: string, expiresAt: number): Promise<string>;
  /** Ends the principal's Preview URLs, owner sessions and sockets. */
  revoke(principal: string): Promise<void>;
}

export interface JobsApi {
  jobs(): Promise<JobsOverview>;
  /** Makes a queued job due now, or retries a failed one. */
  runJob(id: string): Promise<void>;
  cancelJob(id: string): Promise<void>;
  /** These two say how many there were. */
  retryJobs(filter: JobFilter): Promise<number>;
  cancelJobs(filter: JobFilter, state: "queued" | "failed"): Promise<number>;
  /** Gives the id of the run. */
  runCron(name: string): Promise<string>;
  pauseJobs(): Promise<void>;
  resumeJobs(): Promise<void>;
}

export interface MailApi {
  listMail(query: MailQuery): Promise<MailOverview>;
  readMail(id: number): Promise<MailMessage>;
  readMailAttachment(id: number, index: number): Promise<AttachmentInfo & { bytes: Uint8Array }>;
  /** Makes a waiting or a failed message due now. */
  retryMail(id: number): Promise<void>;
  discardMail(id: number): Promise<void>;
  /** These two say how many there were. */
  retryAllMail(state: "waiting" | "failed"): Promise<number>;
  discardAllMail(state: MailState): Promise<number>;
}

export interface AiApi {
  /** Today's. */
  aiSpend(): Promise<AiSpend>;
}

export interface PaymentsApi {
  payments(filter: PaymentsFilter): Promise<PaymentsOverview>;
  /** With `left`, it is refused unless that much is left to refund. */
  refundPayment(id: string, options: { cents?: number; left?: number }): Promise<void>;
  cancelSubscription(id: string, options: { now: boolean }): Promise<void>;
  /** One call that is stuck, or all. Says how many there were. */
  retryPaymentHooks(id?: number): Promise<number>;
  skipPaymentHook(id: number): Promise<void>;
  pretendPayment(checkout: string, request: PretendBody): Promise<void>;
  /** How many subscriptions Stripe will charge again. */
  countSubscriptions(): Promise<number>;
  /** Asks Stripe now. */
  syncPayments(): Promise<void>;
  /** Brings the webhook up to date first, and with `anyway` asks Stripe even if it seems to be. */
  stripeWebhook(anyway: boolean): Promise<WebhookInfo>;
}

export interface LogsApi {
  /** The newest `limit` entries whose `num` is above `after`, oldest first. */
  logs(after: number, limit: number): Promise<StoredLogEntry[]>;
  /** Only a live app has any. */
  activity(): Promise<Activity>;
}

export interface VisitsApi {
  /** The request's path is relative to the app, and its headers say where that is. */
  fetch(request: Request): Promise<Response>;
}

/** What a test does to an app past its page. Only the host that the real browser checks is asked. */
export interface TestCallsApi {
  emptyTables(): Promise<void>;
  direct(request: unknown): Promise<unknown>;
  callHandler(
    kind: "query" | "mutation" | "action",
    name: string,
    args: unknown[],
    who: Identity | null,
  ): Promise<unknown>;
  callEndpoint(request: TestRequest, who: Identity | null, address: AddressKind): Promise<EndpointOutput>;
  upgradeGuest(guestUserId: string, account: Identity): Promise<void>;
  /** Stores zeros, and gives their key. */
  uploadTestFile(file: NewUpload, who: Identity): Promise<string>;
  mayReadTestFile(key: string, who: Identity): Promise<boolean>;
  passTime(request: TimeRequest): Promise<TimePassed>;
  listJobs(state: "queued" | "failed"): Promise<ListedJob[]>;
  /** Gives the failures of the hooks. */
  pretendAt(url: string, request: PretendBody): Promise<string[]>;
  listCheckouts(): Promise<ListedCheckout[]>;
  capturedMail(to?: string): Promise<ListedMail[]>;
  /** Waits for a `fetch` of the app's server or its use of `ctx.ai`, which in turn waits. Gives `null` after `endOutsideCalls`. */
  nextOutsideCall(): Promise<Asked<OutsideRequest | AiRequest> | null>;
  answerOutsideCall(id: number, answer: OutsideAnswer | CheckedAiAnswer): Promise<void>;
  endOutsideCalls(): Promise<void>;
}

export type TestRequest = Pick<EndpointInput, "url" | "method" | "headers" | "body">;

interface ErasingApi {
  /** Deletes all that it stores. */
  erase(): Promise<void>;
}

export type PreviewApi = ReleasesApi &
  UsersApi &
  AiApi &
  MailApi &
  JobsApi &
  TablesApi &
  PreviewDataApi &
  AccessApi &
  LogsApi;
export type LiveAppApi = ReleasesApi &
  UsersApi &
  AiApi &
  MailApi &
  JobsApi &
  AddressesApi &
  TablesApi &
  BackupsApi &
  AccessApi &
  LogsApi &
  VisitsApi;
export type CheckedAppApi = ReleasesApi &
  AddressesApi &
  PreviewDataApi &
  TestCallsApi &
  LogsApi &
  VisitsApi &
  ErasingApi;

export interface AppHostApi extends PreviewApi, LiveAppApi, CheckedAppApi, PaymentsApi {}
