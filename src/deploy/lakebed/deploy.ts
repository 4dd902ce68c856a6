import { countAdvice } from "../../compiler/deploy-rules.ts";
import { randomId } from "../../lib/digest.ts";
import { redact, withoutSecret } from "../../lib/redact.ts";
import type { Confirmation } from "../../protocol/api.ts";
import { ApiError, isApiError, messageOf, reportBug } from "../../protocol/errors.ts";
import { type Deployed, type DeployJob, NeedsConfirming } from "../target.ts";
import { isGone, readAccepted, upload } from "./api.ts";
import { assembleUpload } from "./artifact.ts";
import { needsCount } from "./bundles.ts";
import { planDrops, planEnv } from "./changes.ts";
import { type Destination, findDestination, replacing } from "./destination.ts";
import { Probe } from "./probe.ts";
import { claimTokenOf, type DeployRecord, recordsAt, saveRecord } from "./records.ts";

const LAKEBED_SECRETS = /\S*\/claim\/dep_[^\s"]*|\btok_[\w-]+/g;

interface Upload {
  record: DeployRecord;
  notes: string[];
  offer?: Confirmation;
}

/** One deploy, with the secrets that it has handled. */
class Deployment {
  readonly #job: DeployJob;
  readonly #env: Record<string, string>;
  readonly #token: string | undefined;
  readonly #secrets: (string | undefined)[];

  constructor(job: DeployJob, env: Record<string, string>, token?: string) {
    this.#job = job;
    this.#env = env;
    this.#token = token;
    this.#secrets = [token, ...Object.values(env)];
  }

  /** Lakebed's words, and a live handler's, may repeat what they were sent. */
  scrub(text: string): string {
    const known = withoutSecret(text, ...this.#secrets.map((secret = "") => secret));
    return redact(known.replace(LAKEBED_SECRETS, "[redacted]"));
  }

  async #send(destination: Destination) {
    const job = this.#job;
    const { existing, claimed, token } = destination;
    const seeds = Object.hasOwn(job.manifest.mutations, "seed") && (existing?.unseeded ?? true);
    const seedKey = seeds ? randomId(24) : undefined;
    this.#secrets.push(token, seedKey);
    const env = planEnv(job, destination, this.#env);
    const deleteTables = await planDrops(job, destination);
    const assembled = await assembleUpload(job, { claimed, seedKey, serverEnv: env.serverEnv, deleteTables });
    job.signal?.throwIfAborted();
    const answer = await upload(job.project.settings().LAKEBED_API_ORIGIN, assembled.body, token, existing?.deployId);
    return { destination, seedKey, env, assembled, answer };
  }

  /** A deploy can expire or be claimed between the look-up and the upload. */
  async #sendOrFollow() {
    const sent = await this.#send(await findDestination(this.#job, this.#token));
    const { existing, claimed } = sent.destination;
    if (!existing || existing.imported) return sent;
    if (isGone(sent.answer)) return this.#send(replacing(existing, this.#token));
    if (claimed || ![401, 403].includes(sent.answer.status)) return sent;
    const now = await findDestination(this.#job, this.#token);
    return now.claimed ? this.#send(now) : sent;
  }

  async #upload(): Promise<Upload> {
    const { project, capsule } = this.#job;
    const settings = project.settings();
    const { destination, seedKey, env, assembled, answer } = await this.#sendOrFollow();
    const { existing, claimed } = destination;
    const { deployId, url, ...accepted } = readAccepted(answer);
    const record: DeployRecord = {
      api: settings.LAKEBED_API_ORIGIN,
      deployId,
      url,
      imported: existing?.imported ?? false,
      claimUrl: claimed ? null : (accepted.claimUrl ?? existing?.claimUrl ?? null),
      expiresAt: claimed ? null : (accepted.expiresAt ?? existing?.expiresAt ?? null),
      unseeded: existing?.unseeded ?? true,
      hasEnv: env.serverEnv ? Object.keys(env.serverEnv).length > 0 : (existing?.hasEnv ?? false),
      uploaded: { build: capsule.hash, clientHash: assembled.clientHash, claimed, seedKey },
    };
    // Before the probe, so that a deploy which fails it is updated next time, and can still be claimed.
    await saveRecord(project.sql, record);
    return { record, notes: [...destination.notes, ...(env.notes ?? []), ...assembled.notes], offer: env.offer };
  }

  /** An upload that got no answer may have made an app, and another would make a second. */
  async #findUpload(): Promise<Upload> {
    const { project, capsule } = this.#job;
    const [record] = await recordsAt(project.sql, project.settings().LAKEBED_API_ORIGIN);
    if (record?.uploaded?.build === capsule.hash) return { record, notes: [] };
    throw new ApiError(
      "refused",
      "The builder restarted during the upload, so it cannot tell whether Lakebed has the app. It did not upload again. Deploy it from the project",
    );
  }

  async run(): Promise<Deployed> {
    const { project, manifest, capsule, queries, signal, unattended } = this.#job;
    const settings = project.settings();
    const { record, notes, offer } = await (unattended?.wasCutShort ? this.#findUpload() : this.#upload());
    const { deployId, url } = record;
    const { clientHash = "", claimed, seedKey } = record.uploaded ?? {};
    const token = claimed ? this.#token : claimTokenOf(record);
    this.#secrets.push(token, seedKey);

    await this.#job.onPublished();
    const plan = { url, token, clientHash, requireSignIn: manifest.requireSignIn, queries, seedKey, signal };
    const unchecked = await new Probe({ ...plan, waitSeconds: settings.LAKEBED_WAIT_SECONDS })
      .run()
      .catch(async (error) => {
        await project.recordLakebed(null);
        if (!isApiError(error) && !signal?.aborted) throw error;
        throw new ApiError(
          "refused",
          `Lakebed took the upload, but the app at ${url} does not work: ${messageOf(error)}`,
        );
      });
    if (seedKey && !manifest.requireSignIn) await saveRecord(project.sql, { ...record, unseeded: false });
    await project.recordLakebed({ url, serving: capsule.hash });

    const { expiresAt } = record;
    return {
      url,
      notes: [...notes, ...unchecked, ...(needsCount(this.#job) ? [countAdvice(settings.LAKEBED_PINS.lakebed)] : [])],
      expiresAt,
      confirmations: offer && [offer],
      details: { deployId, claimed },
    };
  }
}

export async function deployLakebed(job: DeployJob): Promise<Deployed> {
  const { project } = job;
  const deployment = new Deployment(job, await project.secrets(), await project.lakebedToken());
  try {
    return await deployment.run();
  } catch (error) {
    if (error instanceof NeedsConfirming) throw error;
    if (!isApiError(error) && !job.signal?.aborted) throw reportBug(error, (text) => deployment.scrub(text));
    throw new ApiError(isApiError(error) ? error.code : "refused", deployment.scrub(messageOf(error)));
  }
}
