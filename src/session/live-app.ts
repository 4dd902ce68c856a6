import { ApiError } from "../protocol/errors.ts";
import { noLiveApp, type Switched } from "../protocol/hosting.ts";
import { appHostName } from "../protocol/objects.ts";
import type { Project } from "../shell/project.ts";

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

export const takeDown = (project: Project): Promise<void> =>
  project.inTurn(async () => {
    const slug = await slugOf(project);
    await project.objects.live().takeDown();
    await project.recordLive({ slug, serving: undefined });
  });

/** Earlier names stay the app's, so that shared links and webhooks go on working and nobody else gets them. */
export const rename = (project: Project, slug: string): Promise<void> =>
  project.inTurn(async () => {
    const names = new Set([await slugOf(project), ...(await project.objects.live().slugs())]);
    if (names.size >= MAX_NAMES && !names.has(slug))
      throw new ApiError("limit_reached", `An app has at most ${MAX_NAMES} names, old ones included`);
    if (!(await project.objects.slug(slug).claim(appHostName(project.id, "live"))))
      throw new ApiError("conflict", `Another app has the name ${slug}`);
    await project.objects.live().setSlugs([slug, ...names.difference(new Set([slug]))]);
    await project.recordLive({ slug });
  });
