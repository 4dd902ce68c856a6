import type { Identity } from "../protocol/app.ts";
import { APP_OWNER } from "../protocol/app.ts";
import { isApiError } from "../protocol/errors.ts";
import { withScratch } from "../runtime/scratch.ts";
import type { DeployJob } from "./target.ts";

const MAX_PROBED_QUERIES = 5;
const MAX_TRIED_QUERIES = 20;
const GUEST: Identity = { kind: "guest", userId: "guest:probe", displayName: "Guest" };
const FIRST_PAGE = [{ pagination: { cursor: null, numItems: 1 } }];

export interface QueryCall {
  name: string;
  args: unknown[];
}

/** Queries that answer a new guest on scratch data. In a new app, then, a failure of one is a fault and not a refusal. */
export async function guestQueries({ project, capsule, manifest, signal }: DeployJob): Promise<QueryCall[]> {
  const grants = await project.grants();
  const code = { owner: `scratch:${project.id}`, server: capsule.server, grants: () => grants, onLog() {}, signal };
  return withScratch(project.sql, code, manifest, async (scratch) => {
    await scratch.capsule.seedIfEmpty(APP_OWNER);
    const calls: QueryCall[] = [];
    for (const [name, { parameters }] of Object.entries(manifest.queries).slice(0, MAX_TRIED_QUERIES)) {
      if (calls.length === MAX_PROBED_QUERIES) break;
      const args = parameters > 0 ? FIRST_PAGE : [];
      try {
        const value = await scratch.capsule.query(name, args, GUEST);
        if (parameters === 0 || "isDone" in Object(value)) calls.push({ name, args });
      } catch (error) {
        if (isApiError(error) && error.code === "busy") throw error;
      }
    }
    return calls;
  });
}
