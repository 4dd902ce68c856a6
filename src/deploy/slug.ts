import { randomId } from "../lib/digest.ts";
import { slugOf } from "../lib/words.ts";
import { PREVIEW_LABEL } from "../protocol/addresses.ts";
import { appHostName, slugNameOfHost } from "../protocol/objects.ts";
import type { DeployableProject } from "./target.ts";

/** Whether a slug's own host would be the builder's, a Preview's or a custom domain. */
export async function isReservedSlug(project: DeployableProject, slug: string): Promise<boolean> {
  const { APPS_DOMAIN } = project.settings();
  if (PREVIEW_LABEL.test(slug)) return true;
  if (!APPS_DOMAIN) return false;
  const hostname = `${slug}.${APPS_DOMAIN}`;
  const { isBuilders, target } = await project.objects.slug(slugNameOfHost(hostname)).status();
  return isBuilders || target !== null || hostname === new URL(await project.origin()).hostname;
}

/** Claims a public name that is made from `name`, with a suffix when that is not free. */
export async function claimSlug(project: DeployableProject, name: string): Promise<string> {
  const claims = async (slug: string) =>
    !(await isReservedSlug(project, slug)) &&
    (await project.objects.slug(slug).claim(appHostName(project.id, "live"))) === "claimed";
  let slug = slugOf(name);
  while (!(await claims(slug))) slug = `${slugOf(name)}-${randomId(3)}`;
  return slug;
}
