import type { Identity } from "../protocol/app.ts";
import type { TestRequest } from "../protocol/app-host.ts";
import type { TimePassed, TimeRequest } from "../protocol/app-time.ts";
import type { ListedCheckout } from "../protocol/checkouts.ts";
import type { ListedMail } from "../protocol/email.ts";
import type { EndpointOutput } from "../protocol/handler-calls.ts";
import type { PageState } from "../protocol/headless.ts";
import type { ListedJob } from "../protocol/listed-job.ts";
import type { PretendBody } from "../protocol/payments.ts";
import type { NewUpload } from "../protocol/uploads.ts";
import type { OutsideCalls } from "./outside-calls.ts";

export interface AppPage {
  open(path: string): Promise<PageState>;
  /** `step` is a `PageStep`. */
  step(step: unknown): Promise<PageState>;
}

/** A whole app on scratch data, with its pages: simulated, or in the real browser. `tests` and `browse` use either. */
export interface ScratchApp<Page extends AppPage = AppPage> {
  readonly outside: OutsideCalls;
  empty(): Promise<void>;
  /** Sets the clock of its server and its pages, or runs its jobs. */
  passTime(request: TimeRequest): Promise<TimePassed>;
  listJobs(state: "queued" | "failed"): Promise<ListedJob[]>;
  /** Acts at the pretend checkout of this URL. Gives the failures of the hooks. */
  pretendAt(url: string, request: PretendBody): Promise<string[]>;
  listCheckouts(): Promise<ListedCheckout[]>;
  /** What it has captured, the oldest first. */
  listMail(to?: string): Promise<ListedMail[]>;
  /** The server's log shows a seed that fails. */
  seed(): Promise<void>;
  /** Adds to what the handlers find in `ctx.env`, in place of what was added before. */
  setEnv(env: Record<string, string>): Promise<void>;
  /** One database request outside any handler. */
  direct(request: unknown): Promise<unknown>;
  call(kind: "query" | "mutation" | "action", name: string, args: unknown[], who: Identity | null): Promise<unknown>;
  /** A user is one browser, whose pages and requests share its cookies. */
  request(request: TestRequest, who: Identity | null): Promise<EndpointOutput>;
  upgradeGuest(guestUserId: string, account: Identity): Promise<void>;
  /** Gives its key. */
  upload(file: NewUpload, who: Identity): Promise<string>;
  mayRead(key: string, who: Identity): Promise<boolean>;
  newPage(who: Identity): Promise<Page>;
  /** Closes the pages and forgets their browsers. By then, all that the server has logged is passed on. */
  endVisits(): Promise<void>;
}

/** Names a user's browser. Its session holds one identity, so a user who is given other roles has another. */
export const browserOf = (who: Identity): string =>
  who.kind === "guest" ? who.userId : JSON.stringify([who.userId, who.roles ?? [], who.email, who.emailVerified]);
