import { untilAborted } from "../lib/until-aborted.ts";
import type { Project } from "../operations/project.ts";

/** Work waits for what is ahead in the queue. If it is stopped meanwhile, it ends at once and never starts. */
export async function takeTurn<T>(
  queue: Project["inTurn"],
  signal: AbortSignal | undefined,
  work: () => Promise<T>,
): Promise<T> {
  const started = Promise.withResolvers<void>();
  const result = queue(async () => {
    signal?.throwIfAborted();
    started.resolve();
    return work();
  });
  await untilAborted(Promise.race([started.promise, result]), signal);
  return result;
}
