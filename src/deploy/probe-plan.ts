import { dryRunQuery, isOverrun } from "../checks/dry-run.ts";
import { withScratch } from "../checks/scratch.ts";
import { clip } from "../lib/words.ts";
import { APP_OWNER, type Identity } from "../protocol/app.ts";
import type { Caveat } from "../protocol/caveats.ts";
import { messageOf } from "../protocol/errors.ts";
import type { Manifest } from "../protocol/manifest.ts";
import type { Capsule } from "../runtime/capsule.ts";
import type { CapsuleCode } from "../runtime/server-code.ts";
import type { Sql } from "../storage/sql.ts";

const MAX_PROBED_QUERIES = 5;
const MAX_TRIED_QUERIES = 20;
const MAX_QUOTED_CHARACTERS = 200;
const GUEST: Identity = { kind: "guest", userId: "guest:probe", displayName: "Guest" };
const FIRST_PAGE = [{ pagination: { cursor: null, numItems: 1 } }];

export interface QueryCall {
  name: string;
  args: unknown[];
}

/** How an app's queries did on scratch data, before it is published. */
export interface ProbePlan {
  /** Those to ask of the live app. They answered a new guest, so in a new app a failure of one is no refusal. */
  calls: QueryCall[];
  /** Each of the others, with why it is left out. */
  untried: string[];
  /** What is wrong with those that always throw, or fail for a guest. */
  faults: string[];
  /** About those that answered nobody, and may yet answer someone. */
  caveats: Caveat[];
}

/** One of `args`, `untried` and `fault`. */
interface Outcome {
  args?: unknown[];
  untried?: string;
  caveat?: Caveat;
  fault?: string;
  isOverrun?: boolean;
}

const quoted = (text: string) => `"${clip(text, MAX_QUOTED_CHARACTERS)}"`;

async function tryQuery(capsule: Capsule, name: string, parameters: number): Promise<Outcome> {
  const admitsGuests = !capsule.manifest.requireSignIn;
  if (parameters > 0) {
    const run = admitsGuests ? await dryRunQuery(capsule, name, GUEST, FIRST_PAGE) : undefined;
    return run?.status === "ok" && "isDone" in Object(run.value)
      ? { args: FIRST_PAGE }
      : { untried: "needs arguments" };
  }
  const asGuest = admitsGuests ? await dryRunQuery(capsule, name, GUEST) : undefined;
  if (asGuest?.status === "ok") return { args: [] };
  if (asGuest?.status === "failed") {
    const fault = `The query ${name} fails for a guest: ${quoted(messageOf(asGuest.error))}.`;
    return { fault, isOverrun: isOverrun(asGuest) };
  }
  const asOwner = await dryRunQuery(capsule, name, APP_OWNER);
  if (asOwner.status === "ok") return { untried: "refuses guests" };
  const said = quoted(asOwner.status === "skipped" ? asOwner.reason : messageOf(asOwner.error));
  const warning = `The query ${name} is unchecked: it answered neither a guest nor the owner, and threw ${said}.`;
  return { untried: "answered nobody", caveat: { kind: "unchecked", warning } };
}

/** `throwing` says what is wrong with each query that always throws, by name. */
export async function planProbe(
  sql: Sql,
  code: CapsuleCode,
  manifest: Manifest,
  throwing: Map<string, string>,
): Promise<ProbePlan> {
  const plan: ProbePlan = { calls: [], untried: [], faults: [], caveats: [] };
  const { calls, untried, faults, caveats } = plan;
  await withScratch(sql, code, manifest, async ({ capsule }) => {
    await capsule.seedIfEmpty(APP_OWNER);
    for (const [index, [name, { parameters }]] of Object.entries(manifest.queries).entries()) {
      const fault = throwing.get(name);
      const outcome = fault || index >= MAX_TRIED_QUERIES ? { fault } : await tryQuery(capsule, name, parameters);
      if (outcome.caveat) caveats.push(outcome.caveat);
      if (outcome.fault) faults.push(outcome.fault);
      else if (outcome.args && calls.length < MAX_PROBED_QUERIES) calls.push({ name, args: outcome.args });
      else untried.push(`${name} (${outcome.untried ?? "a deploy tries only the first few"})`);
      if (outcome.isOverrun) return;
    }
  });
  return plan;
}
