import { randomId } from "../protocol/digest.ts";
import { appHostName, type ProjectObjects } from "../protocol/objects.ts";
import { slugOf } from "../protocol/words.ts";

/** Claims a public name that is made from `name`, with a suffix when another app has it. */
export async function claimSlug(objects: ProjectObjects, projectId: string, name: string): Promise<string> {
  let slug = slugOf(name);
  while (!(await objects.slug(slug).claim(appHostName(projectId, "live")))) slug = `${slugOf(name)}-${randomId(3)}`;
  return slug;
}
