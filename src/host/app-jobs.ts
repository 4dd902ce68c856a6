import { type Job, JobQueue } from "../database/jobs/queue.ts";
import { clock } from "../lib/clock.ts";
import { Pace } from "../lib/pace.ts";
import type { PauseCause } from "../protocol/jobs.ts";
import type { Manifest } from "../protocol/manifest.ts";
import { attempt } from "../runtime/jobs/attempt.ts";
import { planCrons } from "../runtime/jobs/crons.ts";
import type { SqlExecutor } from "../storage/sql.ts";
import { storedValue } from "../storage/values.ts";
import type { HostedApp } from "./hosted-app.ts";
import { JobSlots } from "./job-slots.ts";

/** While jobs run, the alarm rings this often. That keeps the app in memory, and starts it again after a crash. */
const HEARTBEAT_MS = 5000;
/** How soon an app asks again when the isolate runs all the jobs that it may. */
const CROWDED_MS = 1000;
/** The host's part of one job. */
const MS_PER_JOB = 0.2;

const storedPause = storedValue<PauseCause>("jobs paused");

/** Runs an app's jobs and crons when they are due. The copy that the real browser checks runs none unasked. */
export class AppJobs {
  readonly queue: JobQueue;
  readonly #app: HostedApp;
  readonly #slots = new JobSlots();
  readonly #pace = new Pace();
  readonly #running = new Set<AbortController>();
  /** Set once a job may start: not before those that a crash left are queued again, and not during `withoutNewJobs`. */
  #mayStart = false;
  #pausedBy: PauseCause | undefined;

  constructor(app: HostedApp) {
    this.#app = app;
    this.queue = new JobQueue(app.sql, "app", {
      // One that is due starts from memory, so for it the alarm is only there in case of a crash.
      queuing: async (transaction, at) => {
        if (this.#isOn) await app.alarm.ringBy(at > clock.now() ? at : clock.now() + HEARTBEAT_MS, transaction);
      },
      changed: () => this.#changed(),
    });
  }

  get pausedBy(): PauseCause | undefined {
    return this.#pausedBy;
  }

  get #isOn(): boolean {
    return this.#app.build !== undefined && this.#pausedBy === undefined && !this.#app.checked;
  }

  /** Call it once, as the app opens. */
  async start(): Promise<void> {
    const app = this.#app;
    this.#pausedBy = await storedPause.get(app.sql);
    await this.queue.requeueRunning();
    this.#mayStart = true;
    app.alarm.tasks.add(() => this.review());
    app.data.inBackground(() => this.review());
  }

  /** Queues the crons that are due, starts what may start, and sets the alarm. Call it when the release has changed. */
  async review(): Promise<void> {
    this.#slots.renew();
    // Jobs that began before a pause go on, and need the heartbeat.
    if (!this.#isOn && this.#slots.held > 0) await this.#app.alarm.ringBy(clock.now() + HEARTBEAT_MS);
    if (!this.#isOn) return;
    const { isLive, isVersion, sockets, capsule, alarm } = this.#app;
    // No screen lists these jobs, so nobody could stop one that repeats.
    if (isVersion && !sockets.hasPages) return this.clear();
    const nextCronAt =
      isLive && capsule.code.server.dialect === "capsule" ? await planCrons(capsule, this.queue) : undefined;
    if (nextCronAt !== undefined) await alarm.ringBy(nextCronAt);
    if ((await this.#setAlarm()) <= clock.now()) this.#changed();
  }

  /**
   * For data that has changed under the jobs. It commits with that change, and holds the app's mail too. An app with
   * neither is left alone. `incoming` is of a release that comes with the change.
   */
  async pauseWith(transaction: SqlExecutor, cause: PauseCause, incoming?: Manifest): Promise<void> {
    const { jobs = {}, crons = {} } = incoming ?? this.#app.build?.manifest ?? {};
    const hasJobs = Object.keys({ ...jobs, ...crons }).length > 0 || (await this.queue.totals(transaction)).jobs > 0;
    if (!hasJobs && !(await this.#app.mail.isInUse(transaction))) return;
    await storedPause.set(transaction, cause);
    this.#pausedBy = cause;
    if (cause !== "person") this.#stopRunning();
    this.#app.tell("jobs");
    this.#app.mail.review();
  }

  async resume(): Promise<void> {
    await storedPause.delete(this.#app.sql);
    this.#pausedBy = undefined;
    this.#app.tell("jobs");
    this.#app.mail.review();
    await this.review();
  }

  /** Stops and forgets every job. */
  async clear(): Promise<void> {
    this.#stopRunning();
    await this.queue.clear();
    this.#app.tell("jobs");
  }

  /** For work on an empty database, whose jobs must not run. Gives how many it has dropped. */
  async withoutNewJobs(work: () => Promise<void>): Promise<number> {
    this.#mayStart = false;
    try {
      await this.clear();
      await work();
      const { jobs } = await this.queue.totals();
      await this.clear();
      return jobs;
    } finally {
      this.#mayStart = true;
    }
  }

  #stopRunning(): void {
    for (const running of this.#running) running.abort();
  }

  #changed(): void {
    this.#app.tell("jobs");
    if (this.#isOn && this.#mayStart && this.#slots.take()) this.#app.data.inBackground(() => this.#work());
  }

  /** Gives when the next job is due. */
  async #setAlarm(): Promise<number> {
    const dueAt = (await this.queue.nextDueAt()) ?? Number.POSITIVE_INFINITY;
    const now = clock.now();
    const isWorking = this.#slots.held > 0;
    const at = Math.min(
      dueAt > now ? dueAt : now + CROWDED_MS,
      isWorking ? now + HEARTBEAT_MS : Number.POSITIVE_INFINITY,
    );
    if (Number.isFinite(at) && this.#isOn) await this.#app.alarm.ringBy(at);
    return dueAt;
  }

  async #claim(sql?: SqlExecutor): Promise<Job | undefined> {
    return this.#isOn && this.#mayStart ? this.queue.claim(clock.now(), sql) : undefined;
  }

  /** Gives the next job, if this one's last commit has claimed it. That spares a write to the disk for each. */
  async #run(job: Job): Promise<Job | undefined> {
    const { queue } = this;
    // A take-down waits for no turn, so it may have come while the job was claimed.
    if (!this.#isOn) return void (await queue.putBack(job, clock.now()));
    const running = new AbortController();
    let next: Job | undefined;
    const withLastCommit = async (transaction: SqlExecutor) => {
      next = await this.#claim(transaction);
    };
    this.#running.add(running);
    this.#changed();
    try {
      const outcome = await attempt(this.#app.capsule, queue, job, { signal: running.signal, withLastCommit });
      if (outcome.error !== undefined) await this.#setAlarm();
      // That same commit may have cancelled it.
      return outcome.isDone && next && (await queue.find(queue.sql, next.id)) ? next : undefined;
    } finally {
      this.#running.delete(running);
    }
  }

  /** Has one slot, and runs jobs one after another while any is due. */
  async #work(): Promise<void> {
    const app = this.#app;
    const claim = () => app.store.turn(() => this.#claim());
    try {
      let job = await claim();
      while (job) {
        const next = await this.#run(job);
        await this.#pace.spend(MS_PER_JOB);
        job = next ?? (await claim());
      }
    } finally {
      this.#slots.give();
    }
    if (this.#slots.held > 0) return;
    this.#app.tell("jobs");
    await this.#setAlarm();
  }
}
