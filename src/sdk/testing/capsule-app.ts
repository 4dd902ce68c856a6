import { DURATION_RULE, parseDuration } from "../../lib/durations.ts";
import type { TimePassed, TimeRequest } from "../../protocol/app-time.ts";
import type { ListedJob } from "../../protocol/listed-job.ts";
import { host } from "../guest/host.ts";
import {
  type AnyApp,
  actorsOf,
  createTestApp as createPlainApp,
  IDENTITY,
  type TestApp,
  type TestUser,
} from "./app.ts";
import { obliged, requireTest, withStackOf } from "./current.ts";
import { type AiReplier, type AiReply, type FakeAi, fakeAi } from "./fake-ai.ts";
import { type FakeFetch, type FetchAnswer, type FetchAnswerer, fakeFetch } from "./fake-fetch.ts";
import { mail, type TestMail } from "./mail.ts";
import { type TestPayments, testPaymentsOf } from "./payments.ts";
import { type TestUserOptions, testUserWith } from "./test-users.ts";

/** Milliseconds, or a text such as "90m". */
export type Duration = number | `${number}${"ms" | "s" | "m" | "h" | "d"}`;

/** `Date` in handlers, pages and the test itself, and the times of rows. Once it is set or advanced, it stands still. */
export interface TestClock {
  /** Nothing runs. */
  set(time: Date | number | string): Promise<void>;
  /** Runs each job and cron that falls due on the way, at its own time. */
  advance(duration: Duration, options?: RunOptions): Promise<void>;
}

/** A job that throws fails the call that ran it, and so the test. */
export interface RunOptions {
  /** Goes on instead, as the live app would: the job is tried again when the clock gets there. */
  allowFailures?: boolean;
}

/** In a test, no job runs by itself. */
export interface TestJobs {
  /** Runs the jobs and crons that are due, and the jobs that those add for now. */
  runDue(options?: RunOptions): Promise<void>;
  /** The soonest first, with those that wait for another try. */
  queued(): Promise<ListedJob[]>;
  /** Those that have had all their tries. */
  failed(): Promise<ListedJob[]>;
}

type CronName<App> = App extends { crons: infer Crons } ? keyof Crons & string : string;

/** What a test sets here ends with it. */
export interface CapsuleTestApp<App> extends TestApp<App> {
  /** A signed-in user. A name always gives the same `userId`, and "Owner" owns the app and has every role. */
  user(name: string, options?: TestUserOptions): TestUser<App>;
  clock: TestClock;
  jobs: TestJobs;
  payments: TestPayments;
  mail: TestMail;
  crons: {
    /** Runs it now, and then what is due. */
    run(name: CronName<App>, options?: RunOptions): Promise<void>;
  };
  /** Uploads a made-up file past the page, if `canUpload` allows, and gives its key. It is a private PNG unless told. */
  upload(user: TestUser<App>, file?: { type?: string; size?: number; isPublic?: boolean }): Promise<string>;
  /** Whether this user could download that file. */
  canRead(user: TestUser<App>, key: string): Promise<boolean>;
  /**
   * Answers the server's `fetch` of each URL that starts with `url`, which may follow a method and hold `*`. The newest
   * fake that matches answers. A call that none matches leaves the test unchecked.
   */
  fakeFetch(url: string | RegExp, answer: FetchAnswer | FetchAnswerer): FakeFetch;
  /**
   * Stands in for the model of `ctx.ai.generate`, which holds its reply to the schema. The newest fake answers. A call
   * before the first leaves the test unchecked.
   */
  fakeAi(reply: AiReply | AiReplier): FakeAi;
}

function millisecondsOf(duration: Duration): number {
  const ms = typeof duration === "string" ? parseDuration(duration) : duration;
  if (typeof ms === "number" && ms >= 0 && Number.isFinite(ms)) return ms;
  throw new TypeError(`clock.advance takes milliseconds from 0 up, or ${DURATION_RULE}`);
}

function timeOf(given: Date | number | string): number {
  const time = new Date(given).getTime();
  if (Number.isNaN(time))
    throw new TypeError('clock.set takes a Date, milliseconds, or a text such as "2030-05-01T09:00:00Z"');
  return time;
}

/** The project's app, typed from the server: `createTestApp<typeof app>()`. `env` is added to `ctx.env`. */
export function createTestApp<App = AnyApp>({ env = {} }: { env?: Record<string, string> } = {}): CapsuleTestApp<App> {
  function passTime(name: string, request: () => TimeRequest, { allowFailures }: RunOptions = {}): Promise<void> {
    const origin = new Error();
    async function pass(): Promise<void> {
      requireTest(name);
      const { fixed, failures, limit } = await host.callHost<TimePassed>("time", {
        env,
        request: { ...request(), allowFailures },
      });
      host.fixDate(fixed);
      if (failures.length > 0 && !allowFailures)
        throw withStackOf(origin, `${failures[0]}\nIf the test expects that, pass { allowFailures: true }`);
      if (limit) throw withStackOf(origin, limit);
    }
    return obliged(pass());
  }
  const lister = (state: string) => async () => {
    requireTest(`jobs.${state}`);
    return host.callHost<ListedJob[]>("jobs", state);
  };
  return {
    ...createPlainApp<App>({ env }),
    user: (name, options) => actorsOf<App>(env).user(testUserWith(name, options)),
    clock: {
      set: (time) => passTime("clock.set", () => ({ do: "set", time: timeOf(time) })),
      advance: (duration, options) =>
        passTime("clock.advance", () => ({ do: "advance", ms: millisecondsOf(duration) }), options),
    },
    jobs: {
      runDue: (options) => passTime("jobs.runDue", () => ({ do: "runDue" }), options),
      queued: lister("queued"),
      failed: lister("failed"),
    },
    payments: testPaymentsOf(env),
    crons: { run: (name, options) => passTime("crons.run", () => ({ do: "runCron", name }), options) },
    upload: (user, file = {}) => host.callHost("upload", { env, who: Reflect.get(user, IDENTITY), file }),
    canRead: (user, key) => host.callHost("mayRead", { env, who: Reflect.get(user, IDENTITY), key }),
    fakeFetch,
    mail,
    fakeAi,
  };
}
