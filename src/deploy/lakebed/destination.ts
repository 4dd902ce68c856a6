import * as z from "zod";
import { isScanned } from "../../compiler/deploy-rules.ts";
import { capsuleFiles } from "../../compiler/layout.ts";
import { readText } from "../../compiler/text.ts";
import { ApiError, messageOf } from "../../protocol/errors.ts";
import { type DeployJob, requireConfirmed } from "../target.ts";
import { DeployId, lookUp } from "./api.ts";
import { claimTokenOf, type DeployRecord, recordsAt, saveRecord } from "./records.ts";

export const ADD_TOKEN =
  "a person adds their Lakebed token in the project's Publish tab, or the operator sets LAKEBED_TOKEN";

const Binding = z.object({ deployId: DeployId.optional() });

/** Where an upload goes. */
export interface Destination {
  /** The deploy to update. Without one, a deploy is created. */
  existing?: DeployRecord;
  claimed: boolean;
  /** The developer's token when `claimed`, and otherwise the claim token of `existing`. */
  token?: string;
  notes: string[];
}

async function boundDeployId({ source, capsule }: DeployJob): Promise<string | undefined> {
  const path = `${capsule.root}lakebed.json`;
  if (!source.files.has(path)) return undefined;
  try {
    return Binding.parse(JSON.parse(await readText(source, path))).deployId;
  } catch (error) {
    const cause = error instanceof z.ZodError ? error.issues[0]?.message : messageOf(error);
    throw new ApiError("refused", `Not deployed: ${path} must read { "deployId": "dep_..." }. ${cause}`);
  }
}

/** `lint` lets `fetch` pass when there is a token, but a deploy from before that token is still unclaimed. */
async function refuseFetch({ source, capsule: { root } }: DeployJob, url: string): Promise<void> {
  for (const path of capsuleFiles(source, root).filter((path) => isScanned(root, path))) {
    if (!/\bfetch\b/.test(Buffer.from(await source.read(path)).toString())) continue;
    throw new ApiError(
      "refused",
      `Not deployed: ${path} uses fetch, which Lakebed refuses until ${url} is claimed. The owner finds the claim link in the project's Publish tab`,
    );
  }
}

async function importedDestination(job: DeployJob, deployId: string, known?: DeployRecord, token?: string) {
  const api = job.project.settings().LAKEBED_API_ORIGIN;
  const found = await lookUp(api, deployId);
  if (!found) return undefined;
  const { url } = found;
  if (!token) {
    throw new ApiError(
      "refused",
      `Not deployed: lakebed.json names ${url}, which only its owner's token can update. Either ${ADD_TOKEN}. To make a separate app, delete lakebed.json`,
    );
  }
  const message = `lakebed.json names the existing app ${url} (${deployId}). This deploy replaces its code for all its users, and so will later ones. To make a separate app, delete lakebed.json.`;
  if (!known) requireConfirmed(job, [{ id: `replace-${deployId}`, message }]);
  const unowned = { claimUrl: null, expiresAt: null, unseeded: false, hasEnv: false };
  return { existing: { api, deployId, url, imported: true, ...unowned }, claimed: true, token, notes: [] };
}

export const replacing = ({ url }: DeployRecord, token?: string): Destination => ({
  claimed: token !== undefined,
  token,
  notes: [`The earlier deploy, ${url}, has expired or is gone. This is a new one, with a new address and no old data.`],
});

async function ownDestination(job: DeployJob, own: DeployRecord, token?: string): Promise<Destination> {
  const found = await lookUp(own.api, own.deployId);
  if (!found) return replacing(own, token);
  if (own.claimUrl && !found.claimed) {
    if (token) await refuseFetch(job, own.url);
    const notes = token
      ? ["The token was not used: this deploy is older, and keeps its data. Claim it to own it."]
      : [];
    return { existing: own, claimed: false, token: claimTokenOf(own), notes };
  }
  const existing = { ...own, claimUrl: null, expiresAt: null };
  if (own.claimUrl) await saveRecord(job.project.sql, existing);
  if (token) return { existing, claimed: true, token, notes: [] };
  throw new ApiError(
    "refused",
    `Not deployed: ${own.url} has been claimed, so only its owner's token can update it. To go on, ${ADD_TOKEN}`,
  );
}

/** The deploy that lakebed.json names, or else the project's own, or else a new one. `token` is a developer's. */
export async function findDestination(job: DeployJob, token?: string): Promise<Destination> {
  const records = await recordsAt(job.project.sql, job.project.settings().LAKEBED_API_ORIGIN);
  const own = records.find(({ imported }) => !imported);
  const bound = await boundDeployId(job);
  const notes: string[] = [];
  if (bound && bound !== own?.deployId) {
    const known = records.find(({ deployId }) => deployId === bound);
    const imported = await importedDestination(job, bound, known, token);
    if (imported) return imported;
    notes.push(`lakebed.json names ${bound}, which is gone, so it was ignored.`);
  }
  const destination = own ? await ownDestination(job, own, token) : { claimed: token !== undefined, token, notes: [] };
  return { ...destination, notes: [...notes, ...destination.notes] };
}
