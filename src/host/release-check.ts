import { dryRunQueries } from "../checks/dry-run.ts";
import { APP_OWNER } from "../protocol/app.ts";
import { ApiError, messageOf } from "../protocol/errors.ts";
import type { Capsule } from "../runtime/capsule.ts";
import { appFaultOf } from "../runtime/faults.ts";

const refusal = (cause: string) =>
  new ApiError("refused", `The release failed its probe, and nothing changed: ${cause}`);

/** Whether a query's result holds anything, such as a row or a count above zero. */
function holdsData(value: unknown): boolean {
  if (typeof value !== "object" || value === null) return Boolean(value);
  const parts = Object.entries(value).flatMap(([name, part]): unknown[] => (name === "isDone" ? [] : [part]));
  // Text beside a list, in what is not itself a row, is that list's title.
  const isWrapper = !Array.isArray(value) && !("id" in value) && parts.some(Array.isArray);
  return parts.some((part) => !(isWrapper && typeof part === "string") && holdsData(part));
}

/** Runs a release on the app's real rows, and throws unless it answers. Only a first release's seed writes. */
export async function checkRelease(capsule: Capsule, { isFirst }: { isFirst: boolean }): Promise<void> {
  const { mutations, endpoints } = capsule.manifest;
  const seeds = isFirst && Object.hasOwn(mutations, "seed");
  if (seeds) {
    await capsule.seedIfEmpty(APP_OWNER).catch((error) => {
      throw refusal(`seed failed: ${appFaultOf(error).message}`);
    });
    if (await capsule.store.isEmpty()) throw refusal("seed wrote no rows");
  }
  const runs = await dryRunQueries(capsule);
  for (const run of runs) {
    if (run.status === "failed") throw refusal(`query ${run.name} failed on the live data: ${messageOf(run.error)}`);
  }
  // An endpoint, or a query that could not be tried, may be what shows the rows.
  const allEmpty = runs.length > 0 && runs.every((run) => run.status === "ok" && !holdsData(run.value));
  if (seeds && allEmpty && Object.keys(endpoints).length === 0)
    throw refusal("seed wrote rows, but no query returns any");
}
