import { sha256Hex } from "../../lib/digest.ts";
import { counted } from "../../lib/words.ts";
import type { Confirmation } from "../../protocol/api.ts";
import { type DeployJob, requireConfirmed } from "../target.ts";
import { countRows } from "./api.ts";
import { ADD_TOKEN, type Destination } from "./destination.ts";

interface EnvPlan {
  /** Replaces all that the deploy has. */
  serverEnv?: Record<string, string>;
  notes?: string[];
  offer?: Confirmation;
}

/** Lakebed can only replace a deploy's whole env, so it is sent only when the values there are known to be ours. */
export function planEnv(job: DeployJob, { existing, claimed }: Destination, env: Record<string, string>): EnvPlan {
  const names = Object.keys(env).sort().join(", ");
  if (!names) return claimed && existing?.hasEnv && !existing.imported ? { serverEnv: {} } : {};
  if (!claimed)
    return { notes: [`An unclaimed deploy has no server env, so it lacks ${names}. Claim it, then ${ADD_TOKEN}.`] };
  if (existing?.imported) {
    const id = `replace-env-${existing.deployId}-${sha256Hex(names).slice(0, 8)}`;
    const message = `The server env of ${existing.url} was left as it is. Replacing it deletes every secret that it has, and sets only ${names}.`;
    if (!job.confirmed.has(id)) return { offer: { id, message } };
  }
  return { serverEnv: env };
}

/** The live tables that the schema no longer has. A person confirms the loss of each that holds rows. */
export async function planDrops(job: DeployJob, { existing, token }: Destination) {
  if (!existing) return [];
  // A broken app must stay replaceable. Without its counts, Lakebed itself refuses any drop.
  const counts = (await countRows(existing.url, token)) ?? {};
  const dropped = Object.entries(counts)
    .filter(([table]) => !Object.hasOwn(job.manifest.schema, table))
    .map(([table, rowCount]) => ({ table, rowCount }));
  const losses = dropped
    .filter(({ rowCount }) => rowCount > 0)
    .map(({ table, rowCount }) => ({
      id: `drop-${existing.deployId}-${table}-${rowCount}`,
      message: `The schema drops the table ${table}, which deletes its ${counted(rowCount, "row")} at ${existing.url}. No backup is kept.`,
    }));
  requireConfirmed(job, losses);
  return dropped;
}
