import { isReservedSlug } from "../deploy/slug.ts";
import type { Project } from "../operations/project.ts";
import type { AppUrls } from "../protocol/api.ts";
import { ApiError } from "../protocol/errors.ts";
import { type Consent, noLiveApp, type Replaced, type Switched, type Unconfirmed } from "../protocol/hosting.ts";
import { claimName, type NameRequest, type Unclaimed } from "./app-names.ts";
import type { OpenProject } from "./open-project.ts";

const MAX_NAMES = 20;

// What a person can do to a live app besides deploying. Each waits for a deploy that is under way.

async function slugOf(project: Project): Promise<string> {
  const slug = await project.slug();
  if (!slug) throw noLiveApp();
  return slug;
}

export const rollBack = (project: Project, release: number, confirmed: string[]): Promise<Switched> =>
  project.inTurn(async () => {
    const slug = await slugOf(project);
    const switched = await project.objects.live().rollBack(release, confirmed);
    if ("release" in switched) await project.recordLive({ slug, serving: switched.release.build });
    return switched;
  });

export const restoreBackup = (project: Project, backup: number, consent: Consent): Promise<Replaced | Unconfirmed> =>
  project.inTurn(async () => {
    const restored = await project.objects.live().restoreBackup(backup, consent);
    const serving = "rows" in restored && restored.release?.build;
    if (serving) await project.recordLive({ slug: await slugOf(project), serving });
    return restored;
  });

export const takeDown = (project: Project): Promise<void> =>
  project.inTurn(async () => {
    const slug = await slugOf(project);
    await project.objects.live().takeDown();
    await project.recordLive({ slug, serving: undefined });
  });

/** Earlier names stay the app's, so that shared links and webhooks go on working and nobody else gets them. */
export function rename(open: OpenProject, slug: string, request: NameRequest): Promise<AppUrls | Unclaimed> {
  const project = open.as("person");
  return project.inTurn(async () => {
    const names = new Set([await slugOf(project), ...(await project.objects.live().slugs())]);
    if (names.size >= MAX_NAMES && !names.has(slug))
      throw new ApiError("limit_reached", `An app has at most ${MAX_NAMES} names, old ones included`);
    if (await isReservedSlug(project, slug))
      throw new ApiError("refused", `The name ${slug} is kept for an address of the builder itself`);
    const unclaimed = await claimName(open, slug, slug, request);
    if (unclaimed) return unclaimed;
    // An app that has never been told its address must learn the one that its visitors know.
    await open.sendAddress();
    await project.objects.live().setSlugs([slug, ...names.difference(new Set([slug]))]);
    await project.recordLive({ slug });
    return project.liveUrls();
  });
}
