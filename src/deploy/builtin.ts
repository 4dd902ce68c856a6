import { whyUnreachable } from "../http/reach.ts";
import { UNNAMED_PROJECT } from "../protocol/api.ts";
import { ApiError } from "../protocol/errors.ts";
import { GOOGLE_CALLBACK_PATH } from "../protocol/hosting.ts";
import { hasGoogle } from "../protocol/settings.ts";
import { probeHost } from "./probe.ts";
import { publish } from "./publish.ts";
import { claimSlug } from "./slug.ts";
import { type Deployed, type DeployJob, NeedsConfirming } from "./target.ts";

const USES_SIGN_IN = /\b(?:requireSignedIn|[sS]ignInWithGoogle)\b/;

export const usesGoogle = ({ server, client }: DeployJob["capsule"], manifest: DeployJob["manifest"]): boolean =>
  manifest.requireSignIn || [...server.modules, ...client.modules].some(({ code }) => USES_SIGN_IN.test(code));

/** A `capsule/*` app's deploy tells this with all else that is missing. */
function signInNotes({ project, capsule, manifest }: DeployJob, origin: string): string[] {
  if (capsule.server.dialect === "capsule" || hasGoogle(project.settings()) || !usesGoogle(capsule, manifest))
    return [];
  return [
    `This app ${manifest.requireSignIn ? "requires" : "uses"} sign-in, and only its owner can sign in, with "Open as owner". ` +
      "For visitors, set GOOGLE_CLIENT_ID and GOOGLE_CLIENT_SECRET on the builder, " +
      `from a Google OAuth client with the redirect URI ${origin}${GOOGLE_CALLBACK_PATH}`,
  ];
}

/** The probe goes straight to the app's host, and so says nothing of DNS and certificates. */
async function reachNotes({ project }: DeployJob, url: string, siteUrl: string): Promise<string[]> {
  const problem = siteUrl !== url && (await whyUnreachable(siteUrl, await project.objects.live().publicId()));
  return problem ? [`The builder could not reach that address: ${problem}. Until it works, give people ${url}`] : [];
}

export async function deployBuiltin(job: DeployJob): Promise<Deployed> {
  const { project, capsule, manifest } = job;
  const name = await project.name();
  const slug = (await project.slug()) ?? (await claimSlug(project, name === UNNAMED_PROJECT ? manifest.name : name));
  await project.recordLive({ slug });
  const switched = await publish(project.objects.live(), job, await project.grants(), [...job.confirmed]);
  if ("confirmations" in switched) throw new NeedsConfirming(switched.confirmations, switched.migrations);
  await project.recordLive({ slug, serving: capsule.hash });

  const origin = await project.origin();
  const { url, siteUrl } = project.liveUrls();
  await job.onPublished();
  const unanswered = await probeHost(project.objects.live(), siteUrl, job.queries);
  // Rows that people wrote can give a query a reason to refuse a guest. A new app has none.
  for (const [query, error] of job.unattended ? unanswered : [])
    throw new ApiError("refused", `The live app's query ${query} failed. ${error}`);
  const { release, backup, migrations } = switched;
  const kept = backup === undefined ? [] : [`The data from before this deploy is kept as backup ${backup}.`];
  const notes = [
    ...kept,
    ...(switched.notes ?? []),
    ...(await reachNotes(job, url, siteUrl)),
    ...signInNotes(job, origin),
  ];
  return { url, siteUrl, unanswered, notes, details: { release: release.id, backup, migrations } };
}
