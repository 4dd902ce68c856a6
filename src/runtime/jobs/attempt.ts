import type { Job, JobQueue } from "../../database/jobs/queue.ts";
import { withoutSecrets } from "../../lib/redact.ts";
import { clip } from "../../lib/words.ts";
import { secretsOf } from "../../protocol/app.ts";
import { GuestError } from "../../sandbox/errors.ts";
import type { SqlExecutor } from "../../storage/sql.ts";
import type { Capsule } from "../capsule.ts";
import { expectedOf, isBusy } from "../faults.ts";
import { withPlace } from "../modules.ts";

const DEFAULT_TRIES = 6;
/** After the first failure, the second, and so on. Later ones wait as long as the last. */
const RETRY_SECONDS = [2, 10, 60, 600, 3600];
/** A job may itself be what brings its app down. */
const MAX_CUTS = 10;
const PUT_BACK_MS = 5000;
const MAX_ERROR_CHARACTERS = 500;

export const specOf = ({ manifest }: Capsule, { kind, name }: Pick<Job, "kind" | "name">) => {
  const declared = (kind === "job" ? manifest.jobs : manifest.crons) ?? {};
  return Object.hasOwn(declared, name) ? declared[name] : undefined;
};

interface AttemptOptions {
  signal?: AbortSignal;
  /** Shares the transaction that the job ends with, if there is one. That has the store's turn, and may yet fail. */
  withLastCommit?(transaction: SqlExecutor): Promise<void>;
}

/** Tries a job that has been claimed, and stores what came of it. One that is neither done nor has an error was put back. */
export async function attempt(
  capsule: Capsule,
  queue: JobQueue,
  job: Job,
  { signal, withLastCommit }: AttemptOptions = {},
): Promise<{ isDone?: true; error?: string }> {
  const { id, kind, name, at, tries } = job;
  async function fail(message: string, mayRetry = false): Promise<{ error: string }> {
    const error = clip(withoutSecrets(message, secretsOf(capsule.code.grants())), MAX_ERROR_CHARACTERS);
    const now = capsule.now();
    const seconds = RETRY_SECONDS[Math.min(tries, RETRY_SECONDS.length - 1)] ?? 0;
    await queue.fail(job, now, error, mayRetry ? now + seconds * 1000 : undefined);
    return { error };
  }

  const spec = specOf(capsule, job);
  if (!spec) return fail(`The app no longer has the ${kind} "${name}"`);
  if (job.cuts >= MAX_CUTS) return fail(`The app restarted or changed during ${MAX_CUTS} of its tries`);
  let isRunaway = false;
  try {
    const isFinished = await capsule.job(
      { kind, name, input: JSON.parse(job.args) },
      {
        signal,
        run: { key: id, attempt: tries + job.cuts + 1, at },
        origin: {
          parent: job,
          jobTry: { key: id, done: new Map() },
          visitor: JSON.parse(job.visitor ?? "null") ?? undefined,
          onRunaway: () => (isRunaway = true),
        },
        record: {
          results: new Map(JSON.parse(job.results ?? "[]")),
          keepResults: (transaction, json) => queue.keepResults(transaction, job, json),
          async finish(transaction) {
            await queue.finish(transaction, job, capsule.now());
            await withLastCommit?.(transaction);
          },
        },
      },
    );
    if (!isFinished) await queue.sql.transaction((transaction) => queue.finish(transaction, job, capsule.now()));
    return { isDone: true };
  } catch (thrown) {
    const error = expectedOf(thrown);
    const isCut = signal?.aborted || capsule.isOutdated;
    if (isCut || isBusy(error)) {
      await queue.putBack(job, capsule.now() + PUT_BACK_MS, { isCut });
      return {};
    }
    const stack = error instanceof GuestError ? error.guestStack : undefined;
    const mayRetry = !isRunaway && tries + 1 < (spec.tries ?? DEFAULT_TRIES);
    return fail(withPlace(error.message, stack, capsule.code.server), mayRetry);
  }
}
